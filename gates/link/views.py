"""The servers' pages."""

from secrets import token_hex

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from gates.errors import Busy, Refusal
from gates.link.checks import check_server
from gates.link.files import accept_host_key, changed_host_key
from gates.link.forms import ServerForm
from gates.link.models import Server
from gates.link.publishing import publish
from gates.link.reach import Part, Shown, header_part, notice_part, status_part
from gates.link.services import delete_server
from gates.link.sftp import fingerprint
from gates.views.common import HtmxRequest, actor_of, for_superusers, for_viewers
from gates.views.follow_ups import Reading, is_follow_up, leave_for
from gates.views.forms import submit
from gates.views.newer_edits import in_one_write, keep_newer_edits


@require_safe
@for_viewers
def server_list(request: HttpRequest) -> HttpResponse:
    return render(request, "servers/list.html", {"servers": [Shown(one) for one in Server.objects.all()]})


@require_safe
@for_viewers
def server_detail(request: HttpRequest, pk: int) -> HttpResponse:
    server = get_object_or_404(Server, pk=pk)
    context = {
        "server": server,
        "shown": Shown(server),
        "status": status_part(request, server).draw(),
        "host_key": server.sftp_host_key and fingerprint(server.sftp_host_key),
        "test_at_once": request.session.pop("test_server", None) == pk,
    }
    return render(request, "servers/detail.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@for_superusers
@in_one_write
def server_edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    server = Server() if pk is None else get_object_or_404(Server, pk=pk)
    form = ServerForm(
        request.POST if request.method == "POST" else None, server, request.session.session_key or ""
    )
    if pk:
        keep_newer_edits(form)
    if saved := submit(form, form.save):
        request.session["test_server"] = saved.pk
        return redirect("server-detail", saved.pk)
    password = form["suggested_password"].value() or token_hex(12)
    lines = [
        "enable-rcon=true",
        f"rcon.port={server.rcon_port}",
        f"rcon.password={password}",
        "broadcast-rcon-to-ops=false",
    ]
    context = {
        "form": form,
        "server": server,
        "title": f"Edit {server}" if pk else "Connect a server",
        "back_url": reverse("server-detail", args=[pk]) if pk else reverse("server-list"),
        "properties": "\n".join(lines),
        "worlds_root": settings.WORLDS_ROOT,
    }
    return render(request, "servers/form.html", context, status=400 if form.errors else 200)


@require_POST
@for_superusers
def server_delete(request: HttpRequest, pk: int) -> HttpResponse:
    server = get_object_or_404(Server, pk=pk)
    delete_server(server)
    messages.success(
        request,
        f"Deleted {server}. For its levers to work without Gatesite, install a newly downloaded pack.",
    )
    return redirect("server-list")


@require_POST
@for_superusers
def server_test(request: HttpRequest, pk: int) -> HttpResponse:
    server = get_object_or_404(Server, pk=pk)
    try:
        return render(request, "servers/_checks.html", {"server": server, "checks": check_server(server)})
    except Refusal as refusal:
        return HttpResponse(refusal.message, status=refusal.status, content_type="text/plain; charset=utf-8")


@require_POST
@for_superusers
def server_publish(request: HtmxRequest, pk: int) -> HttpResponse:
    server = get_object_or_404(Server, pk=pk)
    try:
        moved = publish(server, actor=actor_of(request)).moved
    except Refusal as refusal:
        messages.error(request, refusal.message)
    else:
        note = f" For the change, Gatesite had to move {', '.join(moved)}." if moved else ""
        messages.success(request, f"Published to {server}, and reloaded.{note}")
    return HttpResponseClientRefresh() if request.htmx else redirect("server-detail", pk)


@require_http_methods(["GET", "POST"])
@for_superusers
def server_host_key(request: HttpRequest, pk: int) -> HttpResponse:
    server = get_object_or_404(Server, pk=pk)
    if request.method == "GET" and server.sftp_host and not is_follow_up(request):
        return render(request, "servers/host_key.html", {"server": server, "reading": Reading(pending=True)})
    try:
        if request.method == "POST":
            accept_host_key(server, request.POST.get("fingerprint", ""))
            messages.success(request, "The new host key is pinned.")
        elif offered := changed_host_key(server):
            keys = {"pinned": fingerprint(server.sftp_host_key), "offered": fingerprint(offered)}
            return render(request, "servers/host_key.html", {"server": server, **keys})
        else:
            messages.success(request, "The host shows the pinned key, so there is nothing to accept.")
    except Busy:
        raise
    except Refusal as refusal:
        messages.error(request, refusal.message)
    return leave_for(request, reverse("server-detail", args=[pk]))


def _if_changed(request: HttpRequest, part: Part) -> HttpResponse:
    return HttpResponse(status=204) if request.GET.get("seen") == part.digest else HttpResponse(part.draw())


@require_safe
@for_viewers
def poll_header(request: HttpRequest) -> HttpResponse:
    return _if_changed(request, header_part(request))


@require_safe
@for_viewers
def poll_notice(request: HttpRequest) -> HttpResponse:
    return _if_changed(request, notice_part(request, request.GET.get("about", "")))


@require_safe
@for_viewers
def poll_status(request: HttpRequest, pk: int) -> HttpResponse:
    return _if_changed(request, status_part(request, get_object_or_404(Server, pk=pk)))


urlpatterns = [
    path("", server_list, name="server-list"),
    path("new/", server_edit, name="server-new"),
    path("header/", poll_header, name="servers-header"),
    path("notice/", poll_notice, name="servers-notice"),
    path("<int:pk>/", server_detail, name="server-detail"),
    path("<int:pk>/status/", poll_status, name="server-status"),
    path("<int:pk>/edit/", server_edit, name="server-edit"),
    path("<int:pk>/delete/", server_delete, name="server-delete"),
    path("<int:pk>/test/", server_test, name="server-test"),
    path("<int:pk>/publish/", server_publish, name="server-publish"),
    path("<int:pk>/host-key/", server_host_key, name="server-host-key"),
]

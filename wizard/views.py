"""The wizard's pages. A step's URL gives the page, takes its form, and answers htmx while the admin types."""

from typing import Any, cast
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from gates.errors import Busy, Conflict, Invalid, Refusal, StaleRevision
from gates.inputs import read_integer, read_point
from gates.models import CaptureStatus, GateStructure, World
from gates.services.values import Errors, required
from gates.services.worlds.links import is_remote
from gates.services.worlds.suggestions import offered_at
from gates.services.writes import Door
from gates.triggers.switch_views import with_hint
from gates.views.common import HtmxRequest, actor_of, for_builders
from gates.views.follow_ups import Reading, is_follow_up, reading_later
from wizard import services, suggestions, switches
from wizard.checking import all_errors, errors_in_step
from wizard.forms import BASICS, GEOMETRY, REVIEW, STEPS
from wizard.look import Look
from wizard.models import Draft
from wizard.pages import live_context, page_context, world_shown
from wizard.places import settle_places
from wizard.preview import preview_of
from wizard.read_ahead import around_clicks
from wizard.submission import Submission
from wizard.summary import changes_by_others


def _user_id(request: HttpRequest) -> int:
    return cast(int, request.user.pk)


def _page(request: HttpRequest, context: dict[str, Any], status: int = 200) -> HttpResponse:
    return render(request, f"wizard/{context['title'].lower()}.html", context, status=status)


def _live(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    world = context["preview"] and context["preview"].world
    reading = Reading(remote_world=world if world and is_remote(world) else None)
    return render(request, "wizard/_live.html", context | {"reading": reading})


def _step_page(
    request: HttpRequest,
    draft: Draft,
    number: int,
    *,
    checked: bool,
    errors: Errors | None = None,
    status: int = 200,
    **more: Any,
) -> HttpResponse:
    """Draw a step. Its follow-up gets the parts that change while the admin types."""
    with reading_later(request, world_shown(draft, number)) as reading:
        if is_follow_up(request):
            nothing_new = Submission(number, QueryDict(), [], "", 0)
            return _live(request, live_context(draft, nothing_new, {}, Look()))
        context = page_context(draft, number, checked=checked, errors=errors) | {"reading": reading}
        if reading.pending and number == GEOMETRY:
            context["notes"] = {}  # They name the blocks at the points.
        return _page(request, context | more, status)


def _leave(request: HtmxRequest, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)


@require_GET
@never_cache
@for_builders
def start(request: HtmxRequest) -> HttpResponse:
    draft = services.new_draft(_user_id(request), request.GET.get("world", ""))
    unfinished = Draft.objects.filter(user_id=_user_id(request), is_finished=False).select_related("gate")
    drafts = [(other, STEPS[other.step].title) for other in unfinished if services.has_changes(other)]
    return _page(request, page_context(draft, BASICS, checked=False) | {"drafts": drafts})


@require_POST
@for_builders
def suggested(request: HtmxRequest) -> HttpResponse:
    """Open the last step with a gate that the finder offered on a world's page."""
    try:
        world = get_object_or_404(World, pk=required(request.POST, "world", read_integer))
        found = offered_at(world, required(request.POST, "position", read_point))
        if found is None:
            messages.info(request, "That gate is saved already, or the blocks there have changed.")
            return redirect("world-detail", world.pk)
        return redirect(suggestions.draft_from(_user_id(request), world, found))
    except Invalid as refusal:
        return HttpResponse(refusal.message, content_type="text/plain; charset=utf-8", status=refusal.status)


@require_GET
@never_cache
@for_builders
def edit(request: HtmxRequest, gate_id: int) -> HttpResponse:
    try:
        draft = services.open_edit(_user_id(request), gate_id)
    except GateStructure.DoesNotExist as error:
        raise Http404 from error
    if services.has_changes(draft):
        messages.info(request, "These are your unsaved changes from before. Discard them to start afresh.")
    wanted = next((step for step in STEPS if str(step) == request.GET.get("step")), draft.step)
    return redirect(draft.url_of(wanted))


@require_http_methods(["GET", "POST"])
@never_cache  # Back must show what the draft holds now, not the browser's memory of the page.
@for_builders
def step(request: HtmxRequest, key: UUID, number: int) -> HttpResponse:
    if number not in STEPS:
        raise Http404
    try:
        return _receive(request, key, number) if request.method == "POST" else _show(request, key, number)
    except Draft.DoesNotExist:
        messages.info(request, "That draft no longer exists: it was discarded, or its gate was deleted.")
        return _leave(request, reverse("wizard-start"))
    except Invalid as refusal:
        return HttpResponse(refusal.message, content_type="text/plain; charset=utf-8", status=refusal.status)


def _show(request: HtmxRequest, key: UUID, number: int) -> HttpResponse:
    draft = Draft.objects.select_related("gate").get(key=key, user_id=_user_id(request))
    if draft.is_finished and draft.gate:
        return _leave(request, draft.gate.get_absolute_url())
    if number == BASICS:
        settle_places(draft.entries, domain_fixed=draft.is_edit)
    if number != draft.step and not is_follow_up(request):
        services.note_step(draft, number)
    return _step_page(request, draft, number, checked="checked" in request.GET)


def _receive(request: HtmxRequest, key: UUID, number: int) -> HttpResponse:
    submission, go = Submission.read(number, request.POST), request.POST.get("go", "next")
    onward = not request.htmx and go not in ("back", "stay")
    gate_cells = None
    if switches.are_changed_by(submission):
        gate_cells = preview_of(Draft.objects.get(key=key, user_id=_user_id(request))).gate_cells
    clicked_gates = suggestions.clicked_gates(_user_id(request), key, submission)
    with around_clicks(_user_id(request), key, submission):
        draft, refused = services.record(
            _user_id(request),
            key,
            submission,
            leaving=onward,
            gate_cells=gate_cells,
            clicked_gates=clicked_gates,
        )
    look = Look()
    draft = services.fit(draft, look)
    if draft.is_finished and draft.gate:
        return (
            _arrive(request, draft, draft.gate) if onward else _leave(request, draft.gate.get_absolute_url())
        )
    if request.htmx:
        hints = refused.pop("switches", None)
        response = _live(request, live_context(draft, submission, refused, look))
        return with_hint(response, hints[0]) if hints else response
    if go == "stay":
        return HttpResponse(status=204)
    if go == "back":
        return redirect(draft.url_of(max(number - 1, BASICS)))
    if number == REVIEW:
        return _finish(request, draft, force=go == "force")
    return _go_on(request, draft, number, refused)


def _go_on(request: HtmxRequest, draft: Draft, number: int, refused: Errors) -> HttpResponse:
    if refused:
        return _step_page(request, draft, number, checked=False, errors=refused, status=400)
    if errors_in_step(all_errors(draft), draft.entries, number):
        return redirect(f"{draft.url_of(number)}?checked")
    return redirect(draft.url_of(number + 1))


def _finish(request: HtmxRequest, draft: Draft, *, force: bool) -> HttpResponse:
    if (revision := request.POST.get("on_top_of", "")).isdecimal():
        services.rebase(draft.pk, int(revision[:10]))
    try:
        gate = services.finish(draft.pk, actor=actor_of(request, Door.WIZARD), force=force)
    except Busy:
        raise
    except Refusal as refusal:
        draft = Draft.objects.select_related("gate").get(pk=draft.pk)
        context: dict[str, Any] = {"refusal": refusal}
        if isinstance(refusal, StaleRevision) and draft.gate:
            context |= {"stale": True, "meanwhile": changes_by_others(draft, draft.gate)}
        # A finding, such as blocks that are not at rest, is not lifted by force.
        context["forceable"] = isinstance(refusal, Conflict) and not refusal.findings
        return _step_page(request, draft, REVIEW, checked=True, status=refusal.status, **context)
    return _arrive(request, draft, gate)


def _arrive(request: HtmxRequest, draft: Draft, gate: GateStructure) -> HttpResponse:
    done = f"{gate.name} was {'saved' if draft.is_edit else 'created'}."
    if gate.capture_status == CaptureStatus.CAPTURED:
        messages.success(request, done)
    else:
        messages.warning(
            request, f"{done} Its blocks will be captured as soon as its world has data for them."
        )
    return redirect(gate)


@require_POST
@for_builders
def discard(request: HtmxRequest, key: UUID) -> HttpResponse:
    draft = Draft.objects.filter(key=key, user_id=_user_id(request)).first()
    services.discard(_user_id(request), key)
    messages.info(request, "The draft was discarded.")
    return redirect(draft.gate if draft and draft.gate else "wizard-start")

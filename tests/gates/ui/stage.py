"""A URLconf with one more page, whose template and context each test supplies."""

from django.http import HttpResponse
from django.template import engines
from django.urls import include, path

PAGE = """{%% extends "base.html" %%}{%% load ui viewer %%}
{%% block head %%}{%% bundle "viewer" %%}{%% endblock %%}
{%% block content %%}{%% page_header "Stage" %%}{%% endpage_header %%}%s{%% endblock %%}"""

views = {}


def answer(request, source, status=200, **context):
    """Render a template's source: bare for htmx, and otherwise inside the page frame."""
    source = "{% load ui viewer %}" + source if request.htmx else PAGE % source
    return HttpResponse(engines["django"].from_string(source).render(context, request), status=status)


urlpatterns = [
    path("stage/<name>", lambda request, name: views[name](request)),
    path("", include("gatesite.urls")),
]

from collections.abc import Callable

from django.http import Http404, HttpRequest, HttpResponse

from gates.api.problems import handle, plain_problem

View = Callable[[HttpRequest], HttpResponse]
_LARGEST_ID = 2**63 - 1


def _refuse_absurd_ids(
    request: HttpRequest, view: View, args: object, kwargs: dict[str, object]
) -> HttpResponse | None:
    """On SQLite, Django passes such a number on when it looks up a foreign key, and the driver overflows."""
    if not any(isinstance(value, int) and value > _LARGEST_ID for value in kwargs.values()):
        return None
    if request.path_info.startswith("/api/"):
        return handle(Http404(), {})
    raise Http404


def ignore_trailing_slash(get_response: View) -> View:
    """Serve `/api/x/` as `/api/x`. A redirect would not do: Java clients turn a redirected PUT into a GET."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        request.path_info = "/api/" + request.path_info.removeprefix("/api/").removesuffix("/")
        response = get_response(request)
        if response.status_code == 404 and request.resolver_match is None:
            return plain_problem(404, "There is no such route. /api/docs lists them all.")
        return response

    middleware.process_view = _refuse_absurd_ids  # type: ignore[attr-defined]
    return middleware

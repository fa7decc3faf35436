from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from gates.api.problems import plain_problem

View = Callable[[HttpRequest], HttpResponse]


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

    return middleware

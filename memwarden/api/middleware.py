from collections.abc import Callable
from functools import lru_cache

from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve

Handler = Callable[[HttpRequest], HttpResponseBase]

_resolve = lru_cache(256)(resolve)


def skip_browser_middleware(get_response: Handler) -> Handler:
    """REST needs no session, CSRF token or locale, which would cost a quarter of a millisecond."""

    def route(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/api/v1/"):
            return get_response(request)
        request.get_host()  # Refuses a host that is not allowed.
        match = request.resolver_match = _resolve(request.path_info)
        response: HttpResponseBase = match.func(request, **match.kwargs)
        return response

    return route

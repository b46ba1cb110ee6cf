"""The web application. Django runs as WSGI, twice as fast as its ASGI, on a port that ASGI apps can share."""

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application


def application(*, threads: int) -> WSGIMiddleware:
    return WSGIMiddleware(get_wsgi_application(), workers=threads)  # type: ignore[arg-type]

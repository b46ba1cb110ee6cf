"""Probes for load balancers and scripts. They need no credential and tell nothing about any tenant."""

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.http import require_safe


@require_safe
def ready(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "the database is unreachable"}, status=503)
    return JsonResponse({"status": "ready"})


urlpatterns = [path("readyz", ready, name="readyz")]

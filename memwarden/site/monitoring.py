"""Request ids, a log line for each request, and metrics for Prometheus."""

import logging
import os
import re
import tempfile
import time
from collections.abc import Collection, Iterator
from functools import cache
from http import HTTPMethod
from typing import Any

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db import Error
from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foundation.access.denials import log_denial
from foundation.errors import NotFound
from foundation.jobs.models import Job
from foundation.logs import RequestId, request_id
from memwarden.api.middleware import Handler
from memwarden.api.problems import problem_for
from memwarden.serving.refusals import Unauthorized

logger = logging.getLogger("memwarden.requests")

# A proxy's id is kept only in a shape that can hold no one's words.
_GIVEN_ID = re.compile(r"[0-9a-fA-F-]{32,36}")
_METHODS = frozenset(method.value for method in HTTPMethod)
_BUCKET_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


def name_requests(get_response: Handler) -> Handler:
    def named(request: HttpRequest) -> HttpResponseBase:
        chosen = _name_request(request.META.get("HTTP_X_REQUEST_ID", ""))
        response = get_response(request)
        response["X-Request-Id"] = str(chosen)  # WSGI servers refuse a subclass.
        return response

    return named


def time_requests(get_response: Handler) -> Handler:
    if settings.METRICS_TOKEN:
        _shared_durations()
    elif not settings.LOG_REQUESTS:
        raise MiddlewareNotUsed

    def timed(request: HttpRequest) -> HttpResponseBase:
        began = time.perf_counter()
        response = get_response(request)
        route = request.resolver_match.route if request.resolver_match else "other"
        _observe(request.method, route, response.status_code, began)
        return response

    return timed


def watched(application: ASGIApp, *, routes: Collection[str]) -> ASGIApp:
    """Both of the above, for a way in outside Django. A stream is timed until its answer begins."""

    async def watch(scope: Scope, receive: Receive, send: Send) -> None:
        began, path = time.perf_counter(), scope["path"].strip("/")
        chosen = _name_request(Headers(scope=scope).get("x-request-id", ""))

        async def send_named(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", chosen.encode())]
                _observe(scope["method"], path if path in routes else "other", message["status"], began)
            await send(message)

        await application(scope, receive, send_named)

    return watch


def _name_request(given: str) -> str:
    chosen = RequestId(given if _GIVEN_ID.fullmatch(given) else os.urandom(16).hex())
    request_id.set(chosen)  # Each request has a context of its own, and Django logs after we return.
    return chosen


def _observe(method: str | None, route: str, status: int, began: float) -> None:
    method, seconds = method if method in _METHODS else "other", time.perf_counter() - began
    if settings.METRICS_TOKEN:
        _, durations = _shared_durations()
        durations.labels(method, route, status).observe(seconds)
    if settings.LOG_REQUESTS:
        asking = request_id.get()
        about = {"method": method, "route": route, "status": status, "duration_ms": round(seconds * 1000, 3)}
        logger.info("Answered", extra={"about": about | {"tenant": asking and asking.tenant_id}})


@cache
def _shared_durations() -> tuple[tempfile.TemporaryDirectory[str], Any]:
    """First called before the web processes are forked, so that they all count into one folder."""
    folder = tempfile.TemporaryDirectory(prefix="memwarden-metrics-")
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder.name
    from prometheus_client import Histogram  # It reads that variable as it is imported.

    return folder, Histogram(
        "memwarden_request_duration_seconds",
        "Time taken to answer a request.",
        ["method", "route", "status"],
        buckets=_BUCKET_SECONDS,
        registry=None,
    )


class _Backlog:
    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import GaugeMetricFamily as Gauge

        now = timezone.now()
        counted = Job.across_tenants.filter(Q(idle=False) | Q(run_at__lte=now))
        try:
            groups = list(counted.values_list("kind", "status").annotate(Count("id"), Min("run_at")))
        except Error:
            groups = None
        yield Gauge("memwarden_database_up", "Whether the database answers.", groups is not None)
        if groups is None:
            return
        jobs = Gauge("memwarden_jobs", "Jobs, without those on an idle timer.", labels=["kind", "status"])
        for kind, status, count, _ in groups:
            jobs.add_metric([kind, status], count)
        yield jobs
        oldest = min([now, *(due for _, status, _, due in groups if status == Job.Status.WAITING)])
        lag = (now - oldest).total_seconds()
        yield Gauge("memwarden_job_lag_seconds", "How long the oldest due job has waited.", lag)


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """The figures span all tenants, so no tenant's key opens them."""
    if not settings.METRICS_TOKEN:
        return problem_for(NotFound("Set MEMWARDEN_METRICS_TOKEN to serve metrics."))
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        log_denial("wrong metrics token")
        return problem_for(Unauthorized("Send the metrics token as `Authorization: Bearer TOKEN`."))
    from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest, multiprocess

    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    registry.register(_Backlog())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)

"""Each module of this package that has `urlpatterns` is served under /api/v1."""

import pkgutil
from importlib import import_module

from csp.decorators import csp_update
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from memwarden import api
from memwarden.api.problems import no_such_route

_routes = [
    route
    for module in pkgutil.iter_modules(api.__path__, "memwarden.api.")
    if module.name != __name__
    for route in getattr(import_module(module.name), "urlpatterns", [])
]

_allow_swaggers_styles = csp_update({"style-src": ["'unsafe-inline'"], "img-src": ["data:"]})

urlpatterns = [
    path("v1/", include(_routes)),
    path("openapi.json", SpectacularJSONAPIView.as_view(), name="openapi"),
    path(
        "docs",
        _allow_swaggers_styles(SpectacularSwaggerSplitView.as_view(url_name="openapi")),
        name="api-docs",
    ),
    re_path("", no_such_route),
]

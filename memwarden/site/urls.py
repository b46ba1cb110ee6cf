from django.urls import include, path
from django.views.generic import RedirectView

from memwarden.site.monitoring import metrics

urlpatterns = [
    path("api/", include("memwarden.api.urls")),
    path("admin/sign-on/", include("memwarden.sign_on.urls")),
    path("admin/", include("memwarden.console.urls")),
    path("metrics", metrics),
    path("", include("memwarden.site.health")),
    path("", RedirectView.as_view(url="/admin/")),
    path("admin", RedirectView.as_view(url="/admin/")),
]

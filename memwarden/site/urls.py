from django.urls import include, path
from django.views.generic import RedirectView

urlpatterns = [
    path("api/", include("memwarden.api.urls")),
    path("admin/", include("memwarden.console.urls")),
    path("", include("memwarden.site.health")),
    path("", RedirectView.as_view(url="/admin/")),
    path("admin", RedirectView.as_view(url="/admin/")),
]

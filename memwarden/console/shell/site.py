"""The one admin site. Every view runs, and renders, inside the signed-in person's tenant."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any
from zoneinfo import available_timezones

from django.contrib.auth import views as auth_views
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase, QueryDict
from django.template.response import SimpleTemplateResponse, TemplateResponse
from django.urls import URLPattern, path, re_path, reverse_lazy
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.i18n import set_language
from unfold.sites import UnfoldAdminSite

from foundation.access.actors import REVIEWERS
from foundation.errors import Forbidden, NotFound, Refusal
from foundation.spaces.scope import SpaceErased, is_erasure
from foundation.tenants.current import use_tenant
from memwarden.console.shell.access import actor_of, log_denial, memberships_of, switch_tenant
from memwarden.console.shell.areas import areas
from memwarden.console.shell.pages import PasswordPage, frame
from memwarden.console.shell.sign_in import SignInForm

View = Callable[..., HttpResponseBase]

_known_zones = cache(available_timezones)


class ConsoleSite(UnfoldAdminSite):  # type: ignore[misc]
    def has_permission(self, request: HttpRequest) -> bool:
        return bool(memberships_of(request))

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return frame(request)

    def admin_view(self, view: View, cacheable: bool = False, *, own_account: bool = False) -> Any:
        """`own_account` marks the few views that change nothing of the tenant's, so an auditor may post."""

        @wraps(view)
        def in_tenant(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            actor = actor_of(request)
            request.GET, request.POST = _tidied(request.GET), _tidied(request.POST)  # type: ignore[assignment]
            with use_tenant(actor.tenant_id), timezone.override(_viewers_zone(request)):
                try:
                    if request.method not in ("GET", "HEAD") and not own_account:
                        actor.require_write(REVIEWERS)
                    return _rendered(view(request, *args, **kwargs))
                except Exception as error:
                    if refusal := _as_refusal(error):
                        return _rendered(_refusal_page(request, refusal))
                    raise

        return super().admin_view(in_tenant, cacheable)

    def get_urls(self) -> list[URLPattern]:
        """Of the admin's own routes only the lists remain: every change goes through an action function."""
        sign_in = auth_views.LoginView.as_view(
            template_name="console/sign_in.html", authentication_form=SignInForm
        )
        own = [
            path("tenant/", switch_tenant, name="switch_tenant"),
            path("password/", PasswordPage.as_view(), name="password_change"),
        ]
        pages = [url for area in areas() for url in area.urls]
        for model, model_admin in self._registry.items():
            app, name = model._meta.app_label, model._meta.model_name
            pages.append(path(f"{app}/{name}/", model_admin.changelist_view, name=f"{app}_{name}_changelist"))
        return [
            path("login/", sign_in, name="login"),
            path(
                "logout/", auth_views.LogoutView.as_view(next_page=reverse_lazy("admin:login")), name="logout"
            ),
            path("language/", set_language, name="set_language"),
            *(self._guarded(url, own_account=True) for url in own),
            *(self._guarded(url) for url in [*pages, re_path(r"^.+$", _no_such_page)]),
        ]

    def _guarded(self, url: URLPattern, *, own_account: bool = False) -> URLPattern:
        view = self.admin_view(url.callback, own_account=own_account)
        return URLPattern(url.pattern, view, url.default_args, url.name)


def _viewers_zone(request: HttpRequest) -> str | None:
    """theme.js leaves it in a cookie."""
    name = request.COOKIES.get("timezone")
    return name if name in _known_zones() else None


def _no_such_page(request: HttpRequest) -> HttpResponseBase:
    raise Http404


def _tidied(sent: QueryDict) -> QueryDict:
    """PostgreSQL stores no NUL, and a browser sends every line break as CR LF."""
    tidy = QueryDict(mutable=True)
    for name, values in sent.lists():
        tidy.setlist(name, [value.replace("\0", "").replace("\r\n", "\n") for value in values])
    return tidy


def _rendered(response: HttpResponseBase) -> HttpResponseBase:
    return response.render() if isinstance(response, SimpleTemplateResponse) else response


def _as_refusal(error: Exception) -> Refusal | None:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Http404 | ObjectDoesNotExist):
        return NotFound(_("It does not exist in this tenant, or it has been erased."))
    if isinstance(error, PermissionDenied):
        return Forbidden(_("Your role may not do this."))
    return SpaceErased() if is_erasure(error) else None


def _refusal_page(request: HttpRequest, refusal: Refusal) -> TemplateResponse:
    if isinstance(refusal, Forbidden):
        log_denial(request)
    title = {403: _("Not allowed"), 404: _("Not found")}.get(refusal.status, _("That did not work"))
    context = frame(request) | {"title": title, "detail": refusal.detail}
    return TemplateResponse(request, "console/refusal.html", context, status=refusal.status)


site = ConsoleSite()
for _area in areas():
    for _model, _list in _area.lists.items():
        site.register(_model, _list)

"""To the provider and back. Both are links, because the console's forms may lead to no other site."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from foundation.access.denials import log_denial
from foundation.errors import Refusal
from memwarden.sign_on.accounts import admit
from memwarden.sign_on.configuration import SignOn
from memwarden.sign_on.provider import claims_from_provider, send_to_provider

TIME_AT_PROVIDER = timedelta(minutes=30)
# Groups are read at sign-in only, so this is how long a role can outlast its group.
SESSION_LASTS = timedelta(hours=8)
_NEXT = "after_sign_on"


def _step(take: Callable[[HttpRequest, SignOn], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    @require_GET
    @never_cache
    def view(request: HttpRequest) -> HttpResponse:
        if not settings.SIGN_ON:
            raise Http404
        try:
            return take(request, settings.SIGN_ON)
        except Refusal as refusal:
            log_denial("sign-on was refused")
            messages.error(request, refusal.detail)
            return redirect(settings.LOGIN_URL)

    return view


@_step
def begin(request: HttpRequest, sign_on: SignOn) -> HttpResponse:
    response = send_to_provider(request, sign_on, back_to=request.build_absolute_uri(reverse(finish)))
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    request.session[_NEXT] = wanted if is_ours else ""
    if not request.user.is_authenticated:  # Anyone can come this far, so these rows must not pile up.
        request.session.clear_expired()
        request.session.set_expiry(TIME_AT_PROVIDER)
    return response


@_step
def finish(request: HttpRequest, sign_on: SignOn) -> HttpResponse:
    wanted = request.session.get(_NEXT)
    login(request, admit(claims_from_provider(request, sign_on), sign_on))
    request.session.set_expiry(SESSION_LASTS)
    return redirect(wanted or settings.LOGIN_REDIRECT_URL)


urlpatterns = [path("", begin, name="sign_on"), path("callback/", finish)]

"""Who is at the console, and in which of their tenants."""

import logging

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import rotate_token
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from foundation.access.actors import Actor
from foundation.errors import NotFound
from foundation.tenants.models import Membership

CHOSEN_TENANT = "tenant"

logger = logging.getLogger(__name__)


def memberships_of(request: HttpRequest) -> list[Membership]:
    """The signed-in person's memberships, the one that they work in first."""
    if not request.user.is_authenticated:
        return []
    if not hasattr(request, "memberships"):
        found = Membership.across_tenants.filter(user=request.user.pk).select_related("tenant")
        chosen = request.session.get(CHOSEN_TENANT)
        vars(request)["memberships"] = sorted(
            found, key=lambda member: (str(member.tenant_id) != chosen, member.created_at)
        )
    memberships: list[Membership] = vars(request)["memberships"]
    return memberships


def actor_of(request: HttpRequest) -> Actor:
    return Actor.of(memberships_of(request)[0])


def log_denial(request: HttpRequest) -> None:
    actor, route = actor_of(request), request.resolver_match and request.resolver_match.route
    logger.warning("Denied %s %s to user %s in %s", request.method, route, actor.user_id, actor.tenant_id)


@require_POST
def switch_tenant(request: HttpRequest) -> HttpResponse:
    chosen = request.POST.get("tenant")
    if chosen not in [str(member.tenant_id) for member in memberships_of(request)]:
        raise NotFound(_("You are not a member of that tenant."))
    request.session[CHOSEN_TENANT] = chosen
    rotate_token(request)  # A form left open in another tab must not be saved into this tenant.
    return HttpResponseRedirect(reverse("admin:index"))

"""The account of a person who signs on, and their memberships, which are whatever their groups say."""

import logging
import re
import secrets

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import SYSTEM, Actor, Role
from foundation.access.keys import WEAKEST_FIRST
from foundation.access.members import add_member, change_role, remove_member
from foundation.audit.log import audit, change
from foundation.compiled import run_prepared
from foundation.errors import Forbidden
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Membership, Tenant, User
from memwarden.sign_on.configuration import SignOn
from memwarden.sign_on.models import Identity
from memwarden.sign_on.provider import Claims

logger = logging.getLogger(__name__)

_LONGEST_NAME = 100


def admit(claims: Claims, sign_on: SignOn) -> User:
    """Roles that the groups no longer give are taken away even if the person is then refused."""
    roles = _roles_of(claims, sign_on)
    with transaction.atomic():
        run_prepared("SELECT pg_advisory_xact_lock(hashtext('memwarden.sign-on'))", [])
        known = Identity.objects.filter(issuer=claims.issuer, sub=claims.sub).first()
        user = known.user if known else _create_account(claims) if roles else None
        if user:
            user.signed_on_at = timezone.now()
            user.save(update_fields=["signed_on_at"])
            held = Tenant.objects.filter(id__in=Membership.across_tenants.filter(user=user).values("tenant"))
            for tenant in sorted({*held, *roles}, key=lambda tenant: tenant.id):
                with use_tenant(tenant.id):
                    _follow(user, roles.get(tenant))
    if not (user and roles):
        raise Forbidden(_("None of your groups has a role in Memwarden. Ask to be added to one."))
    if not user.is_active:
        raise Forbidden(_("Your account is turned off."))
    return user


def _roles_of(claims: Claims, sign_on: SignOn) -> dict[Tenant, Role]:
    roles = {}
    for slug, by_group in sign_on.roles.items():
        if not (given := [Role(role) for group, role in by_group.items() if group in claims.groups]):
            continue
        if tenant := Tenant.objects.filter(slug=slug).first():
            roles[tenant] = max(given, key=WEAKEST_FIRST.index)
        else:  # Creating it would bring back a tenant that was erased.
            logger.warning("MEMWARDEN_OIDC_ROLES names the tenant %s, which does not exist.", slug)
    return roles


def _create_account(claims: Claims) -> User:
    """Always a new one: whoever has the same name or address here may be someone else."""
    wanted = User.normalize_username(claims.name)
    name = wanted = re.sub(r"[^\w.@+-]+", "-", wanted)[:_LONGEST_NAME].strip("-") or "person"
    while User.objects.filter(username__iexact=name).exists():
        name = f"{wanted}-{secrets.token_hex(2)}"
    user = User(username=name)
    user.set_unusable_password()
    user.save()
    Identity.objects.create(user=user, issuer=claims.issuer, sub=claims.sub)
    return user


def _follow(user: User, role: Role | None) -> None:
    system = Actor.system()
    with change(system, SYSTEM):
        member = Membership.objects.filter(user=user).first()
        if (member.role if member else None) == role:
            return
        audit(system, "member.groups_changed", user, role=role)
        if not role:
            assert member is not None
            remove_member(system, member)
        elif member:
            change_role(system, member, role)
        else:
            add_member(system, username=user.username, role=role)

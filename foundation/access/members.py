"""Who belongs to a tenant, and in which role."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, SYSTEM, Actor, Role
from foundation.access.keys import revoke_key
from foundation.audit.log import audit, change
from foundation.errors import Conflict, Invalid
from foundation.tenants.models import Key, Membership, User
from foundation.validation import validate


def add_member(actor: Actor, *, username: str, role: Role, password: str = "") -> Membership:
    """The password is for a new person only: one tenant's admin must not take over another's member."""
    with change(actor, ADMINS | SYSTEM):
        user = User.objects.filter(username=username).first()
        if user and password:
            raise Conflict(
                _("This person exists and keeps their password. Leave it empty."), field="password"
            )
        user = user or _create_user(username, password)
        if Membership.objects.filter(user=user).exists():
            raise Conflict(_("This person is already a member."), field="username")
        member = Membership(user=user, role=role)
        validate(member)
        member.save()
        audit(actor, "member.added", member, role=role)
    return member


def change_role(actor: Actor, member: Membership, role: Role) -> None:
    with change(actor, ADMINS | SYSTEM):
        member.refresh_from_db()
        if member.role == role:
            return
        _keep_an_admin_besides(actor, member)
        member.role = role
        validate(member)
        member.save()
        audit(actor, "member.role_changed", member, role=role)


def remove_member(actor: Actor, member: Membership) -> None:
    with change(actor, ADMINS | SYSTEM):
        member.refresh_from_db()
        _keep_an_admin_besides(actor, member)
        for key in Key.objects.filter(user=member.user, revoked_at=None):
            revoke_key(actor, key)
        audit(actor, "member.removed", member, user=member.user_id)
        member.delete()


def _create_user(username: str, password: str) -> User:
    user = User(username=username)
    user.set_password(password or None)
    validate(user)
    if password:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Invalid(" ".join(error.messages), field="password") from None
    user.save()
    return user


def _keep_an_admin_besides(actor: Actor, member: Membership) -> None:
    """Holds for people only: whoever has left the admins' group loses the role, last or not."""
    others = Membership.objects.filter(role=Role.ADMIN).exclude(id=member.id)
    if actor.role != Role.SYSTEM and member.role == Role.ADMIN and not others.exists():
        raise Conflict(_("This is the last admin. Make someone else an admin first."), field="role")

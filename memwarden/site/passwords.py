"""Passwords that the operator gives out from the command line."""

import secrets

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from foundation.audit.log import audit
from foundation.errors import Invalid, NotFound
from foundation.tenants.models import Membership, User
from memwarden.workflows.provisioning import operating


def new_password() -> str:
    return secrets.token_hex(10)


@transaction.atomic
def set_password(username: str, password: str) -> None:
    """Also ends the person's sessions, and tells each of their tenants through its audit log."""
    user = User.objects.filter(username=username).first()
    if user is None:
        raise NotFound(f"There is no user {username}: `memwarden key create --user` adds one to a tenant.")
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages)) from None
    user.set_password(password)
    user.save(update_fields=["password"])
    for member in Membership.across_tenants.filter(user=user).select_related("tenant"):
        with operating(member.tenant.slug) as operator:
            audit(operator, "member.password_set", member)

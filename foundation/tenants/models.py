import re
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.ids import new_id
from foundation.tenants.current import TenantKey, TenantManager
from foundation.tenants.history import history

valid_slug = RegexValidator(
    re.compile(r"\A\w[\w.-]*\Z"), _("Use letters, digits, dots, hyphens and underscores, with no spaces.")
)


class Record(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    created_at = models.DateTimeField(_("recorded"), default=timezone.now, editable=False)

    # The text and JSON columns that can hold nobody's words. Columns with choices need no entry.
    not_personal: ClassVar[tuple[str, ...]] = ()

    class Meta:
        abstract = True


class User(Record, AbstractBaseUser):
    """A person who signs in. What they may do is in their memberships."""

    username = models.CharField(
        _("username"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    email = models.EmailField(_("email address"), blank=True)
    is_active = models.BooleanField(_("active"), default=True)
    # When an identity provider last vouched for their roles. Null for those whose roles are set here.
    signed_on_at = models.DateTimeField(null=True, editable=False)

    USERNAME_FIELD = "username"
    not_personal = ("username", "email", "password")
    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()


class Tenant(Record):
    slug = models.CharField(_("name"), max_length=64, unique=True, validators=[valid_slug])
    audit_count = models.BigIntegerField(default=0, editable=False)
    audit_head = models.CharField(max_length=64, default="", editable=False)

    not_personal = ("slug", "audit_head")

    def __str__(self) -> str:
        return self.slug


class TenantRecord(Record):
    tenant = TenantKey(Tenant, models.PROTECT, related_name="+", editable=False, db_index=False)

    objects: ClassVar[TenantManager[Self]] = TenantManager()
    across_tenants: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True


class Team(TenantRecord):
    slug = models.CharField(_("name"), max_length=64, validators=[valid_slug])
    shares_memory = models.BooleanField(
        _("shares memory"),
        default=False,
        help_text=_("The team's agents read each other's memory of a subject, and share one profile."),
    )

    not_personal = ("slug",)
    history = history()

    class Meta:
        verbose_name = _("team")
        verbose_name_plural = _("teams")
        constraints = [models.UniqueConstraint(fields=["tenant", "slug"], name="one_team_per_name")]

    def __str__(self) -> str:
        return self.slug


class Agent(TenantRecord):
    team = models.ForeignKey(Team, models.PROTECT, related_name="agents", verbose_name=_("team"))
    slug = models.CharField(_("name"), max_length=64, validators=[valid_slug])
    description = models.CharField(_("description"), max_length=300, blank=True)

    not_personal = ("slug", "description")
    history = history()

    class Meta:
        verbose_name = _("agent")
        verbose_name_plural = _("agents")
        constraints = [models.UniqueConstraint(fields=["tenant", "slug"], name="one_agent_per_name")]

    def __str__(self) -> str:
        return self.slug


class Membership(TenantRecord):
    ROLES = [("admin", _("Admin")), ("reviewer", _("Reviewer")), ("auditor", _("Auditor"))]

    user = models.ForeignKey(User, models.PROTECT, related_name="memberships", verbose_name=_("person"))
    role = models.CharField(_("role"), max_length=16, choices=ROLES)

    history = history()

    class Meta:
        verbose_name = _("member")
        verbose_name_plural = _("members")
        constraints = [models.UniqueConstraint(fields=["tenant", "user"], name="one_role_per_person")]

    def __str__(self) -> str:
        return str(self.user)


class Key(TenantRecord):
    """An agent's key or a person's token. Only its hash is kept."""

    agent = models.ForeignKey(Agent, models.PROTECT, null=True, blank=True, related_name="keys")
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="keys")
    # A token never does more than this role, nor more than its person's membership allows today.
    role = models.CharField(_("role"), max_length=16, choices=Membership.ROLES, blank=True)
    label = models.CharField(_("label"), max_length=100, blank=True)
    prefix = models.CharField(_("starts with"), max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(_("read-only"), default=False)
    trusted_writer = models.BooleanField(
        _("trusted writer"), default=False, help_text=_("Memories written with it go live without review.")
    )
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True)

    not_personal = ("label", "prefix", "digest")
    history = history(without=("digest",))

    class Meta:
        verbose_name = _("key")
        verbose_name_plural = _("keys")
        constraints = [
            models.CheckConstraint(
                condition=Q(agent__isnull=True) ^ Q(user__isnull=True), name="key_has_one_holder"
            )
        ]

    def __str__(self) -> str:
        return f"{self.prefix}…"

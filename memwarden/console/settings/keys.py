from datetime import timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.contrib.admin import display
from django.http import HttpResponseBase
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from foundation.access.keys import issue_key, revoke_key
from foundation.tenants.models import Agent, Key, Membership
from memwarden.console.shell.forms import Form
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge
from memwarden.console.shell.pages import Action, FormPage, Page

KEYS: Any = reverse_lazy("admin:tenants_key_changelist")


def state_of(key: Key) -> str:
    if key.revoked_at:
        return badge(_("Revoked"), "bad")
    if key.expires_at and key.expires_at <= timezone.now():
        return badge(_("Expired"), "warn")
    return badge(_("Active"), "good")


class KeyList(ReadOnlyList):
    intro = _("Agents' keys and people's tokens. A key is shown once; only its hash is kept.")
    list_display = ("__str__", "holder", "label", "state", "read_only", "expires_at", "created_at")
    list_filter = ("agent", "user")
    list_select_related = ("agent", "user")
    search_fields = ("label", "prefix")
    buttons = [(_("Create a key"), "admin:add_key", ADMINS)]

    @display(description=_("held by"))
    def holder(self, key: Key) -> str:
        return str(key.agent) if key.agent else f"{key.user} ({key.get_role_display()})"

    @display(description=_("state"))
    def state(self, key: Key) -> str:
        return state_of(key)


class KeyForm(Form):
    holder = forms.ChoiceField(
        label=_("Held by"), help_text=_("An admin can make a token for themselves, never in another's name.")
    )
    label = forms.CharField(
        label=_("Label"), max_length=100, required=False, help_text=_("Where it will be used.")
    )
    days = forms.IntegerField(
        label=_("Expires after (days)"),
        min_value=1,
        max_value=3650,
        required=False,
        help_text=_("Leave it empty for a key that lasts until it is revoked."),
    )
    read_only = forms.BooleanField(label=_("Read-only"), required=False)
    trusted_writer = forms.BooleanField(
        label=_("Trusted writer"), required=False, help_text=Key._meta.get_field("trusted_writer").help_text
    )

    def __init__(self, *, holders: dict[str, Agent | Membership], **options: Any) -> None:
        super().__init__(**options)
        choice: Any = self.fields["holder"]
        choice.choices = [
            (name, (_("Agent %s") if isinstance(holder, Agent) else _("Myself (%s)")) % holder)
            for name, holder in holders.items()
        ]


class AddKey(FormPage):
    template_name = "console/settings/add_key.html"
    roles = ADMINS
    title = submit_label = _("Create a key")
    crumbs = [(_("Keys"), KEYS)]
    form_class = KeyForm

    def load(self) -> None:
        self.holders: dict[str, Agent | Membership] = {a.slug: a for a in Agent.objects.order_by("slug")}
        # With another member's token, an admin could approve their own wording.
        self.holders["@me"] = Membership.objects.get(user=self.request.user.pk)

    def form_arguments(self) -> dict[str, Any]:
        return {"holders": self.holders, "initial": {"holder": self.request.GET.get("agent")}}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        holder, days = self.holders[data.pop("holder")], data.pop("days")
        expires_at = timezone.now() + timedelta(days=days) if days else None
        key, secret = issue_key(self.actor, holder, expires_at=expires_at, **data)
        # Shown in this answer, so that it is never put in a cookie or a session.
        return self.render(key=key, secret=secret, title=_("Your new key"))


class KeyPage(Page):
    template_name = "console/settings/key.html"
    crumbs = [(_("Keys"), KEYS)]

    def load(self, key_id: UUID) -> None:
        self.key = Key.objects.get(id=key_id)
        self.title = str(self.key)

    def context(self) -> dict[str, Any]:
        return {"key": self.key, "state": state_of(self.key)}


class RevokeKey(Action):
    def load(self, key_id: UUID) -> None:
        self.key = Key.objects.get(id=key_id)

    def perform(self) -> HttpResponseBase:
        revoke_key(self.actor, self.key)
        return self.done(_("The key is revoked."), KEYS)

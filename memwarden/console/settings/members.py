from typing import Any
from uuid import UUID

from django import forms
from django.contrib.admin import display
from django.http import HttpResponseBase
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS, Role
from foundation.access.members import add_member, change_role, remove_member
from foundation.errors import Invalid
from foundation.tenants.models import Membership, User
from memwarden.console.shell.forms import Form
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.pages import Action, FormPage

MEMBERS: Any = reverse_lazy("admin:tenants_membership_changelist")


class MemberList(ReadOnlyList):
    intro = _("The people who can sign in to this tenant.")
    list_display = ("username", "role", "created_at")
    list_filter = ("role",)
    list_select_related = ("user",)
    search_fields = ("user__username",)
    ordering = ("user__username",)
    buttons = [(_("Add a member"), "admin:add_member", ADMINS)]

    @display(description=_("person"), ordering="user__username")
    def username(self, member: Membership) -> str:
        return member.user.username


class RoleForm(Form):
    role = forms.TypedChoiceField(
        label=_("Role"),
        coerce=Role,
        initial="reviewer",
        widget=forms.RadioSelect,
        choices=[
            ("reviewer", _("Reviewer: decides on rules, memories and drafts")),
            ("auditor", _("Auditor: reads everything and changes nothing")),
            ("admin", _("Admin: also manages settings and prompts, and decides what is high-risk")),
        ],
    )


class NewMemberForm(RoleForm):
    username = forms.CharField(label=_("Username"), max_length=150)
    password = forms.CharField(
        label=_("Initial password"),
        required=False,
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_(
            "They can change it after signing in. Leave it empty for someone who can already sign in."
        ),
    )
    field_order = ["username", "password", "role"]


class AddMember(FormPage):
    roles = ADMINS
    title = submit_label = _("Add a member")
    crumbs = [(_("Members"), MEMBERS)]
    form_class = NewMemberForm

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        if not data["password"] and not User.objects.filter(username=data["username"]).exists():
            raise Invalid(str(_("A new person needs a password to sign in with.")), field="password")
        add_member(self.actor, **data)
        return self.done(_("The member is added."), MEMBERS)


class MemberPage(FormPage):
    template_name = "console/settings/member.html"
    crumbs = [(_("Members"), MEMBERS)]
    form_class = RoleForm
    writers = ADMINS

    def load(self, member_id: UUID) -> None:
        self.member = Membership.objects.select_related("user").get(id=member_id)
        self.title = self.member.user.username

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": {"role": self.member.role}}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        change_role(self.actor, self.member, data["role"])
        return self.done(_("The role is saved."), MEMBERS)


class RemoveMember(Action):
    def load(self, member_id: UUID) -> None:
        self.member = Membership.objects.get(id=member_id)

    def perform(self) -> HttpResponseBase:
        remove_member(self.actor, self.member)
        return self.done(_("The member is removed, and their tokens are revoked."), MEMBERS)

from typing import Any
from uuid import UUID

from django import forms
from django.contrib.admin import display
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from foundation.tenants.models import Team
from foundation.tenants.teams import create_team, set_sharing
from memwarden.console.shell.forms import Form
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.pages import FormPage

TEAMS: Any = reverse_lazy("admin:tenants_team_changelist")


class TeamList(ReadOnlyList):
    intro = _("A team's policy is a floor for its agents, and its agents can share what they remember.")
    list_display = ("slug", "agent_names", "shares_memory", "created_at")
    ordering = ("slug",)
    buttons = [(_("Add a team"), "admin:add_team", ADMINS)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        return Team.objects.prefetch_related("agents")

    @display(description=_("agents"))
    def agent_names(self, team: Team) -> str:
        return ", ".join(sorted(agent.slug for agent in team.agents.all()))


class TeamForm(Form):
    slug = forms.CharField(label=_("Name"), max_length=64)
    shares_memory = forms.BooleanField(
        label=_("Share memory"), required=False, help_text=Team._meta.get_field("shares_memory").help_text
    )


class AddTeam(FormPage):
    roles = ADMINS
    title = submit_label = _("Add a team")
    crumbs = [(_("Teams"), TEAMS)]
    form_class = TeamForm

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        create_team(self.actor, **data)
        return self.done(_("The team is added."), TEAMS)


class TeamPage(FormPage):
    crumbs = [(_("Teams"), TEAMS)]
    form_class = TeamForm
    writers = ADMINS

    def load(self, team_id: UUID) -> None:
        self.team = Team.objects.get(id=team_id)
        self.title = self.team.slug

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": vars(self.team), "fixed": ["slug"]}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        set_sharing(self.actor, self.team, shares_memory=data["shares_memory"])
        return self.done(_("The team is saved."), TEAMS)

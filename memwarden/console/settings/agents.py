from typing import Any
from uuid import UUID

from django import forms
from django.contrib.admin import display
from django.http import HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from foundation.tenants.models import Agent, Key, Team
from foundation.tenants.teams import update_agent
from memwarden.console.shell.forms import Form
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.pages import FormPage
from memwarden.workflows.provisioning import create_agent

AGENTS: Any = reverse_lazy("admin:tenants_agent_changelist")


class AgentList(ReadOnlyList):
    empty_text = _("This tenant has no agent yet.")
    list_display = ("slug", "team", "description", "created_at", "timeline")
    list_filter = ("team",)
    list_select_related = ("team",)
    search_fields = ("slug", "description")
    ordering = ("slug",)
    buttons = [(_("Add an agent"), "admin:add_agent", ADMINS)]

    @display(description=_("changes"))
    def timeline(self, agent: Agent) -> str:
        return format_html('<a href="{}">{}</a>', reverse("admin:timeline", args=[agent.id]), _("Timeline"))


class AgentForm(Form):
    slug = forms.CharField(
        label=_("Name"), max_length=64, help_text=_("Callers know the agent by it, so it cannot be changed.")
    )
    team = forms.ModelChoiceField(Team.objects.order_by("slug"), label=_("Team"), empty_label=None)
    description = forms.CharField(label=_("Description"), max_length=300, required=False)


class AddAgent(FormPage):
    template_name = "console/settings/add_agent.html"
    roles = ADMINS
    title = submit_label = _("Add an agent")
    crumbs = [(_("Agents"), AGENTS)]
    form_class = AgentForm

    def context(self) -> dict[str, Any]:
        return {"has_team": Team.objects.exists()}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        agent = create_agent(self.actor, **data)
        url = reverse("admin:add_key", query={"agent": agent.slug})
        return self.done(_("The agent is added. It needs a key to connect."), url)


class AgentPage(FormPage):
    template_name = "console/settings/agent.html"
    crumbs = [(_("Agents"), AGENTS)]
    form_class = AgentForm
    writers = ADMINS

    def load(self, agent_id: UUID) -> None:
        self.agent = Agent.objects.get(id=agent_id)
        self.title = self.agent.slug

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": vars(self.agent) | {"team": self.agent.team_id}, "fixed": ["slug"]}

    def context(self) -> dict[str, Any]:
        return {"agent": self.agent, "keys": Key.objects.filter(agent=self.agent, revoked_at=None)}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        update_agent(self.actor, self.agent, team=data["team"], description=data["description"])
        return self.done(_("The agent is saved."), AGENTS)

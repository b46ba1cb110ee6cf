"""Exporting the tenant, and erasing all that an agent or the tenant knows."""

from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Count
from django.http import HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from foundation.errors import Invalid
from foundation.spaces.models import Space
from foundation.tenants.models import Agent, Tenant
from governance.policies.serving import policy_in_force
from memwarden.console.shell.forms import Form
from memwarden.console.shell.pages import Action, FormPage, Page
from memwarden.console.subjects.erasures import counts_in_words
from memwarden.workflows.erasure import all_spaces, erase_all
from memwarden.workflows.export import as_download, tenant_export
from memwarden.workflows.holdings import plural_name, space_models

TITLE = _("Export and erase")
# Counting a whole tenant takes seconds. The receipt has the exact numbers.
MOST_COUNTED = 5000


class Overview(Page):
    roles = ADMINS
    template_name = "console/data/overview.html"
    title = TITLE

    def context(self) -> dict[str, Any]:
        subjects = dict(Space.objects.exclude(subject="").values_list("agent").annotate(Count("id")))
        agents = []
        for agent in Agent.objects.order_by("slug"):
            kept = policy_in_force(agent).document.retention
            days = (kept.message_days, kept.memory_days, kept.run_days, kept.feedback_days)
            agents.append((agent, subjects.get(agent.id, 0), days))
        return {"agents": agents}


class ExportTenant(Action):
    roles = ADMINS

    def perform(self) -> HttpResponseBase:
        return as_download(tenant_export(self.actor), name=f"tenant-{self.actor.tenant_id}")


class Confirmation(Form):
    name = forms.CharField(label=_("Type its name to confirm"), max_length=64)


class EraseAll(FormPage):
    roles = ADMINS
    template_name = "console/data/erase.html"
    form_class = Confirmation
    crumbs: Any = [(TITLE, reverse_lazy("admin:data"))]

    def load(self, agent_id: UUID | None = None) -> None:
        self.agent = Agent.objects.get(id=agent_id) if agent_id else None
        self.name = (self.agent or Tenant.objects.get(id=self.actor.tenant_id)).slug
        self.title = _("Erase all that %s knows") % self.name

    def context(self) -> dict[str, Any]:
        spaces = all_spaces(self.agent)
        held = {plural_name(model): model.objects.filter(space__in=spaces) for model in space_models()}
        counts = {name: count for name, rows in held.items() if (count := rows[:MOST_COUNTED].count())}
        subjects = spaces.exclude(subject="").values("subject_type", "subject").distinct().count()
        return {
            "agent": self.agent,
            "subjects": subjects,
            "counts": counts_in_words(counts),
            "most": MOST_COUNTED,
        }

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        if data["name"] != self.name:
            raise Invalid(_("Its name is %s.") % self.name, field="name")
        erasure = erase_all(self.actor, self.agent)
        return self.done(_("It is erased."), reverse("admin:erasure", args=[erasure.id]))

from typing import Any
from uuid import UUID

from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.tenants.models import Agent
from memwarden.console.records.changes import changes_to, model_changes
from memwarden.console.records.events import events
from memwarden.console.shell.pages import Page
from memwarden.console.shell.paging import paged

MOST_MODEL_CHANGES = 20


class Timeline(Page):
    template_name = "console/records/timeline.html"

    def load(self, agent_id: UUID) -> None:
        self.agent = Agent.objects.get(id=agent_id)
        self.title = _("Timeline of %s") % self.agent
        self.crumbs = [(_("Agents"), reverse("admin:tenants_agent_changelist"))]

    def context(self) -> dict[str, Any]:
        sheet = paged(self.request, changes_to(self.agent))
        models = model_changes(self.agent)[:MOST_MODEL_CHANGES]
        return {"agent": self.agent, "sheet": sheet, "events": events(sheet.rows), "models": models}

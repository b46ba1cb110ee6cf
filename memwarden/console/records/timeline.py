"""One list of what changed how an agent behaves, each change with its way back."""

from typing import Any
from uuid import UUID

from django.http import HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.access.actors import REVIEWERS
from foundation.audit.log import change
from foundation.errors import Conflict
from foundation.tenants.models import Agent
from memwarden.console.records.changes import changes_to, model_changes
from memwarden.console.records.events import events
from memwarden.console.records.undoing import Undo, Undoing
from memwarden.console.shell.pages import Action, Page
from memwarden.console.shell.paging import paged

MOST_MODEL_CHANGES = 20


class Timeline(Page):
    template_name = "console/records/timeline.html"

    def load(self, agent_id: UUID) -> None:
        self.agent = Agent.objects.get(id=agent_id)
        self.title = _("Timeline of %s") % self.agent
        self.crumbs = [(_("Agents"), reverse("admin:tenants_agent_changelist"))]

    def context(self) -> dict[str, Any]:
        changes, models = changes_to(self.agent), model_changes(self.agent)[:MOST_MODEL_CHANGES]
        moments = [*changes.values_list("created_at", "id"), *((each.when, each.run_id) for each in models)]
        sheet = paged(self.request, [key for _when, key in sorted(moments, reverse=True)])
        shown = events(changes.filter(id__in=sheet.rows))
        undoing = Undoing(shown)
        steps: dict[UUID, Any] = {each.run_id: {"model": each} for each in models}
        steps |= {event.entry.id: {"event": event, "undo": undoing.of(event)} for event in shown}
        return {"agent": self.agent, "sheet": sheet, "steps": [steps[key] for key in sheet.rows]}


class RollBack(Action):
    roles = REVIEWERS

    def load(self, agent_id: UUID) -> None:
        self.agent = Agent.objects.get(id=agent_id)

    def perform(self) -> HttpResponseBase:
        number = self.request.POST.get("change", "")[:18]
        with change(self.actor, REVIEWERS):
            found = events(changes_to(self.agent).filter(number=int(number) if number.isdecimal() else 0))
            undo = Undoing(found).of(found[0]) if found else None
            if not isinstance(undo, Undo) or str(undo.seen) != self.request.POST.get("seen"):
                raise Conflict(_("Something has changed since you saw this. Look again."))
            undo.perform(self.actor)
        return self.done(_("Done: %s.") % undo.label, reverse("admin:timeline", args=[self.agent.id]))

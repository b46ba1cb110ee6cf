"""The review queue's page, and deciding several of its items at once."""

from typing import Any

from django import forms
from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.errors import Invalid, Refusal
from memwarden.console.shell.areas import Queue, Waiting
from memwarden.console.shell.forms import Form, Narrowing, agent_field
from memwarden.console.shell.pages import FormPage
from memwarden.console.shell.paging import paged
from memwarden.console.shell.queue import Ticket, described, queues, tickets


class QueueFilter(Narrowing):
    kind = forms.ChoiceField(
        label=gettext_lazy("Kind"),
        required=False,
        choices=lambda: [("", _("All kinds")), *((queue.slug, queue.label) for queue in queues())],
    )
    agent = agent_field(required=False)


class BulkDecision(Form):
    reason = forms.CharField(label=gettext_lazy("Reason"), required=False, max_length=1000)


def _bulk_name(ticket: Ticket, item: Waiting) -> str:
    """Empty for what must be decided on its own page."""
    is_offered = ticket.queue.decide and item.token and ticket.risk != "high"
    return f"{ticket.queue.slug}:{item.token}" if is_offered else ""


class QueuePage(FormPage):
    template_name = "console/queue/queue.html"
    title = gettext_lazy("Review queue")
    form_class = BulkDecision

    def context(self) -> dict[str, Any]:
        narrowing = QueueFilter(self.request.GET)
        line = tickets(narrowing.chosen("agent"), narrowing.chosen("kind"))
        sheet = paged(self.request, line)
        return {
            "narrowing": narrowing,
            "total": len(line),
            "sheet": sheet,
            "rows": [(ticket, item, _bulk_name(ticket, item)) for ticket, item in described(sheet.rows)],
            "chosen": self.request.POST.getlist("items"),
        }

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        chosen = dict.fromkeys(filter(None, self.request.POST.getlist("items")))
        if not chosen or self.pressed not in ("approve", "reject"):
            raise Invalid(_("Tick the items to decide, then approve or reject them."))
        # Only what the queue would offer now: a high-risk or since-edited item has no such name.
        ids = {name.partition(":")[2].partition("/")[0] for name in chosen}
        ticked = described([ticket for ticket in tickets() if str(ticket.id) in ids])
        outcomes = [
            (ticket, item, self._decide(ticket.queue, item, data["reason"]))
            for ticket, item in ticked
            if _bulk_name(ticket, item) in chosen
        ]
        return self.render(outcomes=outcomes, left_out=len(chosen) - len(outcomes))

    def _decide(self, queue: Queue, item: Waiting, reason: str) -> str:
        """Why it was refused, if it was."""
        assert queue.decide
        try:
            queue.decide(self.actor, item.token, self.pressed == "approve", reason)
        except Refusal as refusal:
            return refusal.detail
        return ""

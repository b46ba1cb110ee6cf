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
from memwarden.console.shell.queue import MOST_OF_A_KIND, queues, waiting_for


class QueueFilter(Narrowing):
    kind = forms.ChoiceField(
        label=gettext_lazy("Kind"),
        required=False,
        choices=lambda: [("", _("All kinds")), *((queue.slug, queue.label) for queue in queues())],
    )
    agent = agent_field(required=False)


class BulkDecision(Form):
    reason = forms.CharField(label=gettext_lazy("Reason"), required=False, max_length=1000)


def _bulk_name(queue: Queue, item: Waiting) -> str:
    """Empty for what must be decided on its own page."""
    return f"{queue.slug}:{item.token}" if queue.decide and item.token and item.risk != "high" else ""


class QueuePage(FormPage):
    template_name = "console/queue/queue.html"
    title = gettext_lazy("Review queue")
    form_class = BulkDecision

    def context(self) -> dict[str, Any]:
        narrowing = QueueFilter(self.request.GET)
        kind, agent = narrowing.chosen("kind"), narrowing.chosen("agent")
        waiting = waiting_for(self.actor)
        kinds = [queue.slug for queue, _item in waiting]
        return {
            "narrowing": narrowing,
            "rows": [
                (queue, item, _bulk_name(queue, item))
                for queue, item in waiting
                if kind in ("", queue.slug) and agent in (None, item.agent)
            ],
            "has_more": any(kinds.count(slug) >= MOST_OF_A_KIND for slug in set(kinds)),
            "chosen": self.request.POST.getlist("items"),
        }

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        chosen = dict.fromkeys(filter(None, self.request.POST.getlist("items")))
        if not chosen or self.pressed not in ("approve", "reject"):
            raise Invalid(_("Tick the items to decide, then approve or reject them."))
        # Only what the queue would offer now: a high-risk or since-edited item has no such name.
        offered = {_bulk_name(queue, item): (queue, item) for queue, item in waiting_for(self.actor)}
        outcomes = [self._decide(*offered[name], data["reason"]) for name in chosen if name in offered]
        return self.render(outcomes=outcomes, left_out=len(chosen) - len(outcomes))

    def _decide(self, queue: Queue, item: Waiting, reason: str) -> tuple[Waiting, str]:
        assert queue.decide
        try:
            queue.decide(self.actor, item.token, self.pressed == "approve", reason)
        except Refusal as refusal:
            return item, refusal.detail
        return item, ""

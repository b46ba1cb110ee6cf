"""Why did it change? Compares a run with the last one before a change, or with any other."""

from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

import orjson
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from governance.runs.models import Outcome, Run
from memwarden.console.records.changes import changes_to, model_changes
from memwarden.console.records.events import events
from memwarden.console.runs.finding import RunFilter, unerased_runs
from memwarden.console.runs.snapshot import RUNS
from memwarden.console.shell.markup import in_words
from memwarden.console.shell.pages import Page
from memwarden.serving.diff import Difference, diff_runs
from memwarden.serving.rebuild import find_run

FEW = 10


def last_run_before(run: Run, when: datetime) -> Run | None:
    """The same subject's if there is one, because fewer other things differ then."""
    earlier = unerased_runs().filter(created_at__lt=when).order_by("-created_at")
    return earlier.filter(space=run.space_id).first() or earlier.filter(agent=run.agent_id).first()


def _in_words(difference: Difference) -> Difference:
    if difference.cause != "params":
        return difference
    before, after = (in_words(orjson.loads(side or "null")) for side in (difference.before, difference.after))
    return replace(difference, before=before, after=after)


class Comparison(Page):
    template_name = "console/runs/comparison.html"
    title = _("Why did it change?")

    def load(self, run_id: UUID, other_id: UUID | None = None) -> None:
        self.run = find_run(self.actor, run_id)
        self.other = find_run(self.actor, other_id) if other_id else None
        self.crumbs = [
            (_("Runs"), RUNS),
            (_("Run") if self.run.space.erased_at else self.run.query, reverse("admin:run", args=[run_id])),
        ]

    def context(self) -> dict[str, Any]:
        run = self.run
        changes = changes_to(run.agent).filter(created_at__lte=run.created_at)
        other = self.other or self._before_the_last_change(
            changes.values_list("created_at", flat=True).first()
        )
        narrowing = RunFilter({"agent": run.agent.slug} | self.request.GET.dict())
        others = narrowing.runs().exclude(id=run.id).select_related("outcome").defer("manifest")
        choices, searched = narrowing.found(others)
        context = {"narrowing": narrowing, "choices": choices[:FEW], "searched": searched}
        if not other:
            return context | {"run": run}
        before, after = sorted([other, run], key=lambda each: each.created_at)
        between = changes_to(run.agent).filter(created_at__range=(before.created_at, after.created_at))
        outputs = dict(Outcome.objects.filter(run__in=[before, after]).values_list("run", "output"))
        return context | {
            "run": run,
            "differences": list(map(_in_words, diff_runs(before, after))),
            "sides": [
                (_("Before"), before, outputs.get(before.id)),
                (_("After"), after, outputs.get(after.id)),
            ],
            "events": events(between[: 2 * FEW]),
        }

    def _before_the_last_change(self, configured_at: datetime | None) -> Run | None:
        run = self.run
        moments = [change.when for change in model_changes(run.agent) if change.when <= run.created_at]
        last = max(filter(None, [configured_at, *moments]), default=run.created_at)
        return last_run_before(run, last) or last_run_before(run, run.created_at)

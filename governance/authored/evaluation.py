"""What a version would change, judged on the outputs already reported. Nothing is served or stored."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from foundation.text.tokens import count_tokens
from governance.authored.models import AuthoredVersion
from governance.rollouts.owners import OWNERS
from governance.runs.models import Outcome

MOST_OUTPUTS = 500


@dataclass(frozen=True, slots=True)
class Evaluation:
    outputs: int
    flagged: int
    flagged_by_live: int
    newly_flagged: list[UUID]
    """Runs whose output violates this version and not the live one, newest first."""
    no_longer_flagged: list[UUID]
    tokens: int
    live_tokens: int


def reach(version: AuthoredVersion) -> Q:
    return Q(agent__any=list(version.head.agents().values_list("id", flat=True)))


def evaluate(version: AuthoredVersion) -> Evaluation:
    head = version.head
    yardstick, live = OWNERS[head._meta.label_lower].yardstick, head.live_version()
    reported = Outcome.objects.filter(run__agent__in=head.agents()).exclude(output="")
    outputs = list(reported.order_by("-run__created_at").values_list("run", "output")[:MOST_OUTPUTS])

    def flagged_by(judged: AuthoredVersion) -> set[UUID]:
        violates = yardstick(judged)
        return {run_id for run_id, output in outputs if violates(output)}

    ours, theirs = flagged_by(version), flagged_by(live) if live else set()
    return Evaluation(
        outputs=len(outputs),
        flagged=len(ours),
        flagged_by_live=len(theirs),
        newly_flagged=sorted(ours - theirs, reverse=True),
        no_longer_flagged=sorted(theirs - ours, reverse=True),
        tokens=count_tokens(version.text),
        live_tokens=count_tokens(live.text) if live else 0,
    )

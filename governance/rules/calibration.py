"""Whether the thresholds agree with reviewers, and what other thresholds would do today."""

from dataclasses import dataclass

from foundation.audit.models import AuditEntry
from foundation.tenants.models import Agent
from governance.policies.sections.rules import RuleThresholds
from governance.rules.models import Rule, Status, readable_rules
from governance.rules.scoring import Standing
from governance.rules.voting import count_votes, standing_of, thresholds_of

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.66, 0.7, 0.8, 0.9)
_MOST_DECISIONS, _MOST_CANDIDATES = 10_000, 500


@dataclass(frozen=True)
class Agreement:
    """Taking "scores this or more" as a forecast that a reviewer approves."""

    threshold: float
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @property
    def decisions(self) -> int:
        return self.true_positives + self.false_positives + self.false_negatives + self.true_negatives


@dataclass(frozen=True)
class WhatIf:
    rule: Rule
    then: Standing

    @property
    def changes(self) -> bool:
        return self.then.ready != self.rule.ready


def agreement(agent: Agent | None = None, *, also_at: float | None = None) -> list[Agreement]:
    """Each rule's latest approval or rejection by a person, at the score it had then. Merges are neither."""
    entries = AuditEntry.objects.filter(action__in=["rule.approved", "rule.rejected"], user__isnull=False)
    entries = entries.filter(agent=agent) if agent else entries
    rows = entries.exclude(details__has_key="successor").order_by("-number")[:_MOST_DECISIONS]
    decided = {
        rule_id: (details["score"], action == "rule.approved")
        for rule_id, action, details in reversed(list(rows.values_list("target_id", "action", "details")))
    }
    table = []
    for threshold in sorted({*THRESHOLDS, *([] if also_at is None else [also_at])}):
        cells = [(score >= threshold, approved) for score, approved in decided.values()]
        counts = [cells.count((passes, approved)) for passes in (True, False) for approved in (True, False)]
        table.append(Agreement(threshold, *counts))
    return table


def what_if(agent: Agent, thresholds: RuleThresholds) -> list[WhatIf]:
    """The agent's best-scoring candidates under other thresholds. It stores nothing."""
    candidates = readable_rules().filter(agent=agent, status=Status.CANDIDATE).exclude(current__text="")
    found = []
    for rule in candidates.order_by("-score", "id")[:_MOST_CANDIDATES]:
        same_votes = thresholds.evidence_days == thresholds_of(rule).evidence_days
        tally = rule.tally if same_votes else count_votes(rule, thresholds)
        found.append(WhatIf(rule, standing_of(rule, thresholds, tally)))
    return found

"""What a rule's check would have made of past feedback, and of outputs while it ran in shadow."""

from dataclasses import dataclass, field

from governance.feedback.models import Feedback, Verdict
from governance.rules.evidence import past_feedback
from governance.rules.features import Features
from governance.rules.models import Rule
from governance.rules.voting import thresholds_of
from governance.runs.models import Outcome

MOST_DRAFTS, MOST_EXAMPLES = 500, 10


@dataclass
class Replay:
    """`fixed` is the part of `edited` in which the person removed the very violation."""

    drafts: int = 0
    flagged: int = 0
    edited: int = 0
    fixed: int = 0
    rejected: int = 0
    approved: int = 0
    examples: list[Feedback] = field(default_factory=list)


@dataclass(frozen=True)
class Shadowing:
    outputs: int
    broken: int


def replay(rule: Rule) -> Replay | None:
    """Over the latest drafts in the rule's scope. None for a rule with no machine check."""
    check = rule.current.parsed_check
    if check is None:
        return None
    found, seen = Replay(), set()
    for item in past_feedback(rule.current.reach, thresholds_of(rule))[:MOST_DRAFTS]:
        if not item.draft_key or (item.person_key, item.draft_key) in seen:
            continue
        seen.add((item.person_key, item.draft_key))
        found.drafts += 1
        if not check.is_broken_by(Features(item.draft)):
            continue
        found.flagged += 1
        found.approved += item.verdict == Verdict.APPROVED
        found.rejected += item.verdict == Verdict.REJECTED
        if item.verdict == Verdict.EDITED:
            found.edited += 1
            found.fixed += bool(item.final) and not check.is_broken_by(Features(item.final))
        if len(found.examples) < MOST_EXAMPLES:
            found.examples.append(item)
    return found


def shadowing(rule: Rule) -> Shadowing | None:
    """Over the latest outputs of runs that had the rule in shadow. None for a rule with no machine check."""
    version = rule.current
    if version.parsed_check is None:
        return None
    shadowed = Outcome.objects.filter(
        version.reach.rows("run__"),
        run__created_at__gte=version.created_at,
        run__shadow_rule_version_ids__contains=[version.id],
    )
    outputs = shadowed.exclude(output="").order_by("-run__created_at").values_list("output", flat=True)
    broken = [version.parsed_check.is_broken_by(Features(output)) for output in outputs[:MOST_DRAFTS]]
    return Shadowing(len(broken), sum(broken))

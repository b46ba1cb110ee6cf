"""Recording what feedback says of a rule. Whatever writes here runs inside a change."""

from collections.abc import Iterable, Sequence
from itertools import islice

from django.db.models import QuerySet

from governance.feedback.models import ActorRole, Feedback
from governance.policies.sections.rules import RuleThresholds
from governance.rules.checks import Check
from governance.rules.features import Features
from governance.rules.models import Basis, Evidence, Rule
from governance.rules.reach import Reach, targets_of
from governance.rules.voting import electorate, thresholds_of

_BATCH = 500
# A new check is tried on this much of the latest feedback, while the tenant's changes wait.
MOST_PAST_FEEDBACK = 5000


def vote_by_check(check: Check, draft: Features, accepted: Features) -> bool | None:
    """For, if an edit removed the violation; against, if accepted text has it."""
    if not accepted.text:
        return None
    if check.is_broken_by(accepted):
        return False
    return True if draft.text and check.is_broken_by(draft) else None


def hold_check_votes(rules: Sequence[Rule], feedback: Iterable[Feedback]) -> None:
    """Records the votes whatever their scene, so that a change of scene finds them."""
    checked = [(rule, rule.current.parsed_check) for rule in rules if rule.current.parsed_check]
    remaining = iter(feedback)
    while checked and (batch := list(islice(remaining, _BATCH))):
        found = []
        for item in batch:
            draft, accepted = Features(item.draft), Features(item.accepted)
            targets = {item.space_id}
            if item.actor_role == ActorRole.REVIEWER:
                targets |= set(targets_of(item.agent).values())
            for rule, check in checked:
                if rule.current.target_id not in targets:
                    continue
                if (vote := vote_by_check(check, draft, accepted)) is not None:
                    found.append(evidence_from(item, rule, Basis.CHECK, supports=vote))
        Evidence.objects.bulk_create(found, ignore_conflicts=True)


def evidence_from(feedback: Feedback, rule: Rule, basis: str, *, supports: bool = True) -> Evidence:
    return Evidence(space_id=feedback.space_id, rule=rule, feedback=feedback, basis=basis, supports=supports)


def past_feedback(reach: Reach, thresholds: RuleThresholds) -> QuerySet[Feedback]:
    with_say = Feedback.objects.filter(electorate(reach, thresholds)).select_related("agent")
    return with_say.order_by("-created_at", "-id")[:MOST_PAST_FEEDBACK]


def vote_afresh(rule: Rule) -> None:
    """Puts the rule's check to past feedback."""
    Evidence.including_erased.filter(rule=rule, basis=Basis.CHECK).delete()
    reach = rule.current.reach
    past = past_feedback(Reach(reach.level, reach.target_id), thresholds_of(rule))
    hold_check_votes([rule], past.iterator() if rule.current.parsed_check else ())


def share_evidence(source: Rule, target: Rule) -> None:
    """The target's own check, if it has one, has voted already."""
    shared = Evidence.objects.filter(rule=source)
    if target.current.parsed_check:
        shared = shared.exclude(basis=Basis.CHECK)
    rows = shared.values("space_id", "feedback_id", "basis", "supports").iterator()
    while batch := [Evidence(rule=target, **row) for row in islice(rows, _BATCH)]:
        Evidence.objects.bulk_create(batch, ignore_conflicts=True)

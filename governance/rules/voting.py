"""How feedback votes on a rule, and which votes count. Whatever writes here runs inside a change."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import islice

from django.db.models import Count, Max, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from governance.feedback.models import ActorRole, Feedback
from governance.policies.sections.rules import RuleThresholds
from governance.policies.serving import policy_in_force
from governance.rules.checks import Check
from governance.rules.features import Features
from governance.rules.models import Basis, Evidence, Rule, Status
from governance.rules.reach import Level, Reach, targets_of
from governance.rules.scoring import Standing, Tally, standing

_BATCH = 500
# A new check is tried on this much of the latest feedback, while the tenant's changes wait.
MOST_PAST_FEEDBACK = 5000

# Sent with `rule`, inside the transaction.
rule_became_ready = Signal()


def thresholds_of(rule: Rule) -> RuleThresholds:
    return policy_in_force(rule.agent).document.rules


def oldest_counted(thresholds: RuleThresholds) -> datetime:
    return timezone.now() - timedelta(days=thresholds.evidence_days)


def electorate(reach: Reach, thresholds: RuleThresholds, through: str = "") -> Q:
    """Filters feedback down to what has a say. An end user has none beyond their own space."""
    has_say = reach.rows(through) & Q(**{f"{through}created_at__gte": oldest_counted(thresholds)})
    if reach.level == Level.SUBJECT:
        return has_say
    return has_say & Q(**{f"{through}actor_role": ActorRole.REVIEWER})


def vote_by_check(check: Check, draft: Features, accepted: Features) -> bool | None:
    """For, if an edit removed the violation; against, if accepted text has it."""
    if not accepted.text:
        return None
    if check.is_broken_by(accepted):
        return False
    return True if draft.text and check.is_broken_by(draft) else None


def hold_check_votes(rules: Sequence[Rule], feedback: Iterable[Feedback]) -> set[Rule]:
    """Records the votes whatever their scene, so that a change of scene finds them. Gives who got any."""
    checked = [(rule, rule.current.parsed_check) for rule in rules if rule.current.parsed_check]
    voted, remaining = set(), iter(feedback)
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
                    voted.add(rule)
        Evidence.objects.bulk_create(found, ignore_conflicts=True)
    return voted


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


def votes_on(rule: Rule, thresholds: RuleThresholds | None = None) -> QuerySet[Evidence]:
    """One per person and draft: their latest, and within one piece of feedback what they said in words."""
    said = Evidence.objects.filter(
        electorate(rule.current.reach, thresholds or thresholds_of(rule), "feedback__"), rule=rule
    )
    if rule.new_since:
        said = said.exclude(supports=False, feedback__created_at__lt=rule.new_since)
    voter = ["feedback__person_key", "feedback__draft_key"]
    latest = said.order_by(*voter, "-feedback__created_at", "-feedback__id", "-supports", "-basis")
    return Evidence.objects.filter(id__in=latest.distinct(*voter).values("id"))


def count_votes(rule: Rule, thresholds: RuleThresholds) -> tuple[Tally, datetime | None]:
    """The tally, and when it last got support."""
    supporting = Q(supports=True)
    counts = votes_on(rule, thresholds).aggregate(
        support=Count("id", filter=supporting),
        oppose=Count("id", filter=~supporting),
        drafts=Count("feedback__draft_key", distinct=True, filter=supporting & ~Q(feedback__draft_key="")),
        people=Count("feedback__person_key", distinct=True, filter=supporting),
        latest=Max("feedback__created_at", filter=supporting),
    )
    latest = counts.pop("latest")
    return Tally(**counts), latest


def standing_of(rule: Rule, thresholds: RuleThresholds | None = None, tally: Tally | None = None) -> Standing:
    single = rule.current.level == Level.SUBJECT
    return standing(tally or rule.tally, thresholds or thresholds_of(rule), single_subject=single)


def rescore(rule: Rule) -> None:
    """Written without `save()`: a score that moves is no entry in the rule's history."""
    thresholds = thresholds_of(rule)
    tally, supported_at = count_votes(rule, thresholds)
    stands = standing_of(rule, thresholds, tally)
    fields = {
        "support": tally.support,
        "oppose": tally.oppose,
        "drafts": tally.drafts,
        "people": tally.people,
        "score": stands.score,
        "ready": stands.ready and bool(rule.current.text),
        "supported_at": supported_at,
        "scored_at": timezone.now(),
    }
    if fields["ready"] and not rule.ready and rule.status == Status.CANDIDATE:
        rule_became_ready.send(Rule, rule=rule)
    Rule.objects.filter(id=rule.id).update(**fields)
    for name, value in fields.items():
        setattr(rule, name, value)

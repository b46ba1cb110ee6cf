"""Which evidence counts as a vote, and the tally. Whatever writes here runs inside a change."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from foundation.compiled import run_prepared
from governance.feedback.models import ActorRole
from governance.policies.sections.rules import RuleThresholds
from governance.policies.serving import policy_in_force
from governance.rules.models import Evidence, Rule, Status
from governance.rules.reach import Level, Reach
from governance.rules.scoring import Standing, Tally, standing

# Once there is new evidence for one in this many votes, counting them all is the cheaper way.
_VOTES_WORTH_A_RECOUNT = 20
_NO_FILTER = Q()

# Sent with `rule`, inside the transaction.
rule_became_ready = Signal()


def thresholds_of(rule: Rule) -> RuleThresholds:
    return policy_in_force(rule.agent).document.rules


def electorate(reach: Reach, thresholds: RuleThresholds, through: str = "") -> Q:
    """Filters feedback down to what has a say. An end user has none beyond their own space."""
    oldest = timezone.now() - timedelta(days=thresholds.evidence_days)
    has_say = reach.rows(through) & Q(**{f"{through}created_at__gte": oldest})
    if reach.level == Level.SUBJECT:
        return has_say
    return has_say & Q(**{f"{through}actor_role": ActorRole.REVIEWER})


def votes_on(rule: Rule) -> QuerySet[Evidence]:
    """The evidence that its stored tally counts."""
    return Evidence.objects.filter(rule=rule, is_vote=True)


def standing_of(rule: Rule, thresholds: RuleThresholds | None = None, tally: Tally | None = None) -> Standing:
    single = rule.current.level == Level.SUBJECT
    return standing(tally or rule.tally, thresholds or thresholds_of(rule), single_subject=single)


def count_votes(rule: Rule, thresholds: RuleThresholds) -> Tally:
    """Under any thresholds. It stores nothing."""
    count = _Count()
    for ballot, is_vote in _ballots(rule, thresholds):
        if is_vote:
            count.add(ballot)
    return count.tally


def rescore(rule: Rule) -> None:
    """Counts all its evidence. Needed when some has aged, or when who has a say has changed."""
    _recount_all(rule, _NO_FILTER)


def add_new_votes(rule: Rule) -> None:
    """Counts again only the drafts that have new evidence, and moves the tally by the difference."""
    _recount(rule, Q(is_vote=None))


def remove_evidence(leaving: Q) -> None:
    """Deletes this evidence. Where it was a vote, the person's earlier one on that draft takes its place."""
    voted_on = Evidence.objects.filter(leaving).exclude(is_vote=False).values("rule")
    for rule in Rule.objects.filter(id__in=voted_on):
        _recount(rule, leaving, without=leaving)
    Evidence.including_erased.filter(leaving).delete()


class _Ballot(NamedTuple):
    id: UUID
    draft: str
    person: str
    given_at: datetime
    supports: bool
    has_say: bool
    was_vote: bool | None


@dataclass
class _Count:
    """Takes votes in the order of their drafts."""

    support: int = 0
    oppose: int = 0
    drafts: int = 0
    people: set[str] = field(default_factory=set)
    supported_at: datetime | None = None
    _last_draft: str = ""

    def add(self, vote: _Ballot) -> None:
        if not vote.supports:
            self.oppose += 1
            return
        self.support += 1
        self.drafts += vote.draft != self._last_draft
        self._last_draft = vote.draft
        self.people.add(vote.person)
        self.supported_at = max(vote.given_at, self.supported_at or vote.given_at)

    @property
    def tally(self) -> Tally:
        return Tally(self.support, self.oppose, self.drafts, len(self.people))


def _ballots(
    rule: Rule, thresholds: RuleThresholds, among: Q = _NO_FILTER, without: Q = _NO_FILTER
) -> Iterator[tuple[_Ballot, bool]]:
    """With whether each is a vote: a person's latest on a draft, and of that what they said in words."""
    has_say = electorate(rule.current.reach, thresholds, "feedback__") & ~without
    if rule.new_since:
        has_say &= Q(supports=True) | Q(feedback__created_at__gte=rule.new_since)
    voter = ("feedback__draft_key", "feedback__person_key")
    rows = (
        Evidence.objects.filter(among, rule=rule)
        .annotate(has_say=ExpressionWrapper(has_say, BooleanField()))
        .order_by(*voter, "-feedback__created_at", "-feedback_id", "-supports", "-basis")
        .values_list("id", *voter, "feedback__created_at", "supports", "has_say", "is_vote")
    )
    last_voter = None
    for ballot in map(_Ballot._make, rows.iterator()):
        is_vote = ballot.has_say and (ballot.draft, ballot.person) != last_voter
        if is_vote:
            last_voter = ballot.draft, ballot.person
        yield ballot, is_vote


def _elect(ballots: Iterable[tuple[_Ballot, bool]]) -> tuple[_Count, _Count]:
    """Marks which of this evidence is a vote. Gives its count before, and now."""
    before, now = _Count(), _Count()
    changed: dict[bool, list[UUID]] = {True: [], False: []}
    for ballot, is_vote in ballots:
        if ballot.was_vote:
            before.add(ballot)
        if is_vote:
            now.add(ballot)
        if is_vote is not ballot.was_vote:
            changed[is_vote].append(ballot.id)
    for is_vote, ids in changed.items():
        if ids:
            run_prepared("UPDATE rules_evidence SET is_vote = %s WHERE id = ANY(%s::uuid[])", [is_vote, ids])
    return before, now


def _recount(rule: Rule, changed: Q, without: Q = _NO_FILTER) -> None:
    most = (rule.support + rule.oppose) // _VOTES_WORTH_A_RECOUNT
    evidence = Evidence.objects.filter(changed, rule=rule)
    voters = list(evidence.values_list("feedback__draft_key", "feedback__person_key")[: most + 1])
    if rule.scored_at is None or len(voters) > most:
        _recount_all(rule, without)
    elif voters:
        touched = Q(feedback__draft_key__in={draft for draft, _ in voters if draft})
        if without_draft := {person for draft, person in voters if not draft}:
            touched |= Q(feedback__draft_key="", feedback__person_key__in=without_draft)
        _recount_part(rule, touched, without)


def _recount_all(rule: Rule, without: Q) -> None:
    thresholds = thresholds_of(rule)
    _, count = _elect(_ballots(rule, thresholds, without=without))
    _store(rule, thresholds, count.tally, supported_at=count.supported_at, scored_at=timezone.now())


def _recount_part(rule: Rule, touched: Q, without: Q) -> None:
    thresholds = thresholds_of(rule)
    before, now = _elect(_ballots(rule, thresholds, touched, without))
    other_support = votes_on(rule).filter(supports=True).exclude(touched)

    def only_here(people: set[str]) -> int:
        return sum(not other_support.filter(feedback__person_key=person).exists() for person in people)

    tally = Tally(
        rule.support + now.support - before.support,
        rule.oppose + now.oppose - before.oppose,
        rule.drafts + now.drafts - before.drafts,
        rule.people + only_here(now.people - before.people) - only_here(before.people - now.people),
    )
    supported_at = max(filter(None, [rule.supported_at, now.supported_at]), default=None)
    _store(rule, thresholds, tally, supported_at=supported_at)


def _store(rule: Rule, thresholds: RuleThresholds, tally: Tally, **times: datetime | None) -> None:
    """Written without `save()`: a score that moves is no entry in the rule's history."""
    stands = standing_of(rule, thresholds, tally)
    ready = stands.ready and bool(rule.current.text)
    if ready and not rule.ready and rule.status == Status.CANDIDATE:
        rule_became_ready.send(Rule, rule=rule)
    fields = asdict(tally) | times | {"score": stands.score, "ready": ready}
    Rule.objects.filter(id=rule.id).update(**fields)
    for name, value in fields.items():
        setattr(rule, name, value)

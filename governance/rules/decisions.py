"""What people decide about a rule. Each decision names the revision that they saw."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django_fsm import can_proceed

from foundation.access.actors import ADMINS, REVIEWERS, WRITERS, Actor, Role
from foundation.audit.log import audit, change
from foundation.errors import Conflict, Forbidden, Invalid, NotFound
from foundation.spaces.models import Space
from foundation.tenants.models import Agent
from foundation.text.redaction import redact
from governance.reviews.decisions import bar_to_approval, decide
from governance.reviews.models import Decision, Risk
from governance.rollouts.phases import change_rollout, open_rollout, start_rollout
from governance.rules.models import CLOSED, LIVE, Attention, Evidence, Rule, Status, readable_rules
from governance.rules.neighbours import clashes_of, conflicts_of
from governance.rules.revisions import stop_rollout
from governance.rules.voting import rescore

# Support must more than double, and grow by this much, to bring back what people turned down.
_LEAST_GROWTH = 5


@contextmanager
def deciding(actor: Actor, rule: Rule, revision: int) -> Iterator[None]:
    """A change in which `rule` is freshly read, and is still at the revision that the person saw."""
    with change(actor, REVIEWERS):
        reread(rule)
        rule.expect(revision, field="revision")
        rule.is_learning = False
        yield


def reread(rule: Rule) -> None:
    try:
        rule.refresh_from_db(from_queryset=readable_rules())
    except Rule.DoesNotExist:
        raise NotFound(_("This rule is gone.")) from None


def audit_rule(actor: Actor, verb: str, rule: Rule, **details: Any) -> None:
    audit(actor, f"rule.{verb}", rule, agent=rule.agent, revision=rule.latest, **details)


def approve_rule(
    actor: Actor,
    rule: Rule,
    revision: int,
    *,
    reason: str = "",
    percent: int = 0,
    agents: Sequence[Agent] | None = None,
) -> None:
    """Starts it in shadow; with a percentage, activates it in the same step."""
    with deciding(actor, rule, revision):
        _require_step(rule, rule.approve)
        rescore(rule)
        _require_rank(actor, rule)
        if not rule.current.text:
            raise Conflict(_("Its wording was erased. Word it again first."))
        if rule.expires_at and rule.expires_at <= timezone.now():
            raise Conflict(_("It has expired. Change its expiry first."))
        if not rule.ready and not (actor.role == Role.ADMIN and reason.strip()):
            raise Conflict(
                _("It is not ready. Only an admin may approve it now, with a reason."), field="reason"
            )
        _record(actor, rule, Decision.APPROVED, reason)
        rule.approve()
        rule.accepted_clashes = clashes_of(rule)
        _conclude(actor, rule, "approved")
        start_rollout(actor, rule.current, baseline=rule.replaces and rule.replaces.current)
        if percent:
            activate_rule(actor, rule, revision, percent=percent, agents=agents)


def why_not_approve(actor: Actor, rule: Rule) -> str | None:
    """For showing before the attempt."""
    if not rule.ready and actor.role == Role.REVIEWER:
        return _("It is not ready. Only an admin may approve it now, with a reason.")
    return bar_to_approval(actor, author_id=rule.current.author_id, risk=_risk_of_approving(rule))


def activate_rule(
    actor: Actor, rule: Rule, revision: int, *, percent: int, agents: Sequence[Agent] | None = None
) -> None:
    """Also changes an active rule's share. `agents` left out stay as they are; none means all."""
    with deciding(actor, rule, revision):
        if rule.status != Status.ACTIVE:
            _require_step(rule, rule.activate)
        _require_rank(actor, rule)
        if not 1 <= percent <= 100:
            raise Invalid(_("Give a percentage from 1 to 100."), field="percent")
        if rule.expires_at and rule.expires_at <= timezone.now():
            raise Conflict(_("It has expired. Change its expiry first."))
        if set(agents or ()) - set(rule.current.reach.agents):
            raise Invalid(_("It does not apply to one of these agents."), field="agents")
        _require_no_rival(rule)
        rollout = open_rollout(rule)
        assert rollout, "Approval starts a rollout, which lasts while the rule is live."
        chosen = list(Agent.objects.filter(id__in=rollout.agent_ids)) if agents is None else agents
        if percent == rollout.percent and {agent.id for agent in chosen} == set(rollout.agent_ids):
            raise Conflict(_("It is already active at this percentage."), field="percent")
        change_rollout(actor, rollout, percent=percent, agents=chosen)
        if rule.status != Status.ACTIVE:
            rule.activate()
            rule.save()
            audit_rule(actor, "activated", rule, percent=percent)
        if percent == 100 and rule.replaces and rule.replaces.status in LIVE:
            everyone = not chosen or set(chosen) == set(rule.current.reach.agents)
            if everyone:
                close(actor, rule.replaces, _("Its replacement is fully active."), successor=rule)


def reject_rule(actor: Actor, rule: Rule, revision: int, *, reason: str) -> None:
    with deciding(actor, rule, revision):
        _require_step(rule, rule.reject)
        close(actor, rule, reason)


def retire_rule(actor: Actor, rule: Rule, revision: int, *, reason: str) -> None:
    with deciding(actor, rule, revision):
        _require_step(rule, rule.retire)
        close(actor, rule, reason)


def reopen_rule(actor: Actor, rule: Rule, revision: int, *, reason: str = "") -> None:
    with deciding(actor, rule, revision):
        _require_step(rule, rule.reopen)
        bring_back(actor, rule, reason)


def keep_rule(actor: Actor, rule: Rule, revision: int) -> None:
    """Answers a stale rule's return: it stays as it is for another term."""
    with deciding(actor, rule, revision):
        if rule.attention != Attention.STALE:
            raise Conflict(_("This rule is not waiting to be confirmed."))
        _require_rank(actor, rule)
        _conclude(actor, rule, "kept")


def reset_rules(actor: Actor, space: Space) -> int:
    """A user's reset: closes every rule about them alone, and forgets the votes behind it."""
    with change(actor, WRITERS):
        if actor.agent and actor.agent.id != space.agent_id:
            raise NotFound(_("There is no such subject."), field="subject")
        rules = list(readable_rules().filter(current__target_id=space.id).exclude(status__in=CLOSED))
        for rule in rules:
            Evidence.objects.filter(rule=rule).delete()
            close(actor, rule, _("The subject asked for a reset."))
            rule.returns_at = 1
            rule.save(update_fields=["returns_at"])
    return len(rules)


def close(actor: Actor, rule: Rule, reason: str, *, successor: Rule | None = None) -> None:
    """Rejects a candidate or retires a live rule. Call inside a change."""
    decision = Decision.RETIRED if rule.status in LIVE else Decision.REJECTED
    rescore(rule)
    _record(actor, rule, decision, reason)
    rule.retire() if decision == Decision.RETIRED else rule.reject()
    rule.successor = successor
    rule.returns_at = None if successor else max(2 * rule.support + 1, rule.support + _LEAST_GROWTH)
    _conclude(actor, rule, decision.value)
    stop_rollout(actor, rule)


def bring_back(actor: Actor, rule: Rule, reason: str, attention: str = "") -> None:
    """Reopens a closed rule. Call inside a change."""
    rescore(rule)
    _record(actor, rule, Decision.REOPENED, reason)
    rule.reopen()
    rule.unlink("replaces")  # It stands beside them now, and may conflict.
    _conclude(actor, rule, "reopened", attention=attention)


def _require_step(rule: Rule, step: Callable[[], None]) -> None:
    if not can_proceed(step):
        raise Conflict(_("This step is not open to a rule that is %(status)s.") % {"status": rule.status})


def _require_rank(actor: Actor, rule: Rule) -> None:
    if rule.current.risk == Risk.HIGH and actor.role not in ADMINS:
        raise Forbidden(_("This rule is high-risk, so it needs an admin."))


def _require_no_rival(rule: Rule) -> None:
    for other in conflicts_of(rule):
        if other.status == Status.ACTIVE:
            raise Conflict(
                _("It contradicts the active rule %(id)s. Retire that one first.") % {"id": other.id}
            )


def _risk_of_approving(rule: Rule) -> str:
    """Approval below the threshold is for admins, so only another admin could do it in the author's place."""
    return rule.current.risk if rule.ready else Risk.HIGH


def _record(actor: Actor, rule: Rule, decision: Decision, reason: str) -> None:
    version = rule.current
    risk = _risk_of_approving(rule) if decision == Decision.APPROVED else version.risk
    decide(actor, version, decision, risk=risk, reason=redact(reason), space_id=version.space_id)


def _conclude(actor: Actor, rule: Rule, verb: str, *, attention: str = "") -> None:
    """The entry keeps the score that the decision was made at, for calibration."""
    rule.attention, rule.decided_at, rule.is_learning = attention, timezone.now(), False
    rule.save()
    details = asdict(rule.tally) | ({"successor": rule.successor_id} if rule.successor_id else {})
    audit_rule(actor, verb, rule, score=round(rule.score, 4), ready=rule.ready, **details)

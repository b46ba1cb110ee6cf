"""Making a rule and its revisions, and taking it out of service. Callers check permission and audit."""

from dataclasses import dataclass, replace
from typing import Any, Self
from uuid import UUID

from foundation.access.actors import Actor
from foundation.tenants.models import Agent
from governance.reviews.models import Risk
from governance.rollouts.phases import end_rollout, open_rollout
from governance.rules.checks import Check
from governance.rules.evidence import vote_afresh
from governance.rules.models import LIVE, Origin, Rule, RuleVersion
from governance.rules.reach import Reach
from governance.rules.risk import risk_of


@dataclass(frozen=True)
class Content:
    """A revision to be made. `sources` are the spaces whose words its text or check may hold."""

    text: str
    reach: Reach
    check: Check | None = None
    risk: str | None = None
    sources: tuple[UUID, ...] = ()
    author_id: UUID | None = None

    @classmethod
    def of(cls, version: RuleVersion, **changes: Any) -> Self:
        sources = (version.space_id, *version.other_sources) if version.space_id else ()
        same = cls(
            version.text, version.reach, version.parsed_check, version.risk, sources, version.author_id
        )
        return replace(same, **changes)


def create_rule(agent: Agent, origin: Origin, content: Content, **fields: Any) -> Rule:
    rule = Rule.objects.create(agent=agent, origin=origin, **fields)
    revise(rule, content)
    return rule


def revise(rule: Rule, content: Content) -> None:
    """The database refuses this for a live rule: take it out of service first."""
    before, sources = rule.current, list(dict.fromkeys(content.sources))
    rule.latest, rule.scored_at = rule.latest + 1, None
    rule.current = rule.versions.create(
        number=rule.latest,
        author_id=content.author_id,
        space_id=sources[0] if sources else None,
        other_sources=sources[1:],
        text=content.text,
        machine_check=content.check.model_dump(exclude_defaults=True) if content.check else None,
        risk=content.risk or risk_of(content.text),
        level=content.reach.level,
        target_id=content.reach.target_id,
        scene=content.reach.scene,
    )
    rule.save()
    judged_before = (before.parsed_check, before.target_id) if before else (None, content.reach.target_id)
    if judged_before != (content.check, content.reach.target_id):
        vote_afresh(rule)


def stricter_risk(version: RuleVersion, text: str) -> str:
    """New words can raise a rule's risk. Only an admin lowers it."""
    return Risk.HIGH if version.risk == Risk.HIGH else risk_of(text)


def send_back(actor: Actor, rule: Rule, attention: str = "") -> None:
    """Makes a live rule a candidate again."""
    if rule.status in LIVE:
        rule.return_for_review()
        rule.attention = attention
        rule.save()
        stop_rollout(actor, rule)


def stop_rollout(actor: Actor, rule: Rule) -> None:
    if rollout := open_rollout(rule):
        end_rollout(actor, rollout)

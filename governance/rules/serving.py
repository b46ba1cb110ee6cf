"""The rules that a context carries, and judging an output by them. `rules_for` makes no query once warm."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.audit.caching import until_next_change
from foundation.spaces.scope import Scope
from foundation.tenants.models import Agent
from foundation.versions import IS_LIVE
from governance.rollouts.assignment import Arm
from governance.rollouts.models import Rollout
from governance.rules.features import Features
from governance.rules.models import RuleVersion, Status
from governance.rules.reach import Level, targets_of
from governance.runs.violations import Violation


@dataclass(frozen=True, slots=True)
class ServedRule:
    id: UUID
    version_id: UUID
    revision: int
    text: str


@dataclass(frozen=True, slots=True)
class ServedRules:
    rules: list[ServedRule]
    shadow: list[ServedRule]
    """Recorded on the run and checked against its output, but not served."""
    arms: dict[str, str]


@dataclass(frozen=True, slots=True)
class _LiveRule:
    served: ServedRule
    rollout: Rollout
    is_active: bool
    scene: str
    expires_at: datetime | None
    replaces_id: UUID | None


def rules_for(scope: Scope, space_id: UUID | None, unit: UUID) -> ServedRules:
    """Oldest first, and the subject's own last, so that the text changes only when a rule does."""
    by_space, now = _live_rules(scope.agent.id), timezone.now()
    exposed, shadow, arms = [], [], {}
    for rule in by_space.get(None, []) + (by_space.get(space_id, []) if space_id else []):
        if rule.scene in ("", scope.scene) and not (rule.expires_at and rule.expires_at <= now):
            arm = rule.rollout.arm_of(scope.agent.id, unit) if rule.is_active else Arm.SHADOW
            arms[str(rule.rollout.id)] = arm.value
            if arm is Arm.EXPOSED:
                exposed.append(rule)
            elif arm is Arm.SHADOW:
                shadow.append(rule.served)
    replaced = {rule.replaces_id for rule in exposed}
    return ServedRules([rule.served for rule in exposed if rule.served.id not in replaced], shadow, arms)


def rule_texts(version_ids: Iterable[UUID]) -> dict[UUID, str]:
    """Omits wording that has been erased."""
    return dict(
        RuleVersion.objects.filter(id__in=list(version_ids)).exclude(text="").values_list("id", "text")
    )


def rule_violations(version_ids: Iterable[UUID], text: str) -> list[Violation]:
    if not text:
        return []
    features = Features(text)
    return [
        Violation("rule", str(version.head_id), _("Breaks the rule “%s”.") % version.text)
        for version in RuleVersion.objects.filter(id__in=list(version_ids)).order_by("head_id")
        if version.parsed_check and version.parsed_check.is_broken_by(features)
    ]


def reaching(agent: Agent, through: str = "current__", head: str = "") -> Q:
    """Filters rules down to those that apply to this agent, or to one of its subjects."""
    wide = Q(**{f"{through}target_id__in": list(targets_of(agent).values())})
    return wide | Q(**{f"{through}level": Level.SUBJECT, f"{head}agent": agent})


@until_next_change
def _live_rules(agent_id: UUID) -> dict[UUID | None, list[_LiveRule]]:
    agent = Agent.objects.get(id=agent_id)
    live = RuleVersion.objects.filter(IS_LIVE, reaching(agent, "", "head__")).exclude(text="")
    versions = list(live.select_related("head").order_by("head_id"))
    open_rollouts = Rollout.objects.filter(version_id__in=[version.id for version in versions], ended_at=None)
    rollouts = {rollout.version_id: rollout for rollout in open_rollouts}
    by_space = defaultdict(list)
    for version in versions:
        rule = version.head
        if rollout := rollouts.get(version.id):  # None, if it was retired between the two queries.
            by_space[version.target_id if version.level == Level.SUBJECT else None].append(
                _LiveRule(
                    ServedRule(rule.id, version.id, version.number, version.text),
                    rollout,
                    rule.status == Status.ACTIVE,
                    version.scene,
                    rule.expires_at,
                    rule.replaces_id,
                )
            )
    return dict(by_space)

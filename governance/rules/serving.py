"""The rules that a context carries, and judging an output by them. `rules_for` makes no query once warm."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.audit.caching import configuration_as_of_now, until_next_change
from foundation.spaces.scope import Scope
from foundation.tenants.models import Agent
from foundation.versions import IS_LIVE
from governance.reviews.models import Risk
from governance.rollouts.assignment import Arm
from governance.rollouts.models import Rollout
from governance.rules.features import Features
from governance.rules.models import LIVE, Rule, RuleVersion, Status
from governance.rules.reach import Level, targets_of
from governance.runs.violations import Violation


@dataclass(frozen=True, slots=True)
class ServedRule:
    id: UUID
    version_id: UUID
    revision: int
    text: str
    weight: int
    """Where not all fit, the heavier stay: high-risk rules, then the subject's own, then the scene's."""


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
    arm_key: str
    is_active: bool
    scene: str
    expires_at: datetime | None
    replaces_id: UUID | None


def rules_for(scope: Scope, space_id: UUID | None, unit: UUID) -> ServedRules:
    """Oldest first, and the subject's own last, so that the text changes only when a rule does."""
    with configuration_as_of_now():
        live = _live_rules(*targets_of(scope.agent).values())
        own = _live_rules(space_id) if space_id and space_id in _spaces_with_rules(scope.agent.id) else []
    exposed, shadow, arms, now = [], [], {}, timezone.now()
    for rule in live + own:
        if rule.scene in ("", scope.scene) and not (rule.expires_at and rule.expires_at <= now):
            arm = rule.rollout.arm_of(scope.agent.id, unit) if rule.is_active else Arm.SHADOW
            arms[rule.arm_key] = arm.value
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
    if not text or not (wanted := set(version_ids)):
        return []
    held, features = _wide_live_versions(), Features(text)
    versions = [held[version_id] for version_id in wanted & held.keys()]
    if others := wanted - held.keys():
        versions += RuleVersion.objects.filter(id__in=others)
    broken = [each for each in versions if each.parsed_check and each.parsed_check.is_broken_by(features)]
    return [
        Violation("rule", str(version.head_id), _("Breaks the rule “%s”.") % version.text)
        for version in sorted(broken, key=attrgetter("head_id"))
    ]


def reaching(agent: Agent) -> Q:
    """Filters rules down to those that apply to this agent, or to one of its subjects."""
    wide = Q(current__target_id__in=list(targets_of(agent).values()))
    return wide | Q(current__level=Level.SUBJECT, agent=agent)


@until_next_change
def _wide_live_versions() -> dict[UUID, RuleVersion]:
    return RuleVersion.objects.filter(IS_LIVE).exclude(level=Level.SUBJECT).in_bulk()


@until_next_change
def _spaces_with_rules(agent_id: UUID) -> frozenset[UUID]:
    """An agent may have rules for thousands of subjects, so each one's are read when they are served."""
    live = Rule.objects.filter(agent=agent_id, status__in=LIVE, current__level=Level.SUBJECT)
    return frozenset(live.values_list("current__target_id", flat=True))


@until_next_change
def _live_rules(*target_ids: UUID) -> list[_LiveRule]:
    live = RuleVersion.objects.filter(IS_LIVE, target_id__in=target_ids).exclude(text="")
    of_rule = ("head__status", "head__expires_at", "head__replaces")
    columns = ("head", "id", "number", "text", "risk", "level", "scene", *of_rule)
    versions = list(live.order_by("head_id").values_list(*columns, named=True))
    open_rollouts = Rollout.objects.filter(target_id__in=[each.head for each in versions], ended_at=None)
    rollouts = {each.version_id: each for each in open_rollouts.only("version_id", "percent", "agent_ids")}
    return [
        _LiveRule(
            ServedRule(
                each.head, each.id, each.number, each.text, _weight(each.risk, each.level, each.scene)
            ),
            rollouts[each.id],
            str(rollouts[each.id].id),
            each.head__status == Status.ACTIVE,
            each.scene,
            each.head__expires_at,
            each.head__replaces,
        )
        for each in versions
        if each.id in rollouts  # It is not, if it was retired between the two queries.
    ]


def _weight(risk: str, level: str, scene: str) -> int:
    return 4 * (risk == Risk.HIGH) + 2 * (level == Level.SUBJECT) + bool(scene)

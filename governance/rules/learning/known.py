"""Finds the rule that already says an instruction, so that it gathers evidence in one place."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from uuid import UUID

from foundation.tenants.models import Agent
from governance.feedback.models import ActorRole, Feedback
from governance.rules.meaning import Meaning, meaning_of
from governance.rules.models import CLOSED, Origin, Rule, RuleVersion, readable_rules
from governance.rules.reach import Level, Reach, targets_of


def reach_of(feedback: Feedback) -> Reach:
    """A reviewer speaks for the agent, and an end user for themselves."""
    if feedback.actor_role == ActorRole.REVIEWER:
        return Reach(Level.AGENT, feedback.agent_id, feedback.scene)
    return Reach(Level.SUBJECT, feedback.space_id, feedback.scene)


class KnownRules:
    """An agent's rules and those of some of its subjects, in every status. Use it within one change."""

    def __init__(self, agent: Agent, space_ids: Iterable[UUID] = ()) -> None:
        self.agent = agent
        self._wide = set(targets_of(agent).values())
        found = readable_rules().filter(current__target_id__in=self._wide | set(space_ids))
        self.rules = {rule.id: rule for rule in found.exclude(origin=Origin.REQUEST).order_by("id")}

    @cached_property
    def _by_key(self) -> dict[Hashable, list[Rule]]:
        """Read only when feedback says something in words, which a bare edit does not."""
        by_key: dict[Hashable, list[Rule]] = defaultdict(list)
        # Reviewers go on saying it in the old words after someone has polished them.
        for version in RuleVersion.objects.filter(head__in=list(self.rules)).exclude(text=""):
            _note(by_key, self.rules[version.head_id], version)
        return by_key

    def add(self, rule: Rule) -> None:
        _note(self._by_key, rule, rule.current)
        self.rules[rule.id] = rule

    def within(self, reach: Reach, rules: Iterable[Rule] | None = None) -> list[Rule]:
        """Those that this reach's feedback has a say on, in any scene."""
        targets = {reach.target_id} if reach.level == Level.SUBJECT else self._wide
        among = self.rules.values() if rules is None else rules
        return [rule for rule in among if rule.current.target_id in targets]

    def saying(self, meaning: Meaning, reach: Reach) -> list[Rule]:
        """In any scene; open ones first."""
        found = {self._heir_of(rule) for key in meaning.keys for rule in self._by_key.get(key, ())}
        agreeing = [rule for rule in found if not rule.current.meaning.contradicts(meaning)]
        return sorted(self.within(reach, agreeing), key=lambda rule: (rule.status in CLOSED, rule.id))

    def _heir_of(self, rule: Rule) -> Rule:
        seen = {rule.id}
        while rule.successor_id in self.rules and rule.successor_id not in seen:
            rule = self.rules[rule.successor_id]
            seen.add(rule.id)
        return rule


def _note(by_key: dict[Hashable, list[Rule]], rule: Rule, version: RuleVersion) -> None:
    """A mined rule is its check; a check that a person added may be only a part of what they mean."""
    meaning = version.meaning if rule.origin == Origin.EDITS else meaning_of(version.text)
    for key in meaning.keys:
        by_key[key].append(rule)

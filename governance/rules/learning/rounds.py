"""One round of learning: new feedback is counted, then the edits beside it are mined."""

from dataclasses import replace
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import change
from foundation.jobs.queue import enqueue
from foundation.tenants.models import Agent
from governance.feedback.models import Feedback
from governance.policies.serving import policy_in_force
from governance.rules.decisions import bring_back
from governance.rules.evidence import hold_check_votes
from governance.rules.learning.comments import learn_from_words
from governance.rules.learning.edits import find_habits, store_habits
from governance.rules.learning.known import KnownRules, reach_of
from governance.rules.models import CLOSED, Attention, Evidence, Rule, readable_rules
from governance.rules.reach import Reach
from governance.rules.stages import RULE
from governance.rules.voting import add_new_votes
from prompts_registry.generation import can_run

_BATCH, _BATCHES_PER_ROUND = 200, 50


def count_new_feedback(agent: Agent) -> None:
    """A batch at a time, so that decisions get their turn at the tenant's lock; then a rule at a time."""
    waiting = Feedback.objects.filter(agent=agent, is_counted=False).select_related("agent")
    for _number in range(_BATCHES_PER_ROUND):
        with change(Actor.system(), SYSTEM):
            if not (batch := list(waiting.order_by("created_at", "id")[:_BATCH])):
                break
            _count(agent, batch)
    else:
        enqueue("learn_from_feedback", agent=agent.id)
    with_news = Q(scored_at=None) | Q(id__in=Evidence.objects.filter(is_vote=None).values("rule"))
    for rule_id in list(Rule.objects.filter(with_news).values_list("id", flat=True)):
        with change(system := Actor.system(), SYSTEM):
            for rule in readable_rules().filter(id=rule_id):
                add_new_votes(rule)
                _return_if_grown(system, rule)


def _count(agent: Agent, batch: list[Feedback]) -> None:
    known = KnownRules(agent, {item.space_id for item in batch})
    learn_from_words(known, batch)
    hold_check_votes(list(known.rules.values()), batch)
    Feedback.objects.filter(id__in=[item.id for item in batch]).update(is_counted=True)
    for reach in {replace(reach_of(item), scene="") for item in batch if item.draft and item.final}:
        named: dict[str, Any] = {"agent": agent.id, "level": reach.level.value, "target": reach.target_id}
        enqueue("mine_edits", **named)
        if can_run(RULE):
            enqueue("word_habits", **named)


def mine_edits(agent: Agent, reach: Reach) -> None:
    mined = find_habits(reach, policy_in_force(agent).document.rules)
    with change(Actor.system(), SYSTEM):
        store_habits(KnownRules(agent, [reach.target_id]), mined)


def _return_if_grown(system: Actor, rule: Rule) -> None:
    if rule.status in CLOSED and rule.returns_at and rule.oppose < rule.support >= rule.returns_at:
        bring_back(system, rule, _("Its evidence has grown since it was closed."), Attention.REGROWN)

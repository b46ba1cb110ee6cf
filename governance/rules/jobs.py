from collections.abc import Callable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models.signals import post_save
from django.dispatch import receiver

from foundation.access.actors import Actor
from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue, job
from foundation.tenants.models import Agent
from governance.policies.models import Policy
from governance.rollouts.owners import Owner, own_rollouts
from governance.rules import upkeep
from governance.rules.decisions import close
from governance.rules.features import Features
from governance.rules.learning import rounds, worded
from governance.rules.models import LIVE, Rule, RuleVersion, readable_rules
from governance.rules.reach import Level, Reach


def _agent(task: Job) -> Agent:
    return Agent.objects.get(id=task.args["agent"])


def _reach(task: Job) -> Reach:
    return Reach(Level(task.args["level"]), UUID(task.args["target"]))


@job("learn_from_feedback", lane="learning")
def learn_from_feedback(task: Job) -> None:
    rounds.count_new_feedback(_agent(task))


@job("mine_edits", lane="learning", priority=1)
def mine_edits(task: Job) -> None:
    rounds.mine_edits(_agent(task), _reach(task))


@job("word_habits", priority=2, asks_model=True)
def word_habits(task: Job) -> None:
    if worded.word_habits(_agent(task), _reach(task)):
        enqueue(task.kind, **task.args)


@job("recheck_rules", every=timedelta(minutes=10))
def recheck_rules(task: Job) -> None:
    upkeep.recheck_rules(everything=task.args.get("everything", False))


@receiver(post_save, sender=Policy)
def recheck_under_new_policy(**_: Any) -> None:
    """By a signal, because policies know nothing of rules."""
    if Rule.objects.exists():
        enqueue(recheck_rules, everything=True)


def _yardstick(version: RuleVersion) -> Callable[[str], bool]:
    check = version.parsed_check
    return lambda output: check is not None and check.is_broken_by(Features(output))


def _retire_as_harmful(version: RuleVersion, figures: str) -> None:
    if rule := readable_rules().filter(current=version, status__in=LIVE).first():
        close(Actor.system(), rule, figures)


own_rollouts(
    Rule,
    Owner(
        RuleVersion, reach=lambda version: version.reach.rows(), yardstick=_yardstick, stop=_retire_as_harmful
    ),
)

"""The periodic watches. Each hands out one job per thing watched, so that one failure holds up no other."""

from datetime import timedelta

from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue, job
from governance.drift.regressions import look_at, rollouts_with_news, watched_rollouts
from governance.drift.stages import JUDGE
from governance.drift.watching import ask_the_judge, look_for_drift, served_versions
from prompts_registry.generation import can_run

_AFTER_OTHER_WORK = 5


@job("rollouts.watch", priority=_AFTER_OTHER_WORK, every=timedelta(minutes=5))
def watch_rollouts(_chore: Job) -> None:
    for rollout in rollouts_with_news():
        enqueue(look_at_rollout, rollout=rollout.id)


@job("rollouts.look", priority=_AFTER_OTHER_WORK)
def look_at_rollout(asked: Job) -> None:
    if rollout := watched_rollouts().filter(id=asked.args["rollout"]).first():
        look_at(rollout)


@job("drift.watch", priority=_AFTER_OTHER_WORK, every=timedelta(minutes=10))
def watch_personas(_chore: Job) -> None:
    for version in served_versions():
        enqueue(look_at_persona, version=version.id)


@job("drift.look", priority=_AFTER_OTHER_WORK, asks_model=True)
def look_at_persona(asked: Job) -> None:
    if version := served_versions().filter(id=asked.args["version"]).first():
        look_for_drift(version)
        if can_run(JUDGE):
            ask_the_judge(version)

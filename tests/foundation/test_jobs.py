import logging
import threading
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from foundation.jobs import runner
from foundation.jobs.models import Job
from foundation.jobs.queue import KINDS, TryAgain, enqueue, job, job_counts, retry_job
from foundation.logs import WordlessFormatter
from foundation.spaces.scope import Subject, ensure_space
from foundation.tenants.current import use_tenant
from memwarden.workflows.erasure import erase_subject


@pytest.fixture
def work():
    """A kind of job that notes its arguments, or raises the next of `work.errors`."""

    def handler(running):
        if handler.errors:
            raise handler.errors.pop()
        handler.done.append(running.args)

    handler.errors, handler.done = [], []
    job("work")(handler)
    yield handler
    del KINDS["work"]


def test_a_job_commits_with_its_cause_and_equal_jobs_merge(acme, work):
    with transaction.atomic():
        enqueue("work", n=0)
        transaction.set_rollback(True)
    for number in (1, 1, 2):
        enqueue("work", n=number)
    runner.run_due_jobs()
    assert work.done == [{"n": 1}, {"n": 2}]
    assert not Job.objects.exists()


def test_an_idle_timer_is_pushed_back_and_not_pending_until_work_is_asked_for_now(acme, work):
    enqueue("work", after=timedelta(minutes=1), idle=True)
    enqueue("work", after=timedelta(minutes=10), idle=True)
    assert Job.objects.get().run_at > timezone.now() + timedelta(minutes=9)
    assert job_counts()["pending_jobs"] == 0
    enqueue("work")
    assert job_counts()["pending_jobs"] == 1


def test_a_failing_job_is_retried_then_stays_visible_without_its_words(acme, work, run_jobs, caplog):
    private = "a subject's words"
    work.errors += [ValueError(private)] * runner.MOST_ATTEMPTS
    enqueue("work")
    run_jobs(failures=True)

    assert acme.bot.api.get("/status").json() == {"pending_jobs": 0, "failed_jobs": 1}
    assert Job.objects.get().error == "ValueError"
    record = logging.makeLogRecord(vars(caplog.records[-1]) | {"exc_text": None})
    assert "ValueError" in WordlessFormatter().format(record)
    assert private not in WordlessFormatter().format(record)

    retry_job(acme.admin.actor, Job.objects.get())
    run_jobs()
    assert work.done == [{}]


def test_a_dead_workers_job_holds_its_lane_until_the_sweep_recovers_it(acme, work):
    enqueue("work", n=1)
    runner._claim()
    enqueue("work", n=2)
    runner.run_due_jobs()
    assert work.done == []

    Job.objects.update(lease_until=timezone.now())
    assert runner.sweep()
    runner.run_due_jobs()
    assert sorted(args["n"] for args in work.done) == [1, 2]


@pytest.mark.parametrize(("asked", "waited"), [(1, 64), (600, 600)])
def test_a_short_retry_after_does_not_hurry_a_job_through_its_attempts(acme, work, asked, waited):
    work.errors.append(TryAgain("Throttled.", after=timedelta(seconds=asked)))
    enqueue("work")
    Job.objects.update(attempts=6)
    before = timezone.now()
    runner.run_due_jobs()
    assert before <= Job.objects.get().run_at - timedelta(seconds=waited) <= timezone.now()


def cut_short():
    Job.objects.update(run_at=timezone.now())
    runner._claim()
    Job.objects.update(lease_until=timezone.now())
    runner.sweep()
    Job.objects.exclude(kind="work").delete()


def test_a_job_that_is_killed_again_and_again_keeps_all_its_attempts(acme, work, run_jobs):
    enqueue("work")
    for _ in range(runner.MOST_ATTEMPTS):
        cut_short()
    work.errors += [ValueError()] * (runner.MOST_ATTEMPTS - 1) + [OperationalError()] * runner.MOST_ATTEMPTS
    run_jobs(failures=True)
    assert work.done == [{}]


def test_a_job_that_kills_every_worker_is_given_up_for_good(acme, work):
    enqueue("work")
    for _ in range(runner.MOST_INTERRUPTIONS):
        cut_short()
    Job.objects.update(run_at=timezone.now())
    runner.sweep()
    assert Job.objects.get(kind="work").status == "failed"


@pytest.mark.parametrize(("age", "done"), [(timedelta(hours=5), [{}]), (timedelta(hours=25), [])])
def test_an_outage_leaves_one_failed_job_which_is_tried_again_for_a_day(acme, work, run_jobs, age, done):
    for _ in range(2):
        work.errors += [ValueError()] * runner.MOST_ATTEMPTS
        enqueue("work")
        run_jobs(failures=True)
    runner.sweep()
    assert job_counts() == {"pending_jobs": 0, "failed_jobs": 1}

    Job.objects.filter(kind="work").update(created_at=F("created_at") - age, run_at=timezone.now())
    runner.sweep()
    runner.run_due_jobs()
    assert work.done == done


def test_a_worker_told_to_stop_takes_no_further_job_and_can_hand_back_the_one_under_way(acme, work):
    stopping = threading.Event()

    @job("work")
    def stop_midway(running):
        stopping.set()
        runner.hand_back_jobs()

    enqueue("work", n=1)
    enqueue("work", n=2)
    runner.run_due_jobs(stopping)
    assert list(Job.objects.order_by("attempts").values_list("status", "attempts", "interruptions")) == [
        ("waiting", 0, 0),
        ("waiting", 1, 1),
    ]


def test_a_busy_tenant_waits_for_an_idle_one(acme, rival, work):
    for name in "ab":
        enqueue("work", space=ensure_space(acme.bot.agent, Subject(name)))
    with use_tenant(rival.tenant.id):
        enqueue("work")
    assert [runner._claim().tenant_id for _ in range(3)] == [acme.tenant.id, rival.tenant.id, acme.tenant.id]


def test_an_erased_spaces_job_is_dropped(acme, work, run_jobs):
    enqueue("work", space=ensure_space(acme.bot.agent, Subject("alice")))
    erase_subject(acme.bot.actor, Subject("alice"))
    run_jobs()
    assert work.done == []


def test_the_sweep_gives_each_tenant_one_of_each_chore(acme):
    runner.sweep()
    runner.sweep()
    assert sorted(Job.objects.values_list("kind", flat=True)) == sorted(
        name for name in KINDS if KINDS[name].every
    )
    assert job_counts()["pending_jobs"] == 0


@pytest.mark.parametrize(
    ("endpoint", "queued", "hanging"),
    [
        ("", ["asks"] * 5 + ["embeds"], {"asks": 4, "embeds": 1}),
        ("http://127.0.0.1/v1", ["embeds"] * 5, {"embeds": 3}),
        ("http://127.0.0.1/v1", ["embeds"] * 5 + ["asks"] * 5, {"embeds": 3, "asks": 1}),
        ("http://127.0.0.1/v1", ["asks"] * 5 + ["embeds"] * 5, {"asks": 3, "embeds": 1}),
    ],
)
def test_hung_endpoints_leave_a_thread_to_each_other_and_to_other_work(
    acme, monkeypatch, endpoint, queued, hanging
):
    def hang(running):
        """Stays under way while the worker's next thread looks for a job."""
        begun.append(running.kind)
        if "other" not in begun:
            runner.run_due_jobs(model_threads=4)

    begun = []
    monkeypatch.setenv("MEMWARDEN_EMBEDDER_BASE_URL", endpoint)
    for name, like in [("asks", "memories.extract"), ("embeds", "search.embed"), ("other", "purge")]:
        monkeypatch.setitem(KINDS, name, replace(KINDS[like], name=name, handler=hang, priority=0))
    for number, kind in enumerate([*queued, "other"]):
        space = ensure_space(acme.bot.agent, Subject(str(number), "user"))
        enqueue(kind, space=space, after=timedelta(minutes=number - 60))

    runner.run_due_jobs(model_threads=4)

    assert Counter(begun[: begun.index("other")]) == hanging

"""The scripts that the page on capacity gives, with the product on top."""

import re
from datetime import timedelta
from uuid import UUID

import pytest
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from benchmarks.server import CHECKOUT
from foundation.ids import new_id
from foundation.jobs.queue import enqueue
from governance.runs.models import Outcome, Run
from tests.governance.rules.steps import context, done, publish_policy


def test_runs_are_served_expired_and_erased_across_partitions(acme, run_jobs):
    def partitions():
        cursor.execute("SELECT DISTINCT tableoid FROM runs_run")
        return cursor.rowcount

    bot, cursor = acme.bot, connection.cursor()
    old = context(bot, "alice")["run_id"]
    done(bot.api.post(f"/runs/{old}/outcome", output="Before"))
    connection.check_constraints()  # A table with checks still to come cannot be altered.
    first, months = re.findall(r"```sql\n(.*?)```", (CHECKOUT / "docs/capacity.md").read_text(), re.DOTALL)
    for script in (first, months, months):
        cursor.execute(script)

    served = context(bot, "alice")
    later = Run.objects.get(id=served["run_id"])
    later.id = UUID(int=later.id.int + (timedelta(days=70) // timedelta(milliseconds=1) << 80))
    later.save(force_insert=True)
    done(bot.api.post(f"/runs/{later.id}/outcome", output="After"))
    assert partitions() > 1
    assert done(bot.api.get(f"/runs/{later.id}"))["messages"] == served["messages"]

    publish_policy(acme, retention={"run_days": 30})
    Run.objects.filter(id=old).update(created_at=timezone.now() - timedelta(days=31))
    enqueue("apply_retention")
    run_jobs()
    assert [outcome.output for outcome in Outcome.objects.all()] == ["After"]

    assert bot.api.post("/subjects/erase", subject="alice").status_code == 202
    run_jobs()
    assert [run.query for run in Run.including_erased.all()] == ["", ""]
    later.id = new_id()
    with pytest.raises(DatabaseError, match="erased"), transaction.atomic():
        later.save(force_insert=True)

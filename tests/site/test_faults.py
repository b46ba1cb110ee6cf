"""The fault harness in its short form: each kind of fault once."""

import psycopg
import pytest

from benchmarks import faults
from benchmarks.server import wait_until
from memwarden.site.installation import database_dsn
from memwarden.site.stack.postgres import EmbeddedPostgres


@pytest.mark.parametrize(
    ("outside", "kinds"), [(False, 9), (True, 12)], ids=["alone", "with Redis and an embedder"]
)
def test_through_every_kind_of_fault_no_write_is_lost_or_doubled_and_the_backlog_drains(
    stopped, outside, kinds
):
    report = faults.run(stopped, faults=kinds, seed=1, outside=outside)

    assert report.problems == []
    assert len(report.faults) == kinds
    assert min(report.writes, report.jobs_doubled, report.bad_model_answers, report.statuses[201]) > 0


def test_a_job_that_outlasts_a_shutdown_is_handed_back_with_no_attempt_lost(stopped, monkeypatch):
    with faults.unreliable_model() as model:
        model.fault = {"delay": 600}
        stopped.environment |= model.environment
        stopped.start()
        said = [{"role": "user", "content": "My parrot is called Quillfeather."}] * 5
        with stopped.client(stopped.agent_key()) as agent:
            agent.post("/messages", json={"subject": "alice", "thread": "t", "messages": said})
            wait_until(lambda: model.spoiled)
        assert stopped.stop() == 0

    monkeypatch.setenv("MEMWARDEN_DATA", str(stopped.data))
    monkeypatch.delenv("MEMWARDEN_DATABASE_URL", raising=False)
    with EmbeddedPostgres(), psycopg.connect(database_dsn()) as database:
        left = "SELECT status, attempts - interruptions FROM jobs_job WHERE kind = 'memories.extract'"
        assert database.execute(left).fetchall() == [("waiting", 0)]


def test_while_the_model_hangs_on_more_jobs_than_there_are_threads_text_is_embedded_and_erased(stopped):
    with faults.unreliable_model() as model:
        model.fault = {"delay": 600}
        stopped.environment |= model.environment
        stopped.start()
        said = [{"role": "user", "content": "My parrot is called Quillfeather."}] * 5
        with (
            stopped.client(stopped.agent_key()) as agent,
            psycopg.connect(stopped.database_dsn(), autocommit=True) as database,
        ):

            def count(rows):
                return database.execute(f"SELECT FROM {rows}").rowcount

            for subject in "abcdefgh":
                agent.post("/messages", json={"subject": subject, "thread": "t", "messages": said})
            wait_until(lambda: model.spoiled == 4)
            agent.post("/messages", json={"subject": "late", "thread": "t", "messages": said})
            wait_until(lambda: count("search_passage WHERE vector IS NOT NULL") == 45)
            agent.post("/subjects/erase", json={"subject": "late"}).raise_for_status()
            wait_until(lambda: count("threads_message") == 40)

            assert model.spoiled == 4, "The first calls have not timed out, so no thread was freed."
            assert count("jobs_job WHERE kind = 'memories.extract' AND status = 'running'") == 4

"""Writes to a `memwarden up` of its own while breaking it, then checks that nothing was lost or doubled.

python -m benchmarks.faults --faults 108 --seed 1

The seed fixes the writes and the order of the faults, but not the instant at which each strikes.
"""

import contextlib
import os
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import httpx
import psutil
import psycopg

from benchmarks.fault_load import Writer, discrepancies
from benchmarks.fault_servers import Redis, UnreliableEmbedder, running_embedder, running_redis
from benchmarks.server import Server, wait_until
from memwarden.site.environment import set_up_django
from memwarden.site.stack.lifetime import on_stop_signals

WRITERS = 3
WRITES_AHEAD = 5
CONTEXTS_PER_FAULT = 3
CONTEXT_SECONDS = 10
HANG_SECONDS = 5
DRAIN_SECONDS = 600

_BACKLOG = "SELECT kind, status, error FROM jobs_job WHERE NOT idle"
_RUN_AGAIN_NOW = """
    UPDATE jobs_job SET status = 'waiting', run_at = now(), lease_until = NULL
    WHERE id IN (SELECT id FROM jobs_job WHERE status = 'running' FOR UPDATE SKIP LOCKED)
"""
# In a lane of its own, so that nothing keeps the copy from running beside the original.
_COPY_JOBS = """
    INSERT INTO jobs_job (id, created_at, tenant_id, kind, space_id, args, lane, priority, run_at,
        idle, status, attempts, error)
    SELECT gen_random_uuid(), now(), tenant_id, kind, space_id, args, gen_random_uuid(), priority, run_at,
        false, 'waiting', 0, ''
    FROM jobs_job WHERE NOT idle AND lane LIKE '%:%'
"""


@dataclass
class Report:
    faults: Counter[str] = field(default_factory=Counter)
    statuses: Counter[int | str] = field(default_factory=Counter)
    writes: int = 0
    contexts: int = 0
    jobs_doubled: int = 0
    bad_model_answers: int = 0
    drain_seconds: float = 0
    problems: list[str] = field(default_factory=list)


class Trial:
    """Signals go only to the children of the server that it is given."""

    def __init__(self, server: Server, model: Any, *, seed: int) -> None:
        self._server, self._model = server, model
        self._random = random.Random(seed)
        self._key, self._dsn = server.agent_key(), server.database_dsn()
        self._report = Report()
        self._writers = [Writer(server, self._key, name=f"w{n}", seed=seed) for n in range(WRITERS)]
        self.faults: dict[str, Callable[[], None]] = {
            "kill web": lambda: self._kill(self._children("web")),
            "kill worker": self._kill_worker,
            "freeze worker": self._freeze_worker,
            "kill PostgreSQL": lambda: self._kill(self._children("postgres")),
            "kill a PostgreSQL session": self._kill_session,
            "deliver jobs twice": self._deliver_twice,
            "model hangs": lambda: self._spoil_model(status=504, delay=HANG_SECONDS),
            "model throttles": lambda: self._spoil_model(status=429, retry_after="1"),
            "model returns rubbish": self._return_rubbish,
        }

    def also_break(self, redis: Redis, embedder: UnreliableEmbedder) -> None:
        self.faults |= {
            "kill Redis": lambda: self._kill_redis(redis),
            "embedder is down": lambda: self._stop_embedder(embedder, hangs=False),
            "embedder hangs": lambda: self._stop_embedder(embedder, hangs=True),
        }

    def run(self, count: int) -> Report:
        report, writers, stopping = self._report, self._writers, threading.Event()
        with ThreadPoolExecutor(WRITERS) as threads:
            writing = [threads.submit(writer.write_until, stopping) for writer in writers]
            try:
                for name in self._order(count):
                    self._wait_for_writes(writing)
                    click.echo(f"{time.strftime('%X')} {name}", err=True)
                    self.faults[name]()
                    report.faults[name] += 1
                self._wait_for_writes(writing)
            finally:
                stopping.set()
        for writer, finished in zip(writers, writing, strict=True):
            finished.result()
            report.writes += writer.writes
            report.statuses += writer.statuses
        if unexpected := set(report.statuses) - {201, 503, "cut off"}:
            report.problems.append(f"Writes were answered with {unexpected}.")
        self._drain_and_compare()
        return report

    def _order(self, count: int) -> list[str]:
        """Every kind of fault once, shuffled, before any comes again."""
        names = list(self.faults)
        rounds = (self._random.sample(names, len(names)) for _ in range(count))
        return [name for shuffled in rounds for name in shuffled][:count]

    def _keep_writing(self) -> None:
        for writer in self._writers:
            writer.wanted = writer.writes + WRITES_AHEAD

    def _wait_for_writes(self, writing: list[Any]) -> None:
        """The second write from now began after the last fault, so the server has come back by itself."""
        goals = [(writer, writer.writes + 2) for writer in self._writers]
        self._keep_writing()
        wait_until(
            lambda: all(writer.writes >= goal for writer, goal in goals) or any(one.done() for one in writing)
        )

    def _drain_and_compare(self) -> None:
        began = time.monotonic()
        with psycopg.connect(self._dsn, autocommit=True) as database:
            try:
                wait_until(lambda: not database.execute(_BACKLOG).rowcount, seconds=DRAIN_SECONDS)
            except TimeoutError:
                self._report.problems.append(f"Jobs are left: {Counter(database.execute(_BACKLOG))}.")
            self._report.drain_seconds = time.monotonic() - began
            self._report.problems += discrepancies(database, self._writers)

    def _children(self, role: str) -> list[psutil.Process]:
        supervisor = psutil.Process(self._server.process.pid)

        def role_of(child: psutil.Process) -> str | None:
            with contextlib.suppress(psutil.NoSuchProcess):
                if child.status() == psutil.STATUS_ZOMBIE:
                    return None
                if child.name() == "postgres":
                    return "postgres"
                return "worker" if child.nice() > supervisor.nice() else "web"

        return wait_until(lambda: [child for child in supervisor.children() if role_of(child) == role])

    def _kill(self, candidates: list[psutil.Process]) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self._random.choice(candidates).kill()

    def _kill_worker(self) -> None:
        self._kill(self._children("worker"))
        self._ask_for_contexts()

    def _freeze_worker(self) -> None:
        """It keeps whatever locks it holds, as a machine that has lost its network would."""
        [worker] = self._children("worker")
        worker.suspend()
        try:
            self._ask_for_contexts()
        finally:
            worker.resume()

    def _kill_session(self) -> None:
        """PostgreSQL answers the death of any session by ending all the others and replaying its log."""
        [postgres] = self._children("postgres")
        with psycopg.connect(self._dsn) as session:
            self._kill([child for child in postgres.children() if child.pid == session.info.backend_pid])
            session.close()

    def _kill_redis(self, redis: Redis) -> None:
        """It comes back empty, and only once more writes have been acknowledged without it."""
        redis.kill()
        before = [writer.writes for writer in self._writers]
        self._keep_writing()
        wait_until(
            lambda: all(now.writes > then + 1 for now, then in zip(self._writers, before, strict=True))
        )
        self._ask_for_contexts()
        redis.start()

    def _stop_embedder(self, embedder: UnreliableEmbedder, *, hangs: bool) -> None:
        with embedder.down(hangs=hangs):
            self._keep_writing()
            wait_until(lambda: embedder.dropped)
            self._ask_for_contexts()

    def _deliver_twice(self) -> None:
        with psycopg.connect(self._dsn, autocommit=True) as database:
            self._keep_writing()
            self._report.jobs_doubled += wait_until(lambda: database.execute(_COPY_JOBS).rowcount)
            self._report.jobs_doubled += database.execute(_RUN_AGAIN_NOW).rowcount

    def _return_rubbish(self) -> None:
        rubbish = [
            {"content": "Certainly! Here it is."},
            {"content": '{"memories": [{"te'},
            {"raw": b"\xff<"},
        ]
        self._spoil_model(**self._random.choice(rubbish))

    def _spoil_model(self, **reply: Any) -> None:
        """Spoils every answer until one has been given and the contexts have been asked for."""
        before = self._model.spoiled
        self._model.fault = reply
        self._keep_writing()
        wait_until(lambda: self._model.spoiled > before)
        self._ask_for_contexts()
        self._model.fault = None
        self._report.bad_model_answers = self._model.spoiled

    def _ask_for_contexts(self) -> None:
        for number in range(CONTEXTS_PER_FAULT):
            body = {
                "subject": f"w{number % WRITERS}-0",
                "thread": "t",
                "query": f"What is it called? {self._report.contexts}",
            }
            with self._server.client(self._key) as agent:
                try:
                    agent.post("/context", json=body, timeout=CONTEXT_SECONDS).raise_for_status()
                except httpx.HTTPError as error:
                    self._report.problems.append(f"/context did not answer: {error!r}")
            self._report.contexts += 1


@contextlib.contextmanager
def unreliable_model() -> Iterator[Any]:
    """Answers as the built-in engines do, except while its `fault` is set. Django must be set up."""
    from tests.model_server import ModelServer, Reply

    class UnreliableModel(ModelServer):
        fault: dict[str, Any] | None = None
        spoiled = 0

        def reply_to(self, request: Any) -> Any:
            if fault := self.fault:
                self.spoiled += 1
                return Reply(**fault)
            return Reply({"rules": []}) if request.stage == "rule" else super().reply_to(request)

    with UnreliableModel() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


def run(server: Server, *, faults: int, seed: int, outside: bool = False) -> Report:
    """Starts the server, which must hold no conversations yet, and stops it afterwards."""
    with contextlib.ExitStack() as running:
        model = running.enter_context(unreliable_model())
        server.environment |= model.environment
        if outside:
            redis = running.enter_context(running_redis(server.folder))
            embedder = running.enter_context(running_embedder())
            server.environment |= redis.environment | embedder.environment
        server.start()
        running.callback(server.stop)
        trial = Trial(server, model, seed=seed)
        if outside:
            trial.also_break(redis, embedder)
        return trial.run(faults)


@click.command(help=__doc__)
@click.option("--faults", default=108, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--outside", is_flag=True, help="Use Redis and an embedding endpoint, and break those too.")
def main(faults: int, seed: int, outside: bool) -> None:
    on_stop_signals(signal.default_int_handler)  # So that the server is stopped too.
    with tempfile.TemporaryDirectory(prefix="memwarden-") as folder:
        server = Server(Path(folder))
        os.environ["MEMWARDEN_DATA"] = str(server.data)
        set_up_django()
        report = run(server, faults=faults, seed=seed, outside=outside)
        for name, value in vars(report).items():
            click.echo(f"{name.replace('_', ' ')}: {dict(value) if isinstance(value, Counter) else value}")
        if report.problems:
            raise click.ClickException(f"The server's output:\n{server.output()}")


if __name__ == "__main__":
    main()

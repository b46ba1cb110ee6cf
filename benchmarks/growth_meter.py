"""A tenant of its own for each case of `growth`, and what each step in it costs. Needs Django set up."""

import contextlib
import gc
import random
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from secrets import token_urlsafe
from typing import Any
from uuid import uuid4

from django.db import connection
from django.test import Client

from benchmarks.conversations import Subject
from foundation.access.actors import Role
from foundation.access.keys import issue_key
from foundation.access.members import add_member
from foundation.jobs.models import Job
from foundation.jobs.queue import KINDS
from foundation.tenants.current import use_tenant
from foundation.text.sentences import sentence_spans
from memwarden.workflows.provisioning import ensure_agent, operating


@dataclass
class Cost:
    own_ms: float = 0
    database_ms: float = 0
    queries: float = 0
    megabytes: float = 0

    @property
    def total_ms(self) -> float:
        return self.own_ms + self.database_ms

    def __str__(self) -> str:
        return "{:,.0f} + {:,.0f} ms, {:,.0f} q, {:.0f} MB".format(*astuple(self))


class Trial:
    def __init__(self, subjects: list[Subject], size: int) -> None:
        self.size, self.chance = size, random.Random(size)
        self.costs: dict[str, Cost] = {}
        texts = [message["content"] for subject in subjects for message in subject["messages"]]
        self._sentences = [text[start:end] for text in texts for start, end in sentence_spans(text)]
        with operating(slug := uuid4().hex) as operator:
            self.agent = ensure_agent(operator, slug="bot")
            admin = add_member(operator, username=slug, role=Role.ADMIN, password=token_urlsafe())
            self._clients = {
                by_admin: Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {key}"})
                for by_admin, holder in ((False, self.agent), (True, admin))
                for _, key in [issue_key(operator, holder, trusted_writer=True)]
            }

    def text(self, sentences: int = 2) -> str:
        return " ".join(self.chance.choices(self._sentences, k=sentences))

    def call(self, method: str, path: str, *, admin: bool = False, **body: Any) -> Any:
        send = getattr(self._clients[admin], method.lower())
        response = send(f"/api/v1{path}", body, *([] if method == "GET" else ["application/json"]))
        if response.status_code >= 300:
            raise RuntimeError(f"{path} answered {response.status_code}: {response.content[:500]!r}")
        return response.json() if response.content else None

    def run_jobs(self, *kinds: str) -> None:
        """Those of these kinds, or of all, without waiting for a delay. Idle timers are left."""
        waiting = Job.objects.filter(idle=False).exclude(kind="search.embed").order_by("priority", "run_at")
        while job := (waiting.filter(kind__in=kinds) if kinds else waiting).first():
            Job.objects.filter(id=job.id).delete()
            KINDS[job.kind].handler(job)

    def settle(self) -> None:
        """What autovacuum does within a minute of a bulk load."""
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT relname FROM pg_stat_user_tables, pg_stat_force_next_flush()"
                " WHERE pg_stat_get_xact_tuples_inserted(relid) + n_mod_since_analyze > 50"
            )
            for (table,) in cursor.fetchall():
                cursor.execute(f'VACUUM ANALYZE "{table}"')

    def step(self, name: str, work: Callable[[], Any], *, times: int = 1) -> Any:
        """Records the mean cost of `work`, and gives its last result."""
        queries = 0

        def count(execute: Callable[..., Any], *arguments: Any) -> Any:
            nonlocal queries
            queries += 1
            return execute(*arguments)

        gc.collect()  # Or a short step may pay for the garbage of a long one.
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        held, database, own = _peak_megabytes(), _database_ms(), time.process_time()
        with connection.execute_wrapper(count):
            for _ in range(times):
                result = work()
        own_ms, database_ms = 1000 * (time.process_time() - own), _database_ms() - database
        self.costs[name] = Cost(
            own_ms / times, database_ms / times, queries / times, max(0, _peak_megabytes() - held)
        )
        return result


@contextlib.contextmanager
def trial(subjects: list[Subject], size: int) -> Iterator[Trial]:
    with connection.cursor() as cursor:  # So that one server process does all the work that is counted.
        cursor.execute("SET max_parallel_workers_per_gather = 0")
    begun = Trial(subjects, size)
    with use_tenant(begun.agent.tenant_id):
        yield begun


def _database_ms() -> float:
    return int(Path(f"/proc/{connection.connection.info.backend_pid}/schedstat").read_text().split()[0]) / 1e6


def _peak_megabytes() -> float:
    [kilobytes] = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024

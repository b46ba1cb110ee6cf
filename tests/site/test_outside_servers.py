"""What an outside PostgreSQL and a broker must be, and what the operator is told when they are not."""

import os
import ssl
import subprocess
import sys
from uuid import uuid4

import psycopg
import pytest
import redis
from kombu import Connection
from psycopg.conninfo import make_conninfo

from benchmarks.fault_servers import running_redis
from memwarden.site import installation
from memwarden.site.installation import InstallationError
from memwarden.site.stack import database, schema
from memwarden.site.stack.broker import Transport

WAKE = """
from memwarden.site.environment import set_up_django
set_up_django()
from memwarden.site.celery import run_due_jobs
run_due_jobs.apply_async()
"""


@pytest.fixture
def new_database(monkeypatch):
    """Makes an empty one the installation's. Its role is no superuser, and has an awkward password."""
    name, server = f"outside_{uuid4().hex}", installation.database_dsn()

    def make(options=f"OWNER {name}", *as_superuser):
        admin.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        with psycopg.connect(server, dbname=name, autocommit=True) as inside:
            for statement in as_superuser:
                inside.execute(statement)
        dsn = make_conninfo(server, dbname=name, password="a b'://[@", options=f"-c role={name}")
        monkeypatch.setenv("MEMWARDEN_DATABASE_URL", dsn)
        return database.connect()

    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name}")
        yield make
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
        admin.execute(f"DROP ROLE {name}")


@pytest.mark.parametrize(
    ("options", "step", "sentence"),
    [
        (["ENCODING 'LATIN1' LOCALE 'C' LOCALE_PROVIDER libc"], schema._require_fit_server, "is LATIN1"),
        ([""], schema._require_fit_server, "may not create tables"),
        ([""], schema._install_pgmq, "permission denied.*MEMWARDEN_BROKER_URL"),
        ([], schema._install_pgvector, "as a superuser"),
        (
            ["", "CREATE SCHEMA aside", "CREATE EXTENSION vector SCHEMA aside"],
            schema._install_pgvector,
            "0.7",
        ),
    ],
)
def test_a_database_that_cannot_serve_is_refused_in_a_sentence(new_database, options, step, sentence):
    with new_database(*options) as session, pytest.raises(InstallationError, match=sentence):
        step(session)


def test_wake_ups_that_a_busy_worker_holds_do_not_count_as_waiting_and_none_is_archived(new_database):
    with new_database() as session:
        schema._require_fit_server(session)
        schema._install_pgmq(session)
        with Connection(transport=Transport) as broker, broker.SimpleQueue("wake") as queue:
            for _ in range(3):
                queue.put({})
            held = [queue.get_nowait(), queue.get_nowait()]
            assert broker.default_channel._size("wake") == 1
            for message in [*held, queue.get_nowait()]:
                message.ack()
        assert (
            not session.execute("TABLE pgmq.q_wake").rowcount + session.execute("TABLE pgmq.a_wake").rowcount
        )


def test_redis_is_shared_with_another_celery_project_without_touching_its_keys_or_settings(tmp_path):
    with running_redis(tmp_path) as server:
        ours = server.environment["MEMWARDEN_BROKER_URL"]
        theirs = {"CELERY_BROKER_URL": "memory://", "CELERY_BROKER_WRITE_URL": "memory://"}
        subprocess.run([sys.executable, "-c", WAKE], env=os.environ | server.environment | theirs, check=True)
        with redis.Redis.from_url(ours) as client:
            assert client.llen("memwarden:memwarden") == 1
            assert all(key.startswith(b"memwarden:") for key in client.scan_iter())


@pytest.mark.parametrize("url", ["rediss://cache.example", "rediss://cache.example/0?ssl_ca_certs=ca.pem"])
def test_redis_over_tls_must_prove_who_it_is(monkeypatch, url):
    monkeypatch.setenv("MEMWARDEN_BROKER_URL", url)

    assert Connection(installation.broker_url()).ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED


def test_a_broker_password_that_breaks_the_url_is_not_quoted(monkeypatch):
    monkeypatch.setenv("MEMWARDEN_BROKER_URL", "redis://:hunter2/x@cache.example:6379/0")

    with pytest.raises(InstallationError, match="percent-encode") as refusal:
        installation.broker_url()
    assert "hunter2" not in refusal.value.message

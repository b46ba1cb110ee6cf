"""Gets a command to a running database: an outside one, the one `up` runs, or one started for the while."""

import contextlib
import os
import time
from collections.abc import Iterator

import psycopg
from django.db import connection

from memwarden.site import installation
from memwarden.site.installation import InstallationError
from memwarden.site.stack.postgres import EmbeddedPostgres
from memwarden.site.stack.supervisor import POLL_SECONDS

CONNECT_SECONDS = 5
UP_WAIT_SECONDS = 60
_UP_LOCK = "up.lock"


@contextlib.contextmanager
def only_up() -> Iterator[None]:
    """Marks the data directory as in use by this `up`. The system lifts the mark when the process ends."""
    with installation.data_file(_UP_LOCK).open("a") as lock:
        try:
            os.lockf(lock.fileno(), os.F_TLOCK, 0)
        except (BlockingIOError, PermissionError):
            raise InstallationError(
                f"Memwarden is already running on {installation.data_dir()}: "
                "stop it first, or set MEMWARDEN_DATA to another directory."
            ) from None
        yield


def up_is_running() -> bool:
    try:
        with (installation.data_dir() / _UP_LOCK).open() as lock:
            os.lockf(lock.fileno(), os.F_TEST, 0)
    except FileNotFoundError:
        return False
    except (BlockingIOError, PermissionError):
        return True
    return False


def connect() -> psycopg.Connection:
    """A connection outside Django's pool, which would wait half a minute for a database that is down."""
    try:
        return psycopg.connect(installation.database_dsn(), autocommit=True, connect_timeout=CONNECT_SECONDS)
    except psycopg.OperationalError as error:
        reason = str(error).splitlines()[0].removeprefix("connection failed: ")
        raise InstallationError(f"Cannot reach the database ({reason}).") from None


@contextlib.contextmanager
def taking_turns() -> Iterator[psycopg.Connection]:
    """For set-up that several processes, on any machines, may attempt at once."""
    with connect() as session:
        session.execute("SELECT pg_advisory_lock(hashtext('memwarden.set-up'))")
        yield session


def close_pool() -> None:
    """Before the database stops under it, which the pool would report as a fault."""
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


def is_running() -> bool:
    """False if the embedded database is stopped. Waits for an `up` that is still starting."""
    if not installation.database_is_embedded():
        connect().close()
        return True
    deadline = time.monotonic() + UP_WAIT_SECONDS
    while up_is_running():
        try:
            connect().close()
        except InstallationError:
            if time.monotonic() > deadline:
                raise
            time.sleep(POLL_SECONDS)
        else:
            return True
    return False


def require_running() -> None:
    if not is_running():
        raise InstallationError(
            f"Memwarden is not running on {installation.data_dir()}: "
            "start it with `memwarden up`, or set MEMWARDEN_DATABASE_URL."
        )


def running_database() -> contextlib.AbstractContextManager[object]:
    return contextlib.nullcontext() if is_running() else EmbeddedPostgres()

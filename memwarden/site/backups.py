"""The whole database as one file, through PostgreSQL's own programs. Knows no Django."""

import os
import subprocess
from pathlib import Path
from typing import Any

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from memwarden.site import installation
from memwarden.site.installation import InstallationError
from memwarden.site.stack import database
from memwarden.site.stack.binaries import postgres_bin

# The broker's schema is left out: it only wakes workers.
_OURS = ["--schema=public", "--no-owner", "--no-privileges"]

# pg_restore's own --clean would leave the tables that are newer than the backup.
_EMPTY = b"""
    BEGIN;
    SET client_min_messages = error;
    CREATE EXTENSION IF NOT EXISTS vector;
    SELECT format('DROP TABLE IF EXISTS public.%I CASCADE', tablename) FROM pg_tables
    WHERE schemaname = 'public' \\gexec
    SELECT format('DROP FUNCTION %s CASCADE', oid::regprocedure) FROM pg_proc
    WHERE pronamespace = 'public'::regnamespace
        AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e') \\gexec
"""


def dump(file: str) -> None:
    with _connected("pg_dump", "--format=custom", f"--file={file}", *_OURS) as dumping:
        _finish(dumping, "The backup failed")


def check(backup: Path) -> None:
    listing = subprocess.run([postgres_bin() / "pg_restore", "--list", backup], capture_output=True)
    if b" TABLE DATA public spaces_space " not in listing.stdout:
        raise InstallationError(f"{backup} is not a backup of Memwarden.")


def require_sole_use() -> None:
    """A running process would go on serving what it holds in memory."""
    with database.connect() as session:
        others = session.execute(
            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() "
            "AND usename IS NOT NULL AND coalesce(backend_type, 'client backend') = 'client backend'"
        ).rowcount
    if others or database.up_is_running():
        raise InstallationError("Stop Memwarden, and all else that is connected to its database, first.")


def is_empty() -> bool:
    with database.connect() as session:
        return not session.execute("SELECT FROM pg_tables WHERE schemaname = 'public'").rowcount


def replace_database(backup: Path) -> None:
    """One transaction, committed only once the backup has been read to its end."""
    options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    with _connected("psql", *options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0) as loading:
        assert loading.stdin
        loading.stdin.write(_EMPTY)
        reading = subprocess.run(
            [postgres_bin() / "pg_restore", "--file=-", *_OURS, backup],
            stdout=loading.stdin,
            stderr=subprocess.PIPE,
        )
        if reading.returncode > 0:
            raise InstallationError(f"{backup} is damaged; nothing has changed.")
        _finish(
            loading, "The restore failed, and nothing has changed", b"" if reading.returncode else b"COMMIT;"
        )
        if reading.returncode:
            raise InstallationError("The restore was interrupted; nothing has changed.")


def _connected(program: str, *options: str, **streams: Any) -> subprocess.Popen[bytes]:
    connection = conninfo_to_dict(installation.database_dsn())
    # Every user of the machine can read a command line.
    password = {"PGPASSWORD": str(connection.pop("password"))} if "password" in connection else {}
    return subprocess.Popen(
        [postgres_bin() / program, f"--dbname={make_conninfo('', **connection)}", *options],
        env=os.environ | password,
        stderr=subprocess.PIPE,
        **streams,
    )


def _finish(process: subprocess.Popen[bytes], failure: str, last_input: bytes | None = None) -> None:
    complaint = process.communicate(last_input)[1].decode(errors="replace").strip()
    if process.returncode:
        raise InstallationError(f"{failure} ({complaint.partition(chr(10))[0]}).")

"""Brings the database's tables up to date."""

import click
import pgmq
import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from foundation.encryption import keyring
from foundation.encryption.wrapping import Locked
from memwarden.site import installation
from memwarden.site.installation import InstallationError
from memwarden.site.stack import database

# On an older one, Django silently leaves out the constraints that keep one space for each subject.
OLDEST_POSTGRES = 15


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    """Stops, before any change, if the encryption key does not fit the data."""
    database.connect().close()  # Says in one sentence if it cannot be reached.
    unlock()
    update_tables()
    unlock()


def unlock() -> None:
    try:
        keyring.unlock()
    except Locked as problem:
        raise InstallationError(str(problem)) from None


def update_tables() -> None:
    with database.taking_turns() as session:
        if has_pending_migrations():
            click.echo("Setting up the database's tables…", err=True)
            _require_fit_server(session)
            _install_pgvector(session)
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        if installation.broker_url() == installation.DATABASE_BROKER:
            _install_pgmq(session)


def _require_fit_server(session: psycopg.Connection) -> None:
    if (version := session.info.server_version // 10_000) < OLDEST_POSTGRES:
        raise InstallationError(f"Memwarden needs PostgreSQL {OLDEST_POSTGRES} or later, not {version}.")
    if (encoding := session.info.parameter_status("server_encoding")) != "UTF8":
        raise InstallationError(f"The database's encoding is {encoding}: create one with ENCODING 'UTF8'.")
    if not session.execute("SELECT WHERE has_schema_privilege(current_schema(), 'CREATE')").rowcount:
        raise InstallationError("Memwarden's role may not create tables: make it the database's owner.")


def _install_pgvector(session: psycopg.Connection) -> None:
    try:
        session.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.DatabaseError as error:
        raise InstallationError(
            f"The database needs pgvector ({error.diag.message_primary}): "
            "install it and run `CREATE EXTENSION vector` as a superuser."
        ) from None
    if not session.execute("SELECT WHERE to_regtype('halfvec') IS NOT NULL").rowcount:
        raise InstallationError(
            "The database needs pgvector 0.7 or later, in a schema on the role's search_path: "
            "install it and run `ALTER EXTENSION vector UPDATE`."
        )


def _install_pgmq(session: psycopg.Connection) -> None:
    if session.execute("SELECT FROM pg_namespace WHERE nspname = 'pgmq'").rowcount:
        return
    try:
        pgmq.install_pgmq_from_sql(conn=session)
    except pgmq.PGMQInstallError as error:
        raise InstallationError(
            f"Cannot set up the queue in the database ({str(error.__cause__).splitlines()[0]}): "
            "make Memwarden's role the database's owner, or set MEMWARDEN_BROKER_URL."
        ) from None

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


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    """Stops, before any change, if the encryption key does not fit the data."""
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
            _install_pgvector(session)
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        if installation.broker_url() == installation.DATABASE_BROKER:
            _install_pgmq(session)


def _install_pgvector(session: psycopg.Connection) -> None:
    try:
        session.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.DatabaseError as error:
        raise InstallationError(
            f"The database needs pgvector ({error.diag.message_primary}): "
            "install it and run `CREATE EXTENSION vector` as a superuser."
        ) from None


def _install_pgmq(session: psycopg.Connection) -> None:
    if not session.execute("SELECT FROM pg_namespace WHERE nspname = 'pgmq'").rowcount:
        pgmq.install_pgmq_from_sql(dsn=installation.database_dsn())

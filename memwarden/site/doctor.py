"""Checks an installation without changing it. Each check says what it found, or raises what is wrong."""

import shutil

import click
from django.db import DatabaseError

from foundation.encryption.keyring import current_cipher
from foundation.encryption.wrapping import Locked
from foundation.jobs.models import Job
from foundation.text.embedder import EmbedderUnavailable, current_embedder
from memwarden.site import celery, installation
from memwarden.site.installation import InstallationError
from memwarden.site.stack import database, schema

LEAST_FREE_BYTES = 1_000_000_000


def disk() -> str:
    free = shutil.disk_usage(installation.data_file("")).free
    finding = f"{free / 1e9:.1f} GB free in {installation.data_dir()}"
    if free < LEAST_FREE_BYTES:
        raise InstallationError(f"Only {finding}.")
    return finding


def tables() -> str:
    if schema.has_pending_migrations():
        raise InstallationError("Migrations are pending; the next start applies them.")
    with database.connect() as session:
        [(server, vector)] = session.execute(
            "SELECT current_setting('server_version'), extversion FROM pg_extension WHERE extname = 'vector'"
        )
    return f"PostgreSQL {server} with pgvector {vector}, fully migrated"


def encryption() -> str:
    try:
        cipher = current_cipher()
    except Locked as problem:
        raise InstallationError(str(problem)) from None
    return f"on, with data key {cipher.id.hex()}" if cipher else "off: personal text is stored as it is"


def broker() -> str:
    try:
        with celery.app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception as error:  # Each transport has errors of its own.
        raise InstallationError(f"Cannot reach the broker ({type(error).__name__}).") from None
    return "reachable"


def embedder() -> str:
    model = current_embedder()
    return f"{model.name}, {model.embed(['probe']).shape[1]} dimensions"


def jobs() -> str:
    if failed := Job.across_tenants.filter(status=Job.Status.FAILED).count():
        raise InstallationError(f"{failed} failed; an admin can retry them in the console.")
    return "none failed"


def examine() -> bool:
    healthy = True
    for check in (disk, tables, encryption, broker, embedder, jobs):
        try:
            click.echo(f"ok       {check.__name__:10} {check()}")
        except (InstallationError, EmbedderUnavailable, DatabaseError) as problem:
            click.echo(f"PROBLEM  {check.__name__:10} {str(problem).splitlines()[0]}")
            healthy = False
    return healthy

"""`memwarden backup` and `memwarden restore`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from memwarden.site import backups
from memwarden.site.encryption_command import require_key_of
from memwarden.site.environment import installation_open
from memwarden.site.installation import InstallationError

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)

ledger_option = click.option(
    "--ledger",
    "ledgers",
    type=EXISTING_FILE,
    multiple=True,
    help="Another machine's or installation's ledger of erasures, to take into this one's. May be repeated.",
)


@contextmanager
def creating(file: Path) -> Iterator[IO[bytes]]:
    """The file appears only when it is whole and on disk, and only its owner may read it."""
    from memwarden.workflows.ledger import sync_folder

    if file.exists():
        raise InstallationError(f"{file} exists already: choose another name.")
    try:
        with tempfile.NamedTemporaryFile(dir=file.parent, prefix=f".{file.name}.") as draft:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            file.hardlink_to(draft.name)
        sync_folder(file.parent)
    except OSError as error:
        raise InstallationError(f"Cannot write {file} ({error.strerror}).") from None


@click.command()
@click.argument("file", type=NEW_FILE)
def backup(file: Path) -> None:
    """Write the whole database to a new file. Memwarden may be running."""
    with installation_open(migrate=False):
        from memwarden.workflows import ledger

        if backups.is_empty():
            raise InstallationError("This installation has never been started: check MEMWARDEN_DATA.")
        ledger.append([])  # So that a restore can tell an empty ledger from a lost one.
        with creating(file) as draft:
            backups.dump(draft.name)
        click.echo(f"Backed up to {file}. Keep the secret key and {ledger.path()} safe too.")


@click.command()
@click.argument("file", type=EXISTING_FILE)
@ledger_option
@click.option("--without-ledger", is_flag=True, help="Go on though the ledger of erasures is lost.")
@click.option("--yes", is_flag=True, help="Do not ask before replacing the database.")
def restore(file: Path, ledgers: tuple[Path, ...], without_ledger: bool, yes: bool) -> None:
    """Replace the database with a backup, less what was erased or revoked since. Stop Memwarden first."""
    backups.check(file)
    require_key_of(file)
    with installation_open(migrate=False, unlock=False):
        from foundation.tenants.current import use_tenant
        from foundation.tenants.models import Tenant
        from memwarden.site.stack import schema
        from memwarden.workflows import ledger, purging, reapplying

        if not (ledgers or without_ledger or ledger.path().exists()):
            raise InstallationError(
                f"There is no ledger of erasures at {ledger.path()}, so whoever was erased after this backup "
                "would come back. Give the ledger with --ledger, or --without-ledger if it is lost."
            )
        backups.require_sole_use()
        if not (yes or backups.is_empty()):
            click.confirm("All that was written after the backup will be lost. Replace it?", abort=True)
        ledger.adopt(ledgers)
        backups.replace_database(file)
        schema.migrate()
        count = reapplying.reapply_everywhere()
        for tenant in Tenant.objects.all():
            with use_tenant(tenant.id):
                purging.purge_unfinished()
    click.echo(f"Restored {file}. Erasures and removals applied again: {count}.")

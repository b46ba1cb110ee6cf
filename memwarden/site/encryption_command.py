"""`memwarden encryption`."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from foundation.encryption import keyring, wrapping
from foundation.encryption.cipher import Unreadable
from foundation.encryption.keyring import State
from foundation.encryption.wrapping import VARIABLE, Locked
from memwarden.site import backups
from memwarden.site.environment import installation_open
from memwarden.site.installation import InstallationError
from memwarden.site.stack import database
from memwarden.site.stack.binaries import postgres_bin

_CLOSING_SECONDS = 2


@click.group()
def encryption() -> None:
    """Encryption of personal text, under the key in MEMWARDEN_ENCRYPTION_KEY."""


@encryption.command("new-key")
def new_key() -> None:
    """Print a new random key. Nothing changes until you set it."""
    click.echo(wrapping.new_operator_key())


@encryption.command()
def status() -> None:
    """Say whether the data is encrypted, and exit with 1 if the key that is set does not fit."""
    with installation_open(migrate=False):
        from memwarden.site import doctor

        click.echo(f"Encryption is {doctor.encryption()}.")


@encryption.command()
@click.option("--data-key", is_flag=True, help="Also encrypt everything afresh. Stop Memwarden first.")
def rotate(data_key: bool) -> None:
    """Move to the first key of MEMWARDEN_ENCRYPTION_KEY=new,old. Memwarden may be running."""
    with _opened() as state:
        if data_key and state.data_key:
            _rewrite(encrypted=True)
        else:
            from foundation.encryption import rewriting

            with database.connect() as session:
                rewriting.rewrap(session)
    click.echo(f"Only the first key in {VARIABLE} opens the data now. Older backups need their own.")


@encryption.command()
def encrypt() -> None:
    """Encrypt an installation that has run without a key. Stop Memwarden first."""
    with _opened() as state:
        if state.data_key:
            keyring.cipher_for(state)
        else:
            _rewrite(encrypted=True)
    click.echo("The data is encrypted. Older backups and the write-ahead log may still hold plain text.")


@encryption.command()
@click.confirmation_option(prompt="Store all personal text unencrypted?")
def decrypt() -> None:
    """Go back to running without a key. Stop Memwarden first."""
    with _opened() as state:
        if state.data_key or state.is_rewriting:
            _rewrite(encrypted=False)
    click.echo(f"The data is not encrypted. Unset {VARIABLE}.")


@encryption.command()
def resume() -> None:
    """Finish an `encrypt`, `decrypt` or `rotate --data-key` that was cut short."""
    with _opened() as state:
        if state.is_rewriting:
            _finish()
    click.echo("Nothing is left to rewrite.")


@contextmanager
def _opened() -> Iterator[State]:
    with installation_open(migrate=False, unlock=False):
        from memwarden.site.stack import schema

        try:
            wrapping.operator_keys()
            schema.update_tables()
            database.close_pool()
            with database.connect() as session:
                state = keyring.settled(session)
            assert state
            yield state
        except Locked as problem:
            raise InstallationError(str(problem)) from None
        except Unreadable:
            raise InstallationError(
                "A stored value was altered and cannot be read: restore a backup."
            ) from None


def _rewrite(*, encrypted: bool) -> None:
    from foundation.encryption import rewriting

    _require_sole_use()
    with database.connect() as session:
        rewriting.begin(session, encrypted=encrypted)
    _finish()


def _finish() -> None:
    from foundation.encryption import rewriting

    _require_sole_use()  # Whoever connects from now on is refused; this finds those who came just before.
    with database.connect() as session:
        for progress in rewriting.finish(session):
            click.echo(progress, err=True)


def _require_sole_use() -> None:
    """The server takes a moment to notice the connections that this command has closed."""
    deadline = time.monotonic() + _CLOSING_SECONDS
    while time.monotonic() < deadline:
        with suppress(InstallationError):
            return backups.require_sole_use()
        time.sleep(0.1)
    return backups.require_sole_use()


def require_key_of(backup: Path) -> None:
    """So that a backup which could not be read never replaces the database."""
    command = [postgres_bin() / "pg_restore", "--data-only", f"--table={keyring.TABLE}", "--file=-", backup]
    script = subprocess.run(command, capture_output=True, text=True).stdout  # type: ignore[arg-type]
    names, found, rows = script.partition(") FROM stdin;\n")
    if not found:  # It is damaged, which the restore itself reports.
        return
    row = dict(zip(names.rpartition("(")[2].split(", "), rows.partition("\n")[0].split("\t"), strict=False))
    stored = row.get("data_key", "")
    try:
        if stored.startswith(r"\\x"):
            wrapping.cipher_of(bytes.fromhex(stored[3:]))
        elif wrapping.operator_keys():
            raise Locked(f"It is not encrypted: restore it without {VARIABLE}, then encrypt the data.")
    except Locked as problem:
        raise InstallationError(f"Cannot restore {backup}; nothing has changed. {problem}") from None

"""The installation's data key, and this process's copy of it.

An installation is wholly plain or wholly encrypted, and does not start in between. So no value is ever
taken for ciphertext by its looks.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from uuid import UUID
from weakref import WeakSet

import psycopg
from django.db import OperationalError, connection

from foundation.encryption import wrapping
from foundation.encryption.cipher import Cipher
from foundation.encryption.wrapping import VARIABLE, Locked

TABLE = "spaces_keyring"
_CONNECT_SECONDS = 5

Session = psycopg.Connection[Any]


class State(NamedTuple):
    """The row of `Keyring`."""

    data_key: bytes | None
    is_rewriting: bool = False
    next_data_key: bytes | None = None
    rewritten_table: str = ""
    rewritten_id: UUID | None = None


class DataKeyChanged(OperationalError):
    """The data was rewritten while this process was cut off from the database. It must be restarted."""


# Empty until unlocked; then the cipher, or None for a plain installation.
_held: list[Cipher | None] = []
_checked: WeakSet[Session] = WeakSet()


def current_cipher() -> Cipher | None:
    if not _held:
        unlock()
        if not _held:
            raise Locked("The database has not been set up: start Memwarden first.")
    return _held[0]


def unlock() -> None:
    """Reads the data key afresh, or raises Locked. Does nothing before the tables are made."""
    wrapping.operator_keys()
    with own_session() as session:
        state = settled(session)
    _held[:] = [cipher_for(state)] if state else []


def cipher_for(state: State) -> Cipher | None:
    if state.is_rewriting:
        raise Locked("The data is being rewritten. If that has stopped, run `memwarden encryption resume`.")
    if wrapping.operator_keys() and not state.data_key:
        raise Locked(
            f"{VARIABLE} is set, but the data is not encrypted: "
            "stop Memwarden and run `memwarden encryption encrypt`, or unset it."
        )
    return wrapping.cipher_of(state.data_key)


@contextmanager
def own_session() -> Iterator[Session]:
    """Outside the caller's transaction, which may be rolled back or be in the middle of a COPY."""
    options: dict[str, Any] = {"connect_timeout": _CONNECT_SECONDS} | connection.get_connection_params()
    with connection.wrap_database_errors, psycopg.connect(**options, autocommit=True) as session:
        yield session


def settled(session: Session) -> State | None:
    """The first process to ask decides: a new installation is encrypted if that process has a key."""
    if not _has_table(session):
        return None
    if not read(session):
        is_new = not session.execute("SELECT FROM spaces_space LIMIT 1").rowcount
        state = State(wrapping.new_data_key() if is_new and wrapping.operator_keys() else None)
        session.execute(
            f"INSERT INTO {TABLE} (id, {_COLUMNS}) VALUES (1, {_VALUES}) ON CONFLICT DO NOTHING", state
        )
    return read(session)


_COLUMNS, _VALUES = ", ".join(State._fields), ", ".join(["%s"] * len(State._fields))


def read(session: Session, *, lock: bool = False) -> State | None:
    row = session.execute(f"SELECT {_COLUMNS} FROM {TABLE} {'FOR UPDATE' if lock else ''}").fetchone()
    return State(*row) if row else None


def write(session: Session, state: State) -> None:
    session.execute(f"UPDATE {TABLE} SET ({_COLUMNS}) = ({_VALUES})", state)


def _has_table(session: Session) -> bool:
    return bool(session.execute("SELECT WHERE to_regclass(%s) IS NOT NULL", [TABLE]).rowcount)


def refuse_stale_key(connection: Any, **_: Any) -> None:
    """A rewrite waits for every connection to close, so each needs checking only once."""
    session = connection.connection
    if not _held or session in _checked:
        return
    with connection.wrap_database_errors:
        state = read(session) if _has_table(session) else None
    if state and (state.is_rewriting or wrapping.id_of(state.data_key) != (_held[0] and _held[0].id)):
        connection.close()
        raise DataKeyChanged
    _checked.add(session)

"""Moves every sealed column to another data key, or from or to none. Nothing else may be connected.

Each batch commits with the note of how far it came, so a rewrite that is killed goes on from there.
"""

import time
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import JSONField
from psycopg.types.json import Jsonb

from foundation.encryption import keyring, wrapping
from foundation.encryption.fields import Sealed, sealed_fields
from foundation.encryption.keyring import Session, State

BATCH = 500
_BEFORE_ALL = UUID(int=0)


def sealed_tables() -> dict[str, list[Sealed[Any, Any]]]:
    found = {model._meta.db_table: sealed_fields(model) for model in apps.get_models()}
    return {table: found[table] for table in sorted(found) if found[table]}


def rewrap(session: Session) -> None:
    """Safe while processes run: the data key, which they hold, stays the same."""
    with session.transaction():
        state = _locked(session)
        if not keyring.cipher_for(state) or not state.data_key:
            raise wrapping.Locked("The data is not encrypted, so there is no key to rotate.")
        keyring.write(session, State(wrapping.rewrapped(state.data_key)))


def begin(session: Session, *, encrypted: bool) -> None:
    with session.transaction():
        state = _locked(session)
        if state.is_rewriting:
            keyring.cipher_for(state)
        wrapping.cipher_of(state.data_key)  # A wrong key must not leave the installation unable to start.
        next_key = wrapping.new_data_key() if encrypted else None
        keyring.write(session, State(state.data_key, True, next_key))


def finish(session: Session) -> Iterator[str]:
    """Says how far it has come."""
    tables = sealed_tables()
    for table, fields in tables.items():
        while _rewrite_batch(session, table, fields):
            pass
        session.execute(f'ANALYZE "{table}"')  # The planner keeps samples of each column.
        yield f"Rewrote {table}."
    yield "Waiting for the server's older transactions to end, then clearing out the old rows…"
    _outlast_transactions(session)
    for table in [*tables, "pg_statistic"]:
        session.execute(f'VACUUM FULL "{table}"')
    with session.transaction():
        if (state := _locked(session)).is_rewriting:
            keyring.write(session, State(state.next_data_key))


def _outlast_transactions(session: Session) -> None:
    """Until then, even for a transaction in another database, VACUUM FULL would copy the old rows too."""
    [(now,)] = session.execute("SELECT pg_current_xact_id()::text")
    while session.execute("SELECT WHERE pg_snapshot_xmin(pg_current_snapshot()) < %s::xid8", [now]).rowcount:
        time.sleep(0.2)


def _rewrite_batch(session: Session, table: str, fields: list[Sealed[Any, Any]]) -> bool:
    columns = ", ".join(f'"{field.column}"' for field in fields)
    with session.transaction():
        state = _locked(session)
        old, new = wrapping.cipher_of(state.data_key), wrapping.cipher_of(state.next_data_key)
        if not state.is_rewriting or state.rewritten_table > table:
            return False
        after = state.rewritten_id if state.rewritten_table == table else _BEFORE_ALL
        rows = session.execute(
            f'SELECT id, {columns} FROM "{table}" WHERE id > %s ORDER BY id LIMIT {BATCH}', [after]
        ).fetchall()
        if not rows:
            return False

        def moved(field: Sealed[Any, Any], stored: Any) -> Any:
            value = field.to_stored(field.from_stored(stored, old), new)
            return Jsonb(value) if isinstance(field, JSONField) and value is not None else value

        session.execute(f'ALTER TABLE "{table}" DISABLE TRIGGER USER')  # Versions refuse any edit.
        session.cursor().executemany(
            f'UPDATE "{table}" SET ({columns}) = ROW({", ".join(["%s"] * len(fields))}) WHERE id = %s',
            [[*map(moved, fields, values), row_id] for row_id, *values in rows],
        )
        session.execute(f'ALTER TABLE "{table}" ENABLE TRIGGER USER')
        keyring.write(session, state._replace(rewritten_table=table, rewritten_id=rows[-1][0]))
    return True


def _locked(session: Session) -> State:
    state = keyring.read(session, lock=True)
    assert state
    return state

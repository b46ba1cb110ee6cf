"""The checked batches of a file wait on disk, so that memory does not grow with the file."""

import sqlite3
import weakref
from collections.abc import Callable, Iterator

import orjson
from pydantic import BaseModel

from memwarden.workflows.importing.batches import CONTENT, Batch

BATCH_SIZE = 500

_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE batches (number INTEGER PRIMARY KEY, home BLOB, size INTEGER, heading TEXT);
    CREATE INDEX batches_by_home ON batches (home);
    CREATE TABLE items (batch INTEGER, part TEXT, item TEXT);
    CREATE INDEX items_by_batch ON items (batch);
    CREATE TABLE counts (key TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;
    CREATE TABLE firsts (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
"""


class Spool:
    """Iterating gives the batches in the order in which they began."""

    def __init__(self) -> None:
        # With no name, SQLite keeps a private file that it has already unlinked: not even a crash leaves it.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.executescript(_TABLES)

    def add(
        self, home: tuple[object, ...], part: str, item: BaseModel, *, begin: Callable[[], Batch]
    ) -> None:
        """Into the `part` of that home's newest batch, or of a new one."""
        run, key = self._database.execute, orjson.dumps(tuple(home))
        newest = run("SELECT number, size FROM batches WHERE home = ? ORDER BY number DESC LIMIT 1", [key])
        number, size = newest.fetchone() or (None, BATCH_SIZE)
        if size >= BATCH_SIZE:
            heading = begin().model_dump_json(exclude=CONTENT)
            number = run("INSERT INTO batches VALUES (NULL, ?, 0, ?)", [key, heading]).lastrowid
        run("UPDATE batches SET size = size + 1 WHERE number = ?", [number])
        run("INSERT INTO items VALUES (?, ?, ?)", [number, part, item.model_dump_json(exclude_none=True)])

    def count(self, key: str) -> int:
        """How often it has been given this key, this time included."""
        upsert = "INSERT INTO counts VALUES (?, 1) ON CONFLICT (key) DO UPDATE SET count = count + 1"
        self._database.execute(upsert, [key])
        return int(self._database.execute("SELECT count FROM counts WHERE key = ?", [key]).fetchone()[0])

    def first(self, key: str, value: str) -> str:
        """The value that first came with this key."""
        if self._database.execute("INSERT OR IGNORE INTO firsts VALUES (?, ?)", [key, value]).rowcount:
            return value
        return str(self._database.execute("SELECT value FROM firsts WHERE key = ?", [key]).fetchone()[0])

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM batches").fetchone()[0])

    @property
    def size(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM items").fetchone()[0])

    def __iter__(self) -> Iterator[Batch]:
        run = self._database.execute
        for number, heading in run("SELECT number, heading FROM batches ORDER BY number"):
            fields = orjson.loads(heading)
            for part, item in run("SELECT part, item FROM items WHERE batch = ? ORDER BY rowid", [number]):
                fields.setdefault(part, []).append(orjson.loads(item))
            yield Batch.model_validate(fields)

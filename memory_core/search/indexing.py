"""Writes to the search index. Each joins the caller's transaction, which holds the space's lock."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db.models import F

from foundation.compiled import insert_all, run_prepared
from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space
from foundation.text.tokens import count_tokens
from memory_core.search.analysis import ANALYZER, analyse, hash_labels, hash_scene, hash_speaker
from memory_core.search.jobs import embed_passages
from memory_core.search.models import Passage


@dataclass(frozen=True)
class Entry:
    id: UUID
    """The item's own id."""
    kind: str
    text: str
    said_at: datetime
    """In the speaker's own UTC offset, where that is known."""
    thread_id: UUID | None = None
    """Its thread; for a chunk, its document."""
    position: int = 0
    role: str = ""
    speaker: str = ""
    scene: str = ""
    valid_from: datetime | None = None
    """When it was said, unless given."""
    valid_until: datetime | None = None
    importance: float = 0.5
    trust: float = 1.0
    metadata: Mapping[str, object] = field(default_factory=dict)
    tokens: int = 0
    """Counted here, unless given."""
    thread_only: bool = False
    """Found only by a search that names its thread."""


def index(space: Space, entries: Iterable[Entry], *, are_new: bool = False) -> None:
    """Adds the entries, or replaces those of the same ids. They are found by keyword at once."""
    by_id = {entry.id: entry for entry in entries}
    if not by_id:
        return
    first = space.advance(len(by_id))
    if not are_new:
        _delete(space, by_id)
    insert_all([_passage(space, entry, seq) for seq, entry in enumerate(by_id.values(), first)])
    enqueue(embed_passages, space=space)


def unindex(space: Space, ids: Iterable[UUID]) -> None:
    if _delete(space, ids):
        Space.objects.filter(id=space.id).update(resets=F("resets") + 1)
        space.refresh_from_db(fields=["resets"])


def end_validity(space: Space, ids: Iterable[UUID], at: datetime) -> None:
    """From now on they are found only with an `as_of` before `at`. An earlier end stands."""
    if distinct := list(set(ids)):
        run_prepared(
            """
            UPDATE search_passage SET valid_until = least(valid_until, %s), seq = %s + ended.number - 1
            FROM unnest(%s::uuid[]) WITH ORDINALITY AS ended (id, number)
            WHERE search_passage.id = ended.id AND space_id = %s
            """,
            [at, space.advance(len(distinct)), distinct, space.id],
        )


def _delete(space: Space, ids: Iterable[UUID]) -> bool:
    # The comparison of spaces is hidden from the planner, which might otherwise read the whole space.
    sql = "DELETE FROM search_passage WHERE id = ANY(%s::uuid[]) AND (space_id = %s) IS TRUE RETURNING 1"
    return bool(run_prepared(sql, [list(ids), space.id]))


def _passage(space: Space, entry: Entry, seq: int) -> Passage:
    return Passage(
        id=entry.id,
        space_id=space.id,
        seq=seq,
        kind=entry.kind,
        thread_id=entry.thread_id,
        position=entry.position,
        thread_only=entry.thread_only,
        by_assistant=entry.role == "assistant",
        said_at=entry.said_at,
        day=entry.said_at.toordinal(),
        valid_from=entry.valid_from or entry.said_at,
        valid_until=entry.valid_until,
        importance=entry.importance,
        trust=entry.trust,
        tokens=entry.tokens or count_tokens(entry.text),
        analyzer=ANALYZER,
        labels=hash_labels(entry.metadata),
        scene=hash_scene(entry.scene),
        # A tool's name is no one's: "weather" in a query asks about the weather.
        speaker=0 if entry.role == "tool" else hash_speaker(entry.speaker),
        **analyse(entry.text)._asdict(),
    )

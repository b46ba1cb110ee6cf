"""Memories in the search index."""

from typing import Any

from foundation.compiled import CompiledQuery, Slot
from memory_core.memories.models import Memory
from memory_core.search.indexing import Entry
from memory_core.search.loaders import Shown, loads
from memory_core.threads.models import on_own_clock

_by_id = CompiledQuery(
    lambda: Memory.objects.filter(id__any=Slot("ids")).values_list(
        "id", "text", "said_at", "utc_offset_minutes", "speaker", "kind", "key", "happened_on"
    )
)


@loads("memory", _by_id)
def _shown(row: Any) -> Shown:
    memory_id, text, said_at, offset, speaker, kind, key, happened_on = row
    return Shown(
        id=memory_id,
        text=text,
        said_at=on_own_clock(said_at, offset),
        speaker=speaker,
        details={"memory_kind": kind, "key": key or None, "happened_on": happened_on},
    )


def entry_for(memory: Memory) -> Entry:
    return Entry(
        id=memory.id,
        kind="memory",
        text=memory.text,
        said_at=memory.said_at_local,
        speaker=memory.speaker,
        scene=memory.scene,
        valid_until=min(filter(None, [memory.valid_until, memory.lapses_at]), default=None),
        importance=1.0 if memory.pinned else memory.importance,
        trust=memory.confidence,
        metadata={"memory_kind": memory.kind} | ({"key": memory.key} if memory.key else {}),
    )

"""Messages as search and context assembly see them."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from foundation.compiled import CompiledQuery, Slot
from foundation.spaces.models import Space
from foundation.text.gaps import has_words
from memory_core.search.indexing import Entry, index
from memory_core.search.loaders import Shown, loads
from memory_core.threads.models import Message, on_own_clock

Reach = Message.Reach

MOST_RECENT = 100
# Low enough to rank below the message that corrects it, even where it matches the query better.
SUPERSEDED_TRUST = -2.0


def index_messages(locked: Space, messages: Iterable[Message], *, are_new: bool = False) -> None:
    index(
        locked,
        (
            Entry(
                id=message.id,
                kind="message",
                text=message.text,
                said_at=message.said_at_local,
                thread_id=message.thread_id,
                position=message.position,
                role=message.role,
                speaker=message.name,
                scene=message.scene,
                metadata=message.metadata or {},
                tokens=message.tokens,
                trust=SUPERSEDED_TRUST if message.superseded_at else 1.0,
                thread_only=message.reach == Reach.THREAD,
            )
            for message in messages
            if message.reach in (Reach.EVERYWHERE, Reach.THREAD) and has_words(message.text)
        ),
        are_new=are_new,
    )


def _columns(messages: QuerySet[Message]) -> QuerySet[Message, Any]:
    return messages.values_list(
        *("id", "text", "said_at", "utc_offset_minutes", "role", "name", "external_id", "thread__name"),
        *("superseded_at", "revision", "tool_calls", "tool_call_id", "metadata", "tokens"),
    )


_by_id = CompiledQuery(lambda: _columns(Message.objects.filter(id__any=Slot("ids"))))
_newest = CompiledQuery(
    lambda: _columns(
        Message.objects.filter(thread=Slot("thread"))
        .exclude(reach=Reach.NOWHERE)
        .order_by("-said_at", "-position")
    )[:MOST_RECENT]
)


@loads("message", _by_id)
def _shown(row: Any) -> Shown:
    (
        id_,
        text,
        said_at,
        offset,
        role,
        name,
        external_id,
        thread,
        superseded_at,
        revision,
        calls,
        call,
        metadata,
        tokens,
    ) = row
    details = {
        "external_id": external_id or None,
        "thread": thread,
        "superseded": superseded_at is not None,
        "revision": revision,
        "tool_calls": calls,
        "tool_call_id": call or None,
        "metadata": metadata,
    }
    return Shown(
        id=id_,
        text=text,
        said_at=on_own_clock(said_at, offset),
        role=role,
        speaker=name,
        quoted_tokens=tokens,
        details=details,
    )


def newest_messages(thread_id: UUID, count: int) -> list[Shown]:
    """Newest first."""
    return [_shown(row) for row in _newest(thread=thread_id)[:count]]

"""Taking sentences out of stored messages."""

from collections.abc import Collection, Iterable, Mapping
from uuid import UUID

from django.db.models import F

from foundation.spaces.models import Space
from foundation.text.quoting import GAP, count_quoted
from memory_core.search.indexing import unindex
from memory_core.threads.models import Message
from memory_core.threads.passages import has_words, index_messages

Cuts = list[tuple[int, int]]
"""The spans of a text that each became a gap, in order."""

_STOPS = ".!?。！？"


def forget_spans(
    locked: Space, spans: Mapping[UUID, Iterable[tuple[int, int]]]
) -> tuple[set[str], dict[UUID, Cuts]]:
    """Gives what it took, and from where. A gap keeps its full stop, so the next sentence stays one."""
    messages = list(Message.objects.filter(space=locked, id__in=spans))
    sentences: set[str] = set()
    cuts = {}
    for message in messages:
        text = message.text
        cuts[message.id] = [(a, a + len(text[a:b].rstrip(_STOPS))) for a, b in sorted(spans[message.id])]
        sentences.update(text[start:end].strip() for start, end in spans[message.id])
        for start, end in reversed(cuts[message.id]):
            message.text = message.text[:start] + GAP + message.text[end:]
        message.tokens = count_quoted(message.text)
    Message.objects.bulk_update(messages, ["text", "tokens"], batch_size=500)
    mark_revised(locked, [message.id for message in messages])
    return set(filter(has_words, sentences)), cuts


def place_after(cuts: Cuts, start: int, end: int) -> tuple[int, int]:
    """Where a span of the old text now stands; (0, 0) if its words went."""
    if any(first <= start and end <= last + 1 for first, last in cuts):
        return 0, 0
    for first, last in reversed(cuts):
        growth = len(GAP) - (last - first)
        start = start + growth if start >= last else min(start, first)
        end = max(end, last) + growth if end > first else end
    return start, end


def mark_revised(locked: Space, message_ids: Collection[UUID]) -> None:
    messages = Message.objects.filter(id__in=message_ids)
    messages.update(revision=F("revision") + 1)
    unindex(locked, message_ids)
    index_messages(locked, messages)

"""Taking sentences out of stored messages."""

from collections.abc import Collection, Iterable, Mapping
from uuid import UUID

from django.db.models import F

from foundation.spaces.models import Space
from foundation.text.gaps import gap_in_place_of, has_words
from foundation.text.quoting import count_quoted
from memory_core.search.indexing import unindex
from memory_core.threads.models import Message
from memory_core.threads.passages import index_messages


def forget_spans(locked: Space, spans: Mapping[UUID, Iterable[tuple[int, int]]]) -> set[str]:
    """Gives what it took. The rest keeps its place: sources, runs and the ledger hold offsets into it."""
    messages, sentences = list(Message.objects.filter(space=locked, id__in=spans)), set()
    for message in messages:
        for start, end in spans[message.id]:
            sentence = message.text[start:end]
            sentences.add(sentence.strip())
            message.text = message.text[:start] + gap_in_place_of(sentence) + message.text[end:]
        message.text = message.text.rstrip()
        message.tokens = count_quoted(message.text)
    Message.objects.bulk_update(messages, ["text", "tokens"], batch_size=500)
    mark_revised(locked, [message.id for message in messages])
    return set(filter(has_words, sentences))


def mark_revised(locked: Space, message_ids: Collection[UUID]) -> None:
    messages = Message.objects.filter(id__in=message_ids)
    messages.update(revision=F("revision") + 1)
    unindex(locked, message_ids)
    index_messages(locked, messages)

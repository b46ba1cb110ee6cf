"""Taking sentences out of stored messages."""

from collections.abc import Iterable, Mapping
from uuid import UUID

from foundation.spaces.models import Space
from foundation.spaces.personal import words_withdrawn
from foundation.text.tokens import count_tokens
from memory_core.search.indexing import unindex
from memory_core.threads.models import Message
from memory_core.threads.passages import index_messages


def forget_spans(locked: Space, spans: Mapping[UUID, Iterable[tuple[int, int]]]) -> None:
    """The words turn to spaces, so other memories' offsets into the message stay true."""
    messages, sentences = list(Message.objects.filter(space=locked, id__in=spans)), []
    for message in messages:
        for start, end in spans[message.id]:
            sentence = message.text[start:end]
            sentences.append(sentence.strip())
            message.text = message.text[:start] + " " * len(sentence) + message.text[end:]
        message.text = message.text.rstrip()
        message.tokens = count_tokens(message.text)
        message.revision += 1
    Message.objects.bulk_update(messages, ["text", "tokens", "revision"])
    unindex(locked, [message.id for message in messages])
    index_messages(locked, messages)
    words_withdrawn.send(Space, space=locked, sentences=[sentence for sentence in sentences if sentence])

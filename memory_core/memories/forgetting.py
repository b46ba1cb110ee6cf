"""Forgetting a memory: it, the words that it came from and all that was built on it go in one transaction."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from uuid import UUID

from django.db.models import Q
from django.dispatch import Signal
from django.utils.translation import gettext as _

from foundation.access.actors import WRITERS, Actor
from foundation.audit.log import audit, change
from foundation.errors import NotFound
from foundation.spaces.models import Space
from foundation.spaces.personal import words_withdrawn
from foundation.spaces.scope import lock_space
from foundation.text.copies import UNMISTAKABLE_WORDS, Copies
from foundation.text.gaps import has_words
from memory_core.memories.comparing import fingerprint
from memory_core.memories.decisions import reread
from memory_core.memories.extractive.statements import Span
from memory_core.memories.models import Memory, Source
from memory_core.memories.passages import entry_for
from memory_core.memories.restatements import Restatements
from memory_core.search.indexing import index, unindex
from memory_core.search.models import Passage
from memory_core.summaries.withdrawal import forget_summaries
from memory_core.threads.forgetting import forget_spans
from memory_core.threads.models import Message
from memory_core.topics.triggers import withdraw_sources
from prompts_registry.models import Derivation

Spans = Mapping[UUID, Sequence[Span]]
"""Offsets into the text of messages, by the message's id."""

# Sent last in the transaction, with `space`, `memory_id`, the `memory_ids` of all its forms and `spans`.
memory_forgotten = Signal()


def forget_memory(actor: Actor, memory: Memory) -> None:
    """Nothing of it is kept, not even a hash: it cannot come back because its sources are gone."""
    with change(actor, WRITERS):
        space = lock_space(memory.space_id)
        if actor.agent and actor.agent.id != space.agent_id:
            raise NotFound(_("There is no such memory."))
        reread(memory)
        doomed = _with_its_other_forms(memory)
        spans = _forget(actor, space, memory.id, doomed, {})
        ids = [each.id for each in doomed]
        memory_forgotten.send(Memory, space=space, memory_id=memory.id, memory_ids=ids, spans=spans)


def forget_again(actor: Actor, locked: Space, memory_id: UUID, forms: Collection[UUID], spans: Spans) -> bool:
    """For a restored copy, which may hold the messages and not yet the memory. Says if it held either."""
    doomed = list(Memory.objects.filter(space=locked, id__in=forms))
    messages = Message.objects.filter(space=locked, id__in=spans).values_list("id", "text")
    left = {id_: spans[id_] for id_, text in messages if any(has_words(text[a:b]) for a, b in spans[id_])}
    if doomed or left:
        _forget(actor, locked, memory_id, doomed, left)
    return bool(doomed or left)


def _forget(actor: Actor, space: Space, memory_id: UUID, doomed: list[Memory], known: Spans) -> Spans:
    ids, spans = [each.id for each in doomed], _trace(space, doomed, known)
    withdraw_sources(space, ids, forget=True)
    delete_memories(space, ids)
    sentences = {each.text for each in doomed} | _remove_words(space, spans)
    _gap_other_memories(space, sentences)
    words_withdrawn.send(Memory, space=space, sentences=sentences)
    counts = {"memories": len(ids), "messages": len(spans)}
    audit(actor, "memory.forgotten", Memory(id=memory_id), agent=space.agent, **counts)
    return spans


def delete_memories(locked: Space, ids: Collection[UUID]) -> None:
    """Withdraw what was built on them first."""
    unindex(locked, ids)
    Source.objects.filter(memory__in=ids).delete()
    Derivation.objects.filter(output_id__in=ids).delete()
    of_space = Memory.objects.filter(space=locked)
    of_space.filter(superseded_by__in=ids).update(superseded_by=None)
    of_space.filter(conflicts_with__in=ids).update(conflicts_with=None)
    of_space.filter(id__in=ids).delete()


def _with_its_other_forms(memory: Memory) -> list[Memory]:
    """The same words from other times, and the wordings that a person or a rebuild replaced on the way."""
    found = {memory.id: memory}
    latest = [memory]
    while latest:
        corrections = [each.id for each in latest if each.origin == Memory.Origin.CORRECTED]
        # One step at a time: nested, and with the planner's statistics out of date, these are quadratic.
        corrected = Derivation.objects.filter(output_id__in=corrections).values_list("source_id", flat=True)
        others = (
            Q(wording__in=[each.wording for each in latest])
            | Q(id__in=list(corrected))
            | Q(id__in=_drawn_from_same_words(latest), ending=Memory.Ending.REBUILT)
        )
        latest = list(Memory.objects.filter(others, space=memory.space_id).exclude(id__in=found))
        found.update((each.id, each) for each in latest)
    return list(found.values())


def _drawn_from_same_words(memories: list[Memory]) -> set[UUID]:
    theirs = defaultdict(list)
    for source in Source.objects.filter(memory__in=memories):
        theirs[source.message_id].append(source)
    return {
        source.memory_id
        for source in Source.objects.filter(message__in=theirs)
        if any(map(source.overlaps, theirs[source.message_id]))
    }


def _trace(space: Space, memories: list[Memory], known: Spans) -> Spans:
    """The messages that say them, with the spans of text that do."""
    spans = defaultdict(list, {message_id: list(found) for message_id, found in known.items()})
    wanted, replies = [], defaultdict(list)
    for memory in memories:
        sources = Source.objects.filter(memory=memory, end__gt=0).select_related("message")
        wanted.append(Restatements(memory, [each.message.text[each.start : each.end] for each in sources]))
        for source in sources:
            spans[source.message_id].append((source.start, source.end))
            replies[source.message.thread_id, source.message.position + 1].append(wanted[-1])
    messages = Message.objects.filter(space=space).values_list("id", "thread", "position", "role", "text")
    for message_id, thread_id, position, role, text in messages.iterator():
        answered = replies.get((thread_id, position), []) if role == Message.Role.ASSISTANT else []
        found = [span for each in answered for span in each.mentions_in_reply(text)]
        for each in wanted:
            found += each.spans_in(text, by_agent=role != Message.Role.USER) if each.may_be_in(text) else []
        if found:
            spans[message_id] += found
    return {message_id: _merged(found) for message_id, found in spans.items()}


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _remove_words(space: Space, spans: Spans) -> set[str]:
    forget_summaries(space, Message.objects.filter(id__in=spans))
    sentences = forget_spans(space, spans)
    others = Source.objects.filter(message__in=spans)
    emptied = [each.id for each in others if _is_gone(each, spans[each.message_id])]
    Source.objects.filter(id__in=emptied).update(start=0, end=0)
    return sentences


def _is_gone(source: Source, spans: Sequence[Span]) -> bool:
    return any(start <= source.start and source.end <= end for start, end in spans)


def _gap_other_memories(space: Space, sentences: set[str]) -> None:
    """A longer memory that quotes the sentence keeps the rest of what it says."""
    copies, in_names = Copies(sentences, as_clauses=True), Copies(sentences, least_words=UNMISTAKABLE_WORDS)
    rows = Memory.objects.filter(space=space).values_list("id", "text", "key", "speaker")
    ids = [
        id_
        for id_, text, *labels in rows.iterator()
        if copies.spans_in(text) or any(map(in_names.spans_in, labels))
    ]
    withdraw_sources(space, ids, forget=True)
    quoting = list(Memory.objects.filter(id__in=ids))
    for memory in quoting:
        memory.text = copies.gapped(memory.text)
        memory.key, memory.speaker = map(in_names.gapped, (memory.key, memory.speaker))
        fingerprint(memory)
        memory.seq = space.advance()  # So that it is filed under a topic again.
        memory.save()
    indexed = set(Passage.objects.filter(id__in=ids).values_list("id", flat=True))
    unindex(space, indexed)
    index(space, (entry_for(memory) for memory in quoting if memory.id in indexed))

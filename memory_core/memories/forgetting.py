"""Forgetting a memory: it, the words that it came from and all that was built on it go in one transaction."""

from collections import defaultdict
from uuid import UUID

from django.db.models import F, Q
from django.utils.translation import gettext as _

from foundation.access.actors import WRITERS, Actor
from foundation.audit.log import audit, change
from foundation.errors import NotFound
from foundation.spaces.models import Space
from foundation.spaces.personal import words_withdrawn
from foundation.spaces.scope import lock_space
from foundation.text.json_strings import map_strings
from memory_core.memories.decisions import reread
from memory_core.memories.extractive.statements import Span
from memory_core.memories.models import Memory, Source
from memory_core.memories.restatements import Restatements
from memory_core.search.indexing import unindex
from memory_core.summaries.withdrawal import forget_summaries
from memory_core.threads.forgetting import forget_spans
from memory_core.threads.models import Message
from memory_core.topics.triggers import withdraw_sources
from prompts_registry.models import Derivation


def forget_memory(actor: Actor, memory: Memory) -> None:
    """Nothing of it is kept, not even a hash: it cannot come back because its sources are gone."""
    with change(actor, WRITERS):
        space = lock_space(memory.space_id)
        if actor.agent and actor.agent.id != space.agent_id:
            raise NotFound(_("There is no such memory."))
        reread(memory)
        doomed = _with_its_other_forms(memory)
        ids = [each.id for each in doomed]
        spans = _trace(space, doomed)
        withdraw_sources(space, ids, forget=True)
        Source.objects.filter(memory__in=ids).delete()
        if spans:
            _remove_words(space, spans)
        unindex(space, ids)
        Derivation.objects.filter(output_id__in=ids).delete()
        of_space = Memory.objects.filter(space=space)
        of_space.filter(superseded_by__in=ids).update(superseded_by=None)
        of_space.filter(conflicts_with__in=ids).update(conflicts_with=None)
        of_space.filter(id__in=ids).delete()
        words_withdrawn.send(Memory, space=space, sentences=[each.text for each in doomed])
        audit(actor, "memory.forgotten", memory, agent=space.agent, memories=len(ids), messages=len(spans))


def _with_its_other_forms(memory: Memory) -> list[Memory]:
    """The same words from other times, and the wordings that a person corrected on the way to it."""
    found = {memory.id: memory}
    latest = [memory]
    while latest:
        corrections = [each.id for each in latest if each.origin == Memory.Origin.CORRECTED]
        corrected = Derivation.objects.filter(output_id__in=corrections).values("source_id")
        others = Q(wording__in=[each.wording for each in latest]) | Q(id__in=corrected)
        latest = list(Memory.objects.filter(others, space=memory.space_id).exclude(id__in=found))
        found.update((each.id, each) for each in latest)
    return list(found.values())


def _trace(space: Space, memories: list[Memory]) -> dict[UUID, list[Span]]:
    """The messages that say them, with the spans of text that do. Tool calls are cleared on the way."""
    spans: dict[UUID, list[Span]] = defaultdict(list)
    for memory in memories:
        said, replies = [], Q(pk__in=[])
        for source in Source.objects.filter(memory=memory, end__gt=0).select_related("message"):
            spans[source.message_id].append((source.start, source.end))
            said.append(source.message.text[source.start : source.end])
            replies |= Q(thread=source.message.thread_id, position=source.message.position + 1)
        restatements = Restatements(memory, said)
        for reply in Message.objects.filter(replies, role=Message.Role.ASSISTANT):
            if found := restatements.mentions_in_reply(reply.text):
                spans[reply.id] += found
        for message in Message.objects.filter(restatements.narrowing("text"), space=space).iterator():
            if found := restatements.spans_in(message.text, by_agent=message.role != Message.Role.USER):
                spans[message.id] += found
        _clear_tool_calls(space, restatements)
    return {message_id: _merged(found) for message_id, found in spans.items()}


def _clear_tool_calls(space: Space, restatements: Restatements) -> None:
    """An agent that takes notes passes the subject's words to a tool."""
    for message in Message.objects.filter(restatements.narrowing("tool_calls"), space=space):
        cleared = map_strings(message.tool_calls, restatements.without_copies)
        if cleared != message.tool_calls:
            Message.objects.filter(id=message.id).update(tool_calls=cleared, revision=F("revision") + 1)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _remove_words(space: Space, spans: dict[UUID, list[Span]]) -> None:
    forget_summaries(space, Message.objects.filter(id__in=spans))
    forget_spans(space, spans)
    others = Source.objects.filter(message__in=spans).select_related("message")
    emptied = [source.id for source in others if not source.message.text[source.start : source.end].strip()]
    Source.objects.filter(id__in=emptied).update(start=0, end=0)

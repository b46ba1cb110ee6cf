"""Builds each thread's next summary from its last one and the turns since."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from foundation.audit.caching import configuration_as_of_now
from foundation.compiled import CompiledQuery, Slot, insert_all
from foundation.spaces.models import Space
from foundation.spaces.scope import lock_space
from foundation.text.sentences import sentence_spans
from governance.policies.sections.privacy import Privacy
from governance.policies.serving import policy_in_force
from memory_core.gate.screening import screen
from memory_core.search.indexing import Entry, index, unindex
from memory_core.summaries.models import Summary
from memory_core.summaries.stages import MOST_MESSAGES, SUMMARY, material_of, worth_summarising
from memory_core.threads.models import Message, Thread
from prompts_registry.endpoint import model_is_set
from prompts_registry.generation import generate
from prompts_registry.lineage import record_outputs
from prompts_registry.models import Generation
from prompts_registry.refs import Ref

# The built-in engine is cheaper than the transaction that stores its work. A model's is stored at once.
_BUILTIN_THREADS, _BUILTIN_MESSAGES = 10, 120

_last_sound = CompiledQuery(
    lambda: (
        _sound().filter(thread__any=Slot("threads")).order_by("thread_id", "-through").distinct("thread_id")
    )
)
_messages_from = CompiledQuery(
    lambda: Message.objects.filter(thread=Slot("thread"), position__gte=Slot("position")).order_by(
        "position"
    )[:_BUILTIN_MESSAGES]
)
_states = CompiledQuery(
    lambda: Message.objects.filter(id__any=Slot("ids")).values_list("id", "revision", "superseded_at")
)


@dataclass(frozen=True)
class _Draft:
    summary: Summary
    last: Summary | None
    stretch: list[Message]
    generation: Generation | None
    inputs: list[Ref]


def threads_behind(space: Space, count: int) -> QuerySet[Thread]:
    """Those that have passed a multiple of `count` messages since their last summary."""
    covered = _sound().filter(thread=OuterRef("id")).values("message_count")[:1]
    return (
        Thread.objects.filter(space=space)
        .alias(due=F("message_count") / count * count, covered=Coalesce(Subquery(covered), 0))
        .filter(due__gt=F("covered"))
    )


def roll(space: Space, thread_ids: list[UUID]) -> list[UUID]:
    """Covers the next stretch of the first few threads. Gives those that have not caught up."""
    at_once, length = (1, MOST_MESSAGES) if model_is_set() else (_BUILTIN_THREADS, _BUILTIN_MESSAGES)
    lasts, drafts = _last_summaries(thread_ids[:at_once]), []
    with configuration_as_of_now():
        for thread_id in thread_ids[:at_once]:
            last = lasts.get(thread_id)
            if stretch := _messages_from(thread=thread_id, position=last.message_count if last else 0):
                drafts.append(_draft(space, last, stretch[:length]))
    stored = _store(space, drafts) if drafts else set()
    unfinished = (each for each in drafts if each.summary not in stored or len(each.stretch) == length)
    return [each.summary.thread_id for each in unfinished] + thread_ids[at_once:]


def _last_summaries(thread_ids: list[UUID]) -> dict[UUID, Summary]:
    return {summary.thread_id: summary for summary in _last_sound(threads=thread_ids)}


def _draft(space: Space, last: Summary | None, stretch: list[Message]) -> _Draft:
    assert space.agent is not None
    summary = Summary(
        space=space,
        thread_id=stretch[0].thread_id,
        text=last.text if last else "",
        through=stretch[-1].seq,
        message_count=stretch[-1].position + 1,
        said_at=max(message.said_at for message in stretch),
    )
    messages = worth_summarising(stretch)
    if not messages:
        return _Draft(summary, last, stretch, None, [])
    inputs = ([Ref("summary", last.id)] if last else []) + [Ref("message", each.id) for each in messages]
    made = generate(
        SUMMARY, material_of(summary.text, messages), owner=space.agent, space=space, inputs=inputs
    )
    privacy = policy_in_force(space.agent).document.privacy
    summary.text = _screened(made.answer.summary, privacy) or summary.text
    summary.generation_id = made.generation.id
    return _Draft(summary, last, stretch, made.generation, inputs)


def _store(space: Space, drafts: Sequence[_Draft]) -> set[Summary]:
    """Leaves out those whose messages or last summary have changed meanwhile."""
    with transaction.atomic():
        space = lock_space(space.id)
        lasts = _last_summaries([each.summary.thread_id for each in drafts])
        states = set(map(tuple, _states(ids=[read.id for each in drafts for read in each.stretch])))
        sound = [
            each
            for each in drafts
            if lasts.get(each.summary.thread_id) == each.last
            and all((read.id, read.revision, read.superseded_at) in states for read in each.stretch)
        ]
        _make_current(space, [each.summary for each in sound])
        for each in sound:
            if each.generation:
                record_outputs(each.generation, {Ref("summary", each.summary.id): each.inputs})
    return {each.summary for each in sound}


def _sound() -> QuerySet[Summary]:
    return Summary.objects.filter(outdated=False).order_by("-through")


def _screened(text: str, privacy: Privacy) -> str:
    """A model may restate what the gate would have stopped."""
    screened = screen(text.strip(), "assistant", privacy)
    if not screened.thread_only:
        return screened.text
    sentences = (screened.text[start:end] for start, end in sentence_spans(screened.text))
    return "\n".join(each for each in sentences if not screen(each, "assistant", privacy).thread_only)


def _make_current(space: Space, summaries: list[Summary]) -> None:
    current = Summary.objects.filter(thread__in=[summary.thread_id for summary in summaries], current=True)
    if former := list(current.values_list("id", flat=True)):
        unindex(space, former)
        current.update(current=False)
    insert_all(summaries)
    worded = (each for each in summaries if each.text)
    index(space, (Entry(each.id, "summary", each.text, each.said_at, each.thread_id) for each in worded))

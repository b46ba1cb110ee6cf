"""Builds a thread's next summary from its last one and the turns since."""

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from foundation.spaces.models import Space
from foundation.spaces.scope import lock_space
from foundation.text.sentences import sentence_spans
from governance.policies.serving import policy_in_force
from memory_core.gate.screening import screen
from memory_core.search.indexing import Entry, index, unindex
from memory_core.summaries.models import Summary
from memory_core.summaries.stages import MOST_MESSAGES, SUMMARY, material_of, worth_summarising
from memory_core.threads.models import Message, Thread
from prompts_registry.generation import generate
from prompts_registry.lineage import record_outputs
from prompts_registry.refs import Ref


def threads_behind(space: Space, count: int) -> QuerySet[Thread]:
    """Those that have passed a multiple of `count` messages since their last summary."""
    covered = _sound().filter(thread=OuterRef("id")).values("message_count")[:1]
    return (
        Thread.objects.filter(space=space)
        .alias(due=F("message_count") / count * count, covered=Coalesce(Subquery(covered), 0))
        .filter(due__gt=F("covered"))
    )


def roll(space: Space, thread: Thread) -> bool:
    """Covers the next stretch of the thread. False once it has caught up."""
    assert space.agent is not None
    last = _sound().filter(thread=thread).first()
    unread = Message.objects.filter(thread=thread, seq__gt=last.through if last else 0).order_by("seq")
    stretch = list(unread[:MOST_MESSAGES])
    if not stretch:
        return False
    summary = Summary(
        space=space,
        thread=thread,
        text=last.text if last else "",
        through=stretch[-1].seq,
        message_count=stretch[-1].position + 1,
        said_at=max(message.said_at for message in stretch),
    )
    inputs = [Ref("summary", last.id)] if last else []
    generation = None
    if messages := worth_summarising(stretch):
        inputs += [Ref("message", message.id) for message in messages]
        made = generate(
            SUMMARY, material_of(summary.text, messages), owner=space.agent, space=space, inputs=inputs
        )
        summary.text = _screened(made.answer.summary, space) or summary.text
        generation, summary.generation_id = made.generation, made.generation.id
    with transaction.atomic():
        space = lock_space(space.id)
        read = [(message.id, message.revision, message.superseded_at) for message in stretch]
        now = unread.filter(seq__lte=summary.through).values_list("id", "revision", "superseded_at")
        if list(now) != read or _sound().filter(thread=thread).first() != last:
            return True
        _make_current(space, summary)
        if generation:
            record_outputs(generation, {Ref("summary", summary.id): inputs})
    return len(stretch) == MOST_MESSAGES


def _sound() -> QuerySet[Summary]:
    return Summary.objects.filter(outdated=False).order_by("-through")


def _screened(text: str, space: Space) -> str:
    """A model may restate what the gate would have stopped."""
    assert space.agent is not None
    privacy = policy_in_force(space.agent).document.privacy
    screened = screen(text.strip(), "assistant", privacy)
    if not screened.thread_only:
        return screened.text
    sentences = (screened.text[start:end] for start, end in sentence_spans(screened.text))
    return "\n".join(each for each in sentences if not screen(each, "assistant", privacy).thread_only)


def _make_current(space: Space, summary: Summary) -> None:
    current = Summary.objects.filter(thread=summary.thread, current=True)
    unindex(space, current.values_list("id", flat=True))
    current.update(current=False)
    summary.save(force_insert=True)
    if summary.text:
        entry = Entry(summary.id, "summary", summary.text, summary.said_at, thread_id=summary.thread_id)
        index(space, [entry])

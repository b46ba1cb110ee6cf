"""What keeps the work behind a bulk import short, and out of the way of new messages."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from foundation.spaces.models import Space
from memory_core.memories.extraction import extract_batch
from memory_core.memories.models import Memory
from memory_core.summaries.models import Summary
from memory_core.summaries.rolling import roll
from memory_core.threads.models import Message, Thread
from prompts_registry.models import Generation


def queries_of(work, *arguments):
    with CaptureQueriesContext(connection) as queries:
        work(*arguments)
    return [str(query["sql"]) for query in queries]


def test_a_large_batch_gives_up_the_spaces_lock_between_its_parts(acme):
    acme.bot.api.say("alice", *(f"I like tea{number}." for number in range(120)), "I hate tea0.")
    queries = queries_of(extract_batch, Space.objects.get())
    assert sum('UPDATE "memories_progress"' in query for query in queries) == 3
    active = Memory.objects.filter(status="active")
    assert (active.count(), active.order_by("seq").last().text) == (120, "I hate tea0.")
    assert len(Generation.objects.get().output_refs) == 121
    assert not extract_batch(Space.objects.get())


def test_a_batch_takes_no_more_queries_for_superseding_more(acme):
    counts = []
    for subject, size in (("alice", 2), ("bob", 2), ("cat", 12)):
        acme.bot.api.say(subject, *(f"I {verb} tea{n}." for verb in ("like", "hate") for n in range(size)))
        space = Space.objects.latest("id")
        counts.append(len(queries_of(extract_batch, space)))
        assert Message.objects.filter(space=space).exclude(superseded_at=None).count() == size
    assert counts[1] == counts[2]


def test_each_further_thread_adds_four_queries_to_summarising(acme):
    for number in range(7):
        acme.bot.api.say("alice", f"The kiln firing number {number} cracked the glaze.", thread=f"t{number}")
    space, threads = Space.objects.get(), list(Thread.objects.values_list("id", flat=True))
    _, one, five = (len(queries_of(roll, space, ids)) for ids in (threads[:1], threads[1:2], threads[2:]))
    assert five - one == 4 * 4
    assert Summary.objects.filter(current=True).count() == 7

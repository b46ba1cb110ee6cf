"""Telling which turns of a resent history are new.

A turn's mark stands for what it says and what came just before it, so it is the same however much of the
history a client sends. The mark is stored as the message's own id, where it outlasts redaction and
forgetting: a forgotten sentence is not stored again because a client still resends it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import orjson
from django.utils.crypto import salted_hmac

from foundation.compiled import CompiledQuery, Slot
from foundation.spaces.models import Space
from memory_core.threads.models import Message, Thread
from memory_core.threads.passages import MOST_RECENT, newest_messages
from memory_core.threads.posting import Said, find_thread

_thread_holding = CompiledQuery(
    lambda: (
        Message.objects.filter(space=Slot("space"), external_id__any=Slot("marks"), external_id__gt="")
        .order_by("-seq")
        .values_list("thread__name")[:1]
    )
)


def marked(turns: Sequence[Said]) -> list[Said]:
    """Keyed, so that a mark cannot confirm a guess at a forgotten sentence."""
    seen, before, with_marks = Counter[bytes](), b"", []
    keyed = salted_hmac("chat proxy", b"", algorithm="sha256")
    for turn in turns:
        # Clients write a call's arguments out again in their own way, so those do not count.
        calls = [(call["id"], call[call["type"]]["name"]) for call in turn.tool_calls or ()]
        content = orjson.dumps([turn.role, turn.text.strip(), calls, turn.tool_call_id])
        seen[pair := before + content] += 1
        mark = keyed.copy()
        mark.update(b"%d%b" % (seen[pair], pair))
        with_marks.append(replace(turn, external_id=mark.hexdigest()[:24]))
        before = content
    return with_marks


def has_reply(turns: Sequence[Said]) -> bool:
    return any(turn.role == "assistant" for turn in turns)


def thread_continued(space: Space, history: Sequence[Said]) -> str | None:
    """The thread that holds the history's last reply or, if the client has changed that, an earlier one."""
    marks = [turn.external_id for turn in history[1:] if turn.role == "assistant"]
    for wanted in (marks[-1:], marks[:-1]):
        if wanted and (found := _thread_holding(space=space.id, marks=wanted)):
            return str(found[0][0])
    return None


def thread_begun(space: Space, history: Sequence[Said], *, suffix: str) -> str:
    """Named after its opening, so that asking for another first reply does not make another thread."""
    name = f"chat-{history[0].external_id[:12]}"
    thread = find_thread(space, name)
    return f"{name}-{suffix}" if thread and _has_gone_past(thread, history) else name


def unstored(thread: Thread | None, history: Sequence[Said], reply: Sequence[Said]) -> list[Said]:
    """The turns after the last one that the thread holds, and then the reply."""
    turns = marked([*history, *reply])
    if not thread:
        return turns
    held = set(
        thread.messages.filter(
            external_id__any=[turn.external_id for turn in turns], external_id__gt=""
        ).values_list("external_id", flat=True)
    )
    places = [place for place, turn in enumerate(turns) if turn.external_id in held]
    if not has_reply(history):
        # A client that sends only its current turn may well say the same thing twice.
        places = [] if _has_gone_past(thread, history) else places
    elif not any(places):
        places += _replies_held_unmarked(thread, history)
    # A reply that is held says nothing of the turns before it, unless they are held too.
    last = max((place for place in places if place < len(history)), default=-1)
    is_all_held = last == len(history) - 1 and len(turns) - 1 in places
    new = [] if is_all_held else turns[last + 1 :]
    return [replace(turn, external_id="") if turn.external_id in held else turn for turn in new]


def _has_gone_past(thread: Thread, history: Sequence[Said]) -> bool:
    asked = sum(turn.role != "assistant" for turn in history)
    return thread.messages.exclude(role="assistant")[: asked + 1].count() > asked


def _replies_held_unmarked(thread: Thread, history: Sequence[Said]) -> list[int]:
    """The thread was written through REST, or the client's window starts at its last reply."""
    held = {
        (shown.text.strip(), _call_ids(shown.details["tool_calls"]))
        for shown in newest_messages(thread.id, MOST_RECENT)
        if shown.role == "assistant"
    }
    return [
        place
        for place, turn in enumerate(history)
        if turn.role == "assistant" and (turn.text.strip(), _call_ids(turn.tool_calls)) in held
    ]


def _call_ids(calls: Sequence[dict[str, str]] | None) -> tuple[str, ...]:
    return tuple(call["id"] for call in calls or ())

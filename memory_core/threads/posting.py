"""Storing a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from foundation.access.actors import SYSTEM, WRITERS, Actor
from foundation.audit.caching import configuration_as_of_now
from foundation.compiled import CompiledQuery, Slot, insert, insert_all, run_prepared
from foundation.errors import Conflict
from foundation.spaces.models import Space
from foundation.spaces.scope import Scope, ensure_space, lock_space
from foundation.text.json_strings import map_strings
from foundation.text.quoting import count_quoted, is_served_block
from foundation.text.redaction import redact
from governance.policies.sections.privacy import Privacy
from governance.policies.serving import policy_in_force
from governance.rules.proposals import propose_authority_request
from memory_core.gate.screening import Screened, is_answered_with_live_state, screen
from memory_core.memories.triggers import messages_arrived
from memory_core.threads.models import Message, Thread
from memory_core.threads.passages import index_messages, newest_messages

Reach, Role = Message.Reach, Message.Role

_thread_named = CompiledQuery(
    lambda: Thread.objects.filter(space=Slot("space"), name=Slot("name")).defer("checkpoint")
)
_messages_with_ids = CompiledQuery(
    lambda: Message.objects.filter(thread=Slot("thread"), external_id__any=Slot("ids"), external_id__gt="")
)


@dataclass(frozen=True, slots=True)
class Said:
    role: str
    text: str
    external_id: str = ""
    name: str = ""
    said_at: datetime | None = None
    tool_calls: list[dict[str, Any]] | None = None
    tool_call_id: str = ""
    metadata: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Posted:
    messages: list[Message]
    """One for each that was given: the stored twin, where its id had been seen."""
    new: list[Message]


def find_thread(space: Space, name: str) -> Thread | None:
    return next(iter(_thread_named(space=space.id, name=name)), None)


def ensure_thread(locked: Space, name: str) -> Thread:
    if not (thread := find_thread(locked, name)):
        insert(thread := Thread(space=locked, name=name))
    return thread


def post_messages(actor: Actor, scope: Scope, *, thread: str, messages: Sequence[Said]) -> Posted:
    actor.require_write(WRITERS | SYSTEM)
    with configuration_as_of_now():
        policy = policy_in_force(scope.agent)
    now, privacy = timezone.now(), policy.document.privacy
    given = [_screened(said, scope.scene, privacy, now) for said in messages]
    with transaction.atomic():
        space = lock_space(ensure_space(scope.agent, scope.subject).id)
        home = ensure_thread(space, thread)
        posted = _without_repeats(home, given)
        if posted.new:
            _keep_live_answers_in_thread(home, posted.new)
            _store(space, home, posted.new)
            index_messages(space, posted.new, are_new=True)
            messages_arrived(space, posted.new, policy)
        for message in posted.new:
            if message.reach == Reach.TURN:
                propose_authority_request(space, message.text)
    return posted


def _screened(said: Said, scene: str, privacy: Privacy, now: datetime) -> Message:
    verdict, said_at = screen(said.text, said.role, privacy), said.said_at or now
    return Message(
        created_at=now,
        external_id=said.external_id,
        role=said.role,
        name=said.name,
        text=verdict.text,
        tool_calls=map_strings(said.tool_calls, redact),
        tool_call_id=said.tool_call_id,
        metadata=map_strings(said.metadata, redact),
        scene=scene,
        said_at=said_at,
        utc_offset_minutes=(said_at.utcoffset() or timedelta()) // timedelta(minutes=1),
        tokens=count_quoted(verdict.text),
        reach=_reach(said.role, verdict),
        redactions=verdict.redactions,
    )


def _reach(role: str, verdict: Screened) -> Message.Reach:
    # Served text that comes back must not be learned as if someone had said it.
    if role in (Role.SYSTEM, Role.DEVELOPER) or is_served_block(verdict.text):
        return Reach.NOWHERE
    if verdict.authority_request:
        return Reach.TURN  # It goes to a person as a candidate rule.
    return Reach.THREAD if verdict.thread_only or role == Role.TOOL else Reach.EVERYWHERE


def _without_repeats(thread: Thread, given: list[Message]) -> Posted:
    ids = [message.external_id for message in given if message.external_id]
    stored = _messages_with_ids(thread=thread.id, ids=ids) if ids and thread.message_count else []
    seen = {message.external_id: message for message in stored}
    posted = Posted([], [])
    for place, message in enumerate(given):
        twin = seen.setdefault(message.external_id, message) if message.external_id else message
        if twin is message:
            posted.new.append(message)
        elif not twin.revision and _content(twin) != _content(message):  # Forgetting changes the stored one.
            raise Conflict("This id was posted before with other content.", field=f"messages.{place}.id")
        posted.messages.append(twin)
    return posted


def _content(message: Message) -> object:
    return message.role, message.text, message.tool_calls, message.tool_call_id


def _keep_live_answers_in_thread(thread: Thread, new: list[Message]) -> None:
    continues = thread.message_count and new[0].role == Role.ASSISTANT
    earlier = newest_messages(thread.id, 1) if continues else []
    is_live = any(is_answered_with_live_state(shown.text, shown.role) for shown in earlier)
    for message in new:
        if message.role != Role.ASSISTANT:
            is_live = is_answered_with_live_state(message.text, message.role)
        elif is_live and message.reach == Reach.EVERYWHERE:
            message.reach = Reach.THREAD


def _store(space: Space, thread: Thread, messages: list[Message]) -> None:
    first_seq = space.advance(len(messages))
    for place, message in enumerate(messages):
        message.space, message.thread = space, thread
        message.seq, message.position = first_seq + place, thread.message_count + place
    insert_all(messages)
    thread.message_count += len(messages)
    run_prepared(
        "UPDATE threads_thread SET message_count = %s WHERE id = %s", [thread.message_count, thread.id]
    )

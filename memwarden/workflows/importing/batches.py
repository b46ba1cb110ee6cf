"""What any import file comes down to, and storing it so that a second run adds nothing."""

from collections import Counter
from hashlib import blake2b
from typing import Annotated, Literal

import orjson
from django.db import transaction
from pydantic import BaseModel, Field

from foundation.access.actors import Actor, Role
from foundation.errors import Refusal
from foundation.spaces.scope import ensure_space, lock_space
from foundation.tenants.models import Agent
from governance.feedback.recording import LONGEST_COMMENT, record_feedback
from memory_core.memories.writing import write_memory
from memory_core.threads.posting import post_messages
from memwarden.serving.chat_messages import ChatMessage
from memwarden.serving.inputs import Label, MaybeAbout, Moment, Name, Text, Words
from memwarden.workflows.models import ImportedItem

CONTENT = {"messages", "memories", "reviews"}
"""The parts of a batch that people said."""


class PastMemory(BaseModel):
    text: Words
    created_at: Moment | None = None


class PastReview(BaseModel):
    actor: Name
    actor_role: Literal["reviewer", "end_user"] = "reviewer"
    verdict: Literal["approved", "edited", "rejected"]
    draft: Text = ""
    final: Text = ""
    comment: Annotated[str, Field(max_length=LONGEST_COMMENT)] = ""
    created_at: Moment | None = None


class Batch(MaybeAbout):
    """Stored in one transaction, in one space."""

    place: str
    """Where it starts in the file, such as "Line 7"."""
    thread: Name = "imported"
    scene: Label = ""
    messages: list[ChatMessage] = []
    memories: list[PastMemory] = []
    reviews: list[PastReview] = []

    @property
    def size(self) -> int:
        return len(self.messages) + len(self.memories) + len(self.reviews)


def digest(value: object) -> str:
    return blake2b(orjson.dumps(value, option=orjson.OPT_SORT_KEYS), digest_size=12).hexdigest()


def acting_as(agent: Agent) -> Actor:
    return Actor(agent.tenant_id, Role.AGENT, agent=agent, trusted_writer=True)


def store(agent: Agent, batch: Batch, *, dry_run: bool = False) -> Counter[str]:
    """Counts the new `messages`, `memories` and `reviews`, and the `duplicates`."""
    try:
        with transaction.atomic():
            counts = _store(acting_as(agent), batch)
            transaction.set_rollback(dry_run)
    except Refusal as refusal:
        raise type(refusal)(f"{batch.place}: {refusal.detail}", field="file") from None
    counts["duplicates"] = batch.size - counts.total()
    return counts


def _store(actor: Actor, batch: Batch) -> Counter[str]:
    scope, counts = batch.scope(actor, batch.scene), Counter[str]()
    if batch.messages:
        said = [message.said() for message in batch.messages]
        counts["messages"] = len(post_messages(actor, scope, thread=batch.thread, messages=said).new)
    space = lock_space(ensure_space(scope.agent, scope.subject).id)
    for item in (*batch.memories, *batch.reviews):
        # Remembered apart from the item, so that importing again does not undo a correction or a forgetting.
        if not ImportedItem.objects.get_or_create(
            space=space, digest=digest([batch.scene, item.model_dump()])
        )[1]:
            continue
        if isinstance(item, PastMemory):
            write_memory(actor, scope, item.text, said_at=item.created_at)
            counts["memories"] += 1
        elif isinstance(item, PastReview):
            texts = item.model_dump(include={"verdict", "draft", "final", "comment"})
            record_feedback(
                actor, scope, person=item.actor, role=item.actor_role, given_at=item.created_at, **texts
            )
            counts["reviews"] += 1
    return counts

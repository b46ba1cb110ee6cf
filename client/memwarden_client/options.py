"""The keyword arguments of each call. They are REST's fields under REST's names."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Required, TypedDict
from uuid import UUID

Id = UUID | str
Moment = datetime | str
MemoryKind = Literal["fact", "preference", "episode"]


class Write(TypedDict, total=False):
    idempotency_key: str
    """Made for you, unless you give one that outlasts your process."""


class Paged(TypedDict, total=False):
    limit: int
    cursor: str | None


class ForAgent(TypedDict, total=False):
    agent: str
    """Needed with a person's token only."""


class About(ForAgent, total=False):
    subject: Required[str]
    subject_type: str


class WriteAbout(About, Write, total=False):
    pass


class InScene(ForAgent, total=False):
    subject: str
    """Left out: the agent's own account."""
    subject_type: str
    scene: str | None


class Messages(WriteAbout, total=False):
    thread: Required[str]
    scene: str | None


class Context(InScene, total=False):
    thread: str | None
    budget: int | None
    versions: Mapping[Literal["workflow", "prompt", "tool_schema"], str]


class Search(InScene, total=False):
    limit: int
    kinds: Sequence[Literal["message", "memory", "summary", "topic", "document"]]
    thread: str | None
    since: Moment | None
    until: Moment | None
    as_of: Moment | None
    metadata: Mapping[str, Any]
    explain: bool


class Outcome(Write, total=False):
    status: Literal["ok", "failed"]
    error: str | None
    model: str | None
    params: Mapping[str, Any]
    approvals: Any
    receipts: Any


class Check(InScene, total=False):
    action: str | None


class Feedback(InScene, Write, total=False):
    actor: Required[str]
    actor_role: Required[Literal["reviewer", "end_user"]]
    run_id: Id | None
    draft: str | None
    final: str | None
    comment: str | None
    tags: Sequence[str]
    created_at: Moment | None


class NewMemory(WriteAbout, total=False):
    kind: MemoryKind
    key: str | None
    scene: str | None
    importance: float
    expires_at: Moment | None


class Memories(About, Paged, total=False):
    status: Literal["candidate", "active", "rejected", "retired"]
    kind: MemoryKind
    key: str
    scene: str
    as_of: Moment | None


class Consolidation(WriteAbout, total=False):
    rebuild: bool


class Rules(ForAgent, Paged, total=False):
    status: Literal["candidate", "approved", "active", "rejected", "retired"]
    ready: bool


class Decision(Write, total=False):
    revision: Required[int]
    reason: str | None


class Activation(Write, total=False):
    revision: Required[int]
    percent: Required[int]
    agents: Sequence[str]

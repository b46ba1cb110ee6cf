"""What the server answers. Fields that are not declared here are kept, as attributes."""

from datetime import datetime
from typing import Any, Generic, TypeVar
from uuid import UUID

import httpx2
from pydantic import BaseModel, ConfigDict

Item = TypeVar("Item")


class Answer(BaseModel):
    model_config = ConfigDict(extra="allow")


class Page(Answer, Generic[Item]):
    results: list[Item]
    next: str | None

    @property
    def cursor(self) -> str | None:
        """Give it to the same call for the next page. None on the last."""
        return httpx2.URL(self.next).params["cursor"] if self.next else None


class Created(Answer):
    id: UUID


class Stored(Answer):
    ids: list[UUID]
    stored: int
    duplicates: int


class Found(Created):
    kind: str
    text: str
    score: float
    said_at: datetime
    external_id: str | None = None


class ServedRule(Created):
    revision: int
    text: str


class Usage(Answer):
    total_tokens: int
    budget: int
    slots: dict[str, int]


class Context(Answer):
    run_id: UUID
    messages: list[Any]
    """OpenAI chat messages, ready to send."""
    rules: list[ServedRule]
    usage: Usage


class Violation(Answer):
    source: str
    reference: str
    detail: str


class Reported(Answer):
    violations: list[Violation]


class Checked(Reported):
    needs_approval: bool


class Run(Created):
    messages: list[Any]
    redacted: bool
    usage: Usage
    outcome: dict[str, Any] | None


class Memory(Created):
    text: str
    kind: str
    status: str
    key: str | None
    source_refs: list[dict[str, Any]]


class Versioned(Answer):
    """The live version of a persona, policy, profile or topic."""

    version: int
    text: str


class Rule(ServedRule):
    status: str
    risk: str
    score: float
    ready: bool
    support: int
    oppose: int


class Erasure(Created):
    status: str
    counts: dict[str, int]
    held_by_other_agents: bool


class Status(Answer):
    pending_jobs: int
    failed_jobs: int

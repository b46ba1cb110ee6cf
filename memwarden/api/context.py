from typing import Annotated, Any
from uuid import UUID

from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import EVERYONE, WRITERS, Actor
from foundation.errors import Invalid
from governance.runs.models import Run
from governance.runs.violations import Violation
from memwarden.api.endpoint import Endpoint, operation
from memwarden.serving.context import assemble_context
from memwarden.serving.framing import TOKENS_PER_MESSAGE
from memwarden.serving.inputs import Input, Label, MaybeAbout, Name, Text, Words
from memwarden.serving.outcomes import check


class CallerVersions(Input):
    """Your own versions, kept on the run so that a diff can name them as causes."""

    workflow: Name | None = None
    prompt: Name | None = None
    tool_schema: Name | None = None


class ContextRequest(MaybeAbout):
    query: Words
    thread: Name | None = None
    scene: Label | None = None
    budget: Annotated[int, Field(ge=1, le=10_000_000)] | None = Field(
        None, description=f"o200k tokens of input, counting {TOKENS_PER_MESSAGE} more for each message."
    )
    versions: CallerVersions | None = None


class Usage(BaseModel):
    total_tokens: int
    budget: int
    slots: dict[str, int]
    tokens_per_message: int = TOKENS_PER_MESSAGE

    @classmethod
    def of(cls, run: Run) -> "Usage":
        return cls(total_tokens=run.total_tokens, budget=run.budget, slots=run.slot_tokens)


class RuleServed(BaseModel):
    id: UUID
    revision: int
    text: str


class Citation(BaseModel):
    source: str
    title: str
    version: int


class ServedContext(BaseModel):
    run_id: UUID
    messages: list[dict[str, Any]]
    rules: list[RuleServed]
    rules_cut: int = Field(description="Active rules that did not fit the budget. The run lists them.")
    citations: list[Citation]
    usage: Usage
    output_reserve: int = Field(
        description="Tokens of the model's window that the policy keeps for the reply."
    )


class CheckRequest(MaybeAbout):
    text: Text | None = None
    action: Name | None = None
    scene: Label | None = None


class Checked(BaseModel):
    violations: list[Violation]
    needs_approval: bool


class Context(Endpoint):
    @operation(WRITERS, writes=False)
    def post(self, actor: Actor, body: ContextRequest) -> ServedContext:
        """Chat messages, ready to send, that end with the query. Stores a run, and no message."""
        context = assemble_context(
            actor,
            body.scope(actor, body.scene),
            query=body.query,
            thread=body.thread,
            budget=body.budget,
            caller_versions=body.versions.model_dump(exclude_none=True) if body.versions else None,
        )
        cited = [
            piece.shown.details
            for piece in context.pieces
            if piece.kind == "document" and piece.shown and not piece.cut
        ]
        return ServedContext(
            run_id=context.run.id,
            messages=context.messages,
            rules=[RuleServed(id=rule.id, revision=rule.revision, text=rule.text) for rule in context.rules],
            rules_cut=sum(piece.kind == "rule" and bool(piece.cut) for piece in context.pieces),
            citations=list({each["document_id"]: Citation(**each) for each in cited}.values()),
            usage=Usage.of(context.run),
            output_reserve=context.output_reserve,
        )


class Check(Endpoint):
    @operation(EVERYONE, writes=False)
    def post(self, actor: Actor, body: CheckRequest) -> Checked:
        """Judges a draft or an action before it is published. Stores nothing."""
        if body.text is None and not body.action:
            raise Invalid("Give a text, an action or both.", field="text")
        judged = check(actor, body.scope(actor, body.scene), text=body.text or "", action=body.action or "")
        return Checked(violations=judged.violations, needs_approval=judged.needs_approval)


urlpatterns = [path("context", Context.as_view()), path("check", Check.as_view())]

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.urls import path
from pydantic import BaseModel, ConfigDict, Field

from foundation.access.actors import EVERYONE, WRITERS, Actor
from governance.runs.models import Outcome, Run
from governance.runs.violations import Violation
from memwarden.api.context import Usage
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.serving.diff import Difference, diff_runs
from memwarden.serving.inputs import Input, Json, JsonObject, MaybeAbout, Name, Text
from memwarden.serving.outcomes import record_outcome
from memwarden.serving.pieces import Piece
from memwarden.serving.rebuild import find_run, rebuild
from prompts_registry.lineage import sources_of


class Report(Input):
    output: Text
    status: Literal["ok", "failed"] = "ok"
    error: Text | None = None
    model: Name | None = None
    params: JsonObject | None = None
    approvals: Json = None
    receipts: Json = None


class Reported(BaseModel):
    violations: list[Violation]


class StoredOutcome(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    status: str
    output: str
    error: str
    model: str
    params: Any
    approvals: Any
    receipts: Any
    violations: list[dict[str, str]]


class Source(BaseModel):
    kind: str
    id: UUID


class RunItem(BaseModel):
    slot: str
    kind: str
    id: UUID
    version: int | None
    score: float | None
    tokens: int
    excerpt: list[tuple[int, int]] | None = Field(description="Character offsets; null for the whole text.")
    sources: list[Source]
    reason: str | None = Field(description="Why it was cut: `budget`, `duplicate` or `unpaired`.")


class RunVersions(BaseModel):
    persona: UUID | None
    policy: list[UUID]
    rules: list[UUID]
    shadow_rules: list[UUID]
    profiles: list[UUID]
    renderer: str
    caller: dict[str, str]


class RunSummary(BaseModel):
    id: UUID
    created_at: datetime
    agent: str
    subject: str
    subject_type: str
    scene: str
    query: str
    usage: Usage

    @classmethod
    def of(cls, run: Run) -> "RunSummary":
        return cls(
            id=run.id,
            created_at=run.created_at,
            agent=run.agent.slug,
            subject=run.space.subject,
            subject_type=run.space.subject_type,
            scene=run.scene,
            query=run.query,
            usage=Usage.of(run),
        )


class RunSnapshot(RunSummary):
    messages: list[dict[str, Any]]
    redacted: bool
    versions: RunVersions
    arms: dict[str, str]
    items: list[RunItem]
    cut: list[RunItem]
    outcome: StoredOutcome | None


class RunFilter(MaybeAbout, Paged):
    subject: Name | None = None


class RunDiff(BaseModel):
    differences: list[Difference]


class Runs(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: RunFilter) -> Page[RunSummary]:
        """Newest first."""
        runs = (
            actor.own(Run.objects.filter(space__erased_at=None))
            .select_related("space", "agent")
            .defer("manifest")
        )
        if query.agent:
            runs = runs.filter(agent=actor.agent_named(query.agent))
        if query.subject:
            runs = runs.filter(space__subject=query.subject, space__subject_type=query.subject_type)
        return self.page(runs, query, RunSummary.of)


class OneRun(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, run_id: UUID) -> RunSnapshot:
        """The messages exactly as served, and what they were made from."""
        run = find_run(actor, run_id)
        snapshot = rebuild(run)
        sources = sources_of([piece.id for piece in snapshot.served])
        outcome = Outcome.objects.filter(run=run).first()

        def item(piece: Piece) -> RunItem:
            return RunItem(
                slot=piece.slot,
                kind=piece.kind,
                id=piece.id,
                version=piece.version,
                score=piece.score,
                tokens=piece.tokens,
                excerpt=piece.spans,
                sources=[Source(kind=source.kind, id=source.id) for source in sources.get(piece.id, [])],
                reason=piece.cut or None,
            )

        return RunSnapshot(
            **dict(RunSummary.of(run)),
            messages=snapshot.messages,
            redacted=snapshot.redacted,
            versions=RunVersions(
                persona=run.persona_version_id,
                policy=run.policy_version_ids,
                rules=run.rule_version_ids,
                shadow_rules=run.shadow_rule_version_ids,
                profiles=[piece.id for piece in snapshot.served if piece.kind == "profile"],
                renderer=snapshot.renderer,
                caller=run.caller_versions or {},
            ),
            arms=run.arms,
            items=[item(piece) for piece in snapshot.served],
            cut=[item(piece) for piece in snapshot.cut],
            outcome=StoredOutcome.model_validate(outcome) if outcome else None,
        )


class RunOutcome(Endpoint):
    @operation(WRITERS)
    def post(self, actor: Actor, run_id: UUID, body: Report) -> Reported:
        """What the model wrote and what came of it. Report again, with the same output, to add receipts."""
        run = find_run(actor, run_id)
        return Reported(violations=record_outcome(actor, run, **body.model_dump(exclude_none=True)))


class RunComparison(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, run_id: UUID, other_id: UUID) -> RunDiff:
        """From the first run to the second, the likeliest cause of a change in style first."""
        return RunDiff(differences=diff_runs(find_run(actor, run_id), find_run(actor, other_id)))


urlpatterns = [
    path("runs", Runs.as_view()),
    path("runs/<uuid:run_id>", OneRun.as_view()),
    path("runs/<uuid:run_id>/outcome", RunOutcome.as_view()),
    path("runs/<uuid:run_id>/diff/<uuid:other_id>", RunComparison.as_view()),
]

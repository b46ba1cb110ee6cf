from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import PEOPLE, WRITERS, Actor
from foundation.errors import NotFound
from foundation.spaces.scope import Scope, Subject
from governance.feedback.models import Feedback
from governance.feedback.recording import record_feedback
from governance.runs.models import Run
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.serving.inputs import ForAgent, Label, MaybeAbout, Moment, Name, Text

Verdict = Literal["approved", "edited", "rejected"]


class NewFeedback(MaybeAbout):
    actor: Name = Field(description="Your own id for the person. Each has one vote per draft.")
    actor_role: Literal["reviewer", "end_user"]
    verdict: Verdict
    run_id: UUID | None = Field(
        None, description="Gives the subject, the scene and, by its outcome, the draft."
    )
    scene: Label | None = None
    draft: Text | None = None
    final: Text | None = None
    comment: Text | None = None
    tags: list[Annotated[Label, Field(min_length=1)]] | None = None
    created_at: Moment | None = Field(None, description="When it was given, if that was earlier.")

    def about(self, actor: Actor) -> Scope | Run:
        if self.run_id is None:
            return self.scope(actor)
        run = Run.objects.select_related("agent", "space").filter(id=self.run_id).first()
        if not run or run.space.erased_at or (self.agent and run.agent != actor.agent_named(self.agent)):
            raise NotFound("There is no such run.", field="run_id")
        return run


class FeedbackReceipt(BaseModel):
    id: UUID


class FeedbackQuery(Paged, ForAgent):
    verdict: Verdict | None = None
    run_id: UUID | None = None


class FeedbackAnswer(BaseModel):
    id: UUID
    agent: str
    subject: str
    subject_type: str
    run_id: UUID | None
    scene: str
    actor: str
    actor_role: str
    verdict: str
    draft: str
    final: str
    comment: str
    tags: list[str]
    created_at: datetime

    @classmethod
    def of(cls, feedback: Feedback) -> "FeedbackAnswer":
        named = {
            "agent": feedback.agent.slug,
            "subject": feedback.space.subject,
            "subject_type": feedback.space.subject_type,
        }
        return cls(**{name: getattr(feedback, name) for name in cls.model_fields.keys() - named}, **named)


class AllFeedback(Endpoint):
    @operation(WRITERS, status=201)
    def post(self, actor: Actor, body: NewFeedback) -> FeedbackReceipt:
        """Reports a person's verdict on an output. Its comment, tags and edit can propose a rule."""
        feedback = record_feedback(
            actor,
            body.about(actor),
            person=body.actor,
            role=body.actor_role,
            verdict=body.verdict,
            draft=body.draft or "",
            final=body.final or "",
            comment=body.comment or "",
            tags=body.tags or (),
            scene=body.scene or "",
            subject=Subject(body.subject, body.subject_type) if body.subject else None,
            given_at=body.created_at,
        )
        return FeedbackReceipt(id=feedback.id)

    @operation(PEOPLE)
    def get(self, actor: Actor, query: FeedbackQuery) -> Page[FeedbackAnswer]:
        """Feedback, newest first."""
        wanted = {
            "agent": query.agent and actor.agent_named(query.agent),
            "verdict": query.verdict,
            "run_id": query.run_id,
        }
        found = Feedback.objects.filter(**{name: value for name, value in wanted.items() if value})
        return self.page(found.select_related("agent", "space"), query, FeedbackAnswer.of)


urlpatterns = [path("feedback", AllFeedback.as_view())]

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import ADMINS, PEOPLE, Actor
from foundation.errors import NotFound
from foundation.spaces.scope import find_space
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.serving.inputs import About, Count, Input, Label, Text
from prompts_registry import prompts
from prompts_registry.generation import can_run
from prompts_registry.models import LONGEST_PROMPT, Prompt, PromptVersion
from prompts_registry.resolver import content_hash
from prompts_registry.stages import all_stages, stage_named
from prompts_registry.trials import Attempt, try_draft

PromptName = Annotated[str, Field(max_length=100)]
Focus = Annotated[Text, Field(description=f"What to attend to, in {LONGEST_PROMPT:,} characters at most.")]
StageName = Annotated[Label, Field(description="`l1`, `l2`, `l3`, or another of `GET /stages`.")]


class NewPrompt(Input):
    name: PromptName
    stage: StageName
    text: Focus


class SeenPrompt(Input):
    version: Count = Field(description="The version that you saw.")


class PromptEdit(SeenPrompt):
    text: Focus | None = None
    name: PromptName | None = None


class PromptRollback(SeenPrompt):
    to: Count


class OfStage(Paged):
    stage: StageName | None = None

    def narrow(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.filter(stage=stage_named(self.stage).name) if self.stage else rows


class PromptQuery(OfStage):
    archived: bool = False


class DraftToTry(About):
    stage: StageName
    text: Focus


class PromptOut(BaseModel):
    id: UUID
    name: str
    stage: str
    version: int
    text: str
    content_hash: str
    archived: bool
    created_at: datetime


class PromptVersionOut(BaseModel):
    version: int
    text: str
    content_hash: str
    author: str | None
    created_at: datetime


class StageOut(BaseModel):
    name: str
    label: str
    builtin_prompt: str
    protocol: str
    runs: bool = Field(description="False where it needs a language model and none is set.")


class AttemptOut(BaseModel):
    output: str
    error: str
    generation_id: UUID

    @classmethod
    def of(cls, attempt: Attempt) -> "AttemptOut":
        return cls(output=attempt.output, error=attempt.generation.error, generation_id=attempt.generation.id)


class TrialOut(BaseModel):
    today: AttemptOut
    draft: AttemptOut


def _prompts() -> QuerySet[Prompt]:
    latest = PromptVersion.objects.filter(head=OuterRef("id"), number=OuterRef("latest"))
    return Prompt.objects.annotate(text=Subquery(latest.values("text")))


def _present(prompt: Any) -> PromptOut:
    return PromptOut(
        id=prompt.id,
        name=prompt.name,
        stage=prompt.stage,
        version=prompt.latest,
        text=prompt.text,
        content_hash=content_hash(prompt.text),
        archived=prompt.archived_at is not None,
        created_at=prompt.created_at,
    )


def _present_version(version: PromptVersion) -> PromptVersionOut:
    return PromptVersionOut(
        version=version.number,
        text=version.text,
        content_hash=content_hash(version.text),
        author=version.author.username if version.author else None,
        created_at=version.created_at,
    )


def _as_it_is_now(prompt_id: UUID) -> PromptOut:
    return _present(_prompts().get(id=prompt_id))


class Stages(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor) -> Page[StageOut]:
        """The stages that a prompt can steer, each with its built-in prompt and its fixed protocol."""
        stages = [
            StageOut(
                name=stage.name,
                label=str(stage.label),
                builtin_prompt=stage.builtin_prompt,
                protocol=stage.protocol_text,
                runs=can_run(stage),
            )
            for stage in all_stages()
        ]
        return Page(results=stages, next=None)


class Prompts(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: PromptQuery) -> Page[PromptOut]:
        """Each at its latest version."""
        return self.page(
            query.narrow(_prompts()).filter(archived_at__isnull=not query.archived), query, _present
        )

    @operation(ADMINS, status=201)
    def post(self, actor: Actor, body: NewPrompt) -> PromptOut:
        """It applies nowhere until it is bound."""
        return _as_it_is_now(
            prompts.create_prompt(actor, name=body.name, stage=body.stage, text=body.text).id
        )


class OnePrompt(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, prompt_id: UUID) -> PromptOut:
        """The latest version."""
        return _as_it_is_now(prompt_id)

    @operation(ADMINS)
    def patch(self, actor: Actor, prompt_id: UUID, body: PromptEdit) -> PromptOut:
        """A changed text makes a new version. 409 if `version` is stale."""
        prompts.edit_prompt(actor, Prompt.objects.get(id=prompt_id), **body.model_dump())
        return _as_it_is_now(prompt_id)


class PromptVersions(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, prompt_id: UUID, query: Paged) -> Page[PromptVersionOut]:
        """Newest first."""
        versions = Prompt.objects.get(id=prompt_id).versions.select_related("author")
        return self.page(versions, query, _present_version, ordering="-number")


class RollBackPrompt(Endpoint):
    @operation(ADMINS)
    def post(self, actor: Actor, prompt_id: UUID, body: PromptRollback) -> PromptOut:
        """The text of version `to` comes back as a new version."""
        prompts.roll_back_prompt(actor, Prompt.objects.get(id=prompt_id), version=body.version, to=body.to)
        return _as_it_is_now(prompt_id)


class ArchivePrompt(Endpoint):
    @operation(ADMINS)
    def post(self, actor: Actor, prompt_id: UUID, body: Input) -> PromptOut:
        """Wherever it is bound, the next level applies."""
        prompts.archive_prompt(actor, Prompt.objects.get(id=prompt_id))
        return _as_it_is_now(prompt_id)


class RestorePrompt(Endpoint):
    @operation(ADMINS)
    def post(self, actor: Actor, prompt_id: UUID, body: Input) -> PromptOut:
        """Its bindings that have not been replaced meanwhile apply again."""
        prompts.restore_prompt(actor, Prompt.objects.get(id=prompt_id))
        return _as_it_is_now(prompt_id)


class TryDraft(Endpoint):
    @operation(ADMINS, writes=False)
    def post(self, actor: Actor, body: DraftToTry) -> TrialOut:
        """A draft's output beside that of the prompt in force. Only the two generation records are kept."""
        scope = body.scope(actor)
        if not (space := find_space(scope.agent, scope.subject)):
            raise NotFound("The agent knows no such subject.", field="subject")
        trial = try_draft(actor, stage=body.stage, text=body.text, space=space)
        return TrialOut(today=AttemptOut.of(trial.today), draft=AttemptOut.of(trial.draft))


urlpatterns = [
    path("stages", Stages.as_view()),
    path("prompts", Prompts.as_view()),
    path("prompts/try", TryDraft.as_view()),
    path("prompts/<uuid:prompt_id>", OnePrompt.as_view()),
    path("prompts/<uuid:prompt_id>/versions", PromptVersions.as_view()),
    path("prompts/<uuid:prompt_id>/rollback", RollBackPrompt.as_view()),
    path("prompts/<uuid:prompt_id>/archive", ArchivePrompt.as_view()),
    path("prompts/<uuid:prompt_id>/restore", RestorePrompt.as_view()),
]

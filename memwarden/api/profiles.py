from datetime import datetime
from typing import Literal
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import EVERYONE, PEOPLE, REVIEWERS, WRITERS, Actor
from foundation.errors import NotFound
from foundation.spaces.scope import find_space, readable_spaces, sharing_agent_ids
from foundation.versions import IS_LIVE
from memory_core.profiles.decisions import review_doctrine, roll_back_profile
from memory_core.profiles.finding import doctrine_of, portrait_of, waiting_for
from memory_core.profiles.models import Profile, ProfileVersion
from memory_core.topics.models import TopicVersion
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.api.generations import Reference
from memwarden.serving.inputs import About, Count, ForAgent, Input, Text
from memwarden.workflows.rebuilding import consolidate
from prompts_registry.lineage import sources_of
from prompts_registry.outdated import is_outdated


class Consolidating(About):
    rebuild: bool = Field(False, description="Reads every message again and starts each layer from scratch.")


class TopicQuery(About, Paged):
    pass


class SeenProfile(Input):
    version: Count = Field(description="The latest version that you saw.")


class ProfileRollback(SeenProfile):
    to: Count


class DoctrineDecision(SeenProfile):
    decision: Literal["approve", "reject"]
    reason: Text = ""


class Consolidated(BaseModel):
    queued: bool = Field(description="False if the agent knows nothing of the subject.")


class Derived(BaseModel):
    id: UUID
    version: int
    version_id: UUID
    text: str
    generation_id: UUID
    outdated: bool = Field(description="It was made under a prompt that is no longer in force.")
    source_refs: list[Reference]
    created_at: datetime


class TopicOut(Derived):
    title: str


class ProfileOut(Derived):
    kind: str
    status: Literal["live", "waiting", "withdrawn", "earlier"]


class DoctrineOut(BaseModel):
    id: UUID
    live: ProfileOut | None
    waiting: ProfileOut | None = Field(description="The draft that awaits review. An agent never sees it.")


def _derived(version: TopicVersion | ProfileVersion) -> dict[str, object]:
    return {
        "id": version.head_id,
        "version": version.number,
        "version_id": version.id,
        "text": version.text,
        "generation_id": version.generation_id,
        "outdated": is_outdated(version.generation),
        "source_refs": [ref.as_json() for ref in sources_of([version.id])[version.id]],
        "created_at": version.created_at,
    }


def _present_topic(version: TopicVersion) -> TopicOut:
    return TopicOut.model_validate(_derived(version) | {"title": version.title})


def _present_profile(version: ProfileVersion) -> ProfileOut:
    return ProfileOut.model_validate(
        _derived(version) | {"kind": version.head.kind, "status": version.status.value}
    )


def _live_topics() -> QuerySet[TopicVersion]:
    return TopicVersion.objects.filter(IS_LIVE).select_related("generation__agent")


class LiveProfile(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: About) -> ProfileOut:
        """The live version, in Markdown. Before the first, a 404 that says what it waits for."""
        scope = query.scope(actor)
        profile = portrait_of(scope)
        if not (profile and profile.live):
            raise NotFound(waiting_for(scope))
        return _present_profile(profile.version(profile.live))


class ProfileVersions(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, profile_id: UUID, query: Paged) -> Page[ProfileOut]:
        """Newest first. One that held something since forgotten has no text."""
        versions = Profile.objects.get(id=profile_id).versions.select_related("generation__agent")
        return self.page(versions, query, _present_profile, ordering="-number")


class RollBackProfile(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, profile_id: UUID, body: ProfileRollback) -> ProfileOut:
        """Version `to` comes back as a new version. 409 if it rests on something that has been withdrawn."""
        profile = Profile.objects.get(id=profile_id)
        return _present_profile(roll_back_profile(actor, profile, version=body.version, to=body.to))


class Doctrine(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: ForAgent) -> DoctrineOut:
        """The operating doctrine of the agent's team, which is written in `code` mode."""
        if not (doctrine := doctrine_of(actor.agent_named(query.agent).team)):
            raise NotFound(
                "The team has no doctrine: it waits for an agent in code mode to learn its practice."
            )
        return _present_doctrine(doctrine, with_draft=actor.role in PEOPLE)


class ReviewDoctrine(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, profile_id: UUID, body: DoctrineDecision) -> DoctrineOut:
        """Approval makes the waiting version live. A rejection needs a reason."""
        doctrine = Profile.objects.get(id=profile_id)
        approve = body.decision == "approve"
        review_doctrine(actor, doctrine, version=body.version, approve=approve, reason=body.reason)
        return _present_doctrine(doctrine, with_draft=True)


def _present_doctrine(doctrine: Profile, *, with_draft: bool) -> DoctrineOut:
    numbers = (doctrine.live, doctrine.basis if with_draft and doctrine.awaits_review else None)
    live, waiting = (_present_profile(doctrine.version(number)) if number else None for number in numbers)
    return DoctrineOut(id=doctrine.id, live=live, waiting=waiting)


class Topics(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: TopicQuery) -> Page[TopicOut]:
        """The live topics that the agent may read: those that the profile's navigation lists."""
        return self.page(
            _live_topics().filter(space__in=readable_spaces(query.scope(actor))), query, _present_topic
        )


class OneTopic(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, topic_id: UUID) -> TopicOut:
        """The live version. The id of any of its versions, as search gives it, finds it too."""
        topics = _live_topics()
        if actor.agent:
            topics = topics.filter(
                space__agent__in=sharing_agent_ids(actor.agent.team_id) or [actor.agent.id]
            )
        head = TopicVersion.objects.filter(id=topic_id).values_list("head", flat=True).first()
        return _present_topic(topics.get(head=head or topic_id))


class Consolidate(Endpoint):
    @operation(WRITERS, status=202)
    def post(self, actor: Actor, body: Consolidating) -> Consolidated:
        """Runs L1 to L3 now, without waiting for their triggers. `GET /status` says when they are done."""
        scope = body.scope(actor)
        if space := find_space(scope.agent, scope.subject):
            consolidate(actor, space, rebuild=body.rebuild)
        return Consolidated(queued=space is not None)


urlpatterns = [
    path("profile", LiveProfile.as_view()),
    path("profiles/<uuid:profile_id>/versions", ProfileVersions.as_view()),
    path("profiles/<uuid:profile_id>/rollback", RollBackProfile.as_view()),
    path("profiles/<uuid:profile_id>/review", ReviewDoctrine.as_view()),
    path("doctrine", Doctrine.as_view()),
    path("topics", Topics.as_view()),
    path("topics/<uuid:topic_id>", OneTopic.as_view()),
    path("subjects/consolidate", Consolidate.as_view()),
]

"""Running the memory layers now, and making again from scratch what an earlier prompt made.

Spaces pass from one query to the next as lists of ids. After an import the planner may still take these
tables for empty, and would then join them row by row, in quadratic time.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, WRITERS, Actor
from foundation.audit.log import audit, change
from foundation.errors import Invalid
from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space
from foundation.spaces.scope import SpaceErased, lock_space
from foundation.tenants.models import Agent, Tenant
from memory_core.memories.models import Memory
from memory_core.memories.triggers import extract_now
from memory_core.profiles.jobs import write_profile
from memory_core.profiles.models import Profile
from memory_core.profiles.withdrawal import start_afresh
from memory_core.threads.models import Message
from memory_core.topics.material import DURABLE
from memory_core.topics.models import Topic
from memory_core.topics.triggers import consolidate_now
from prompts_registry.models import Generation
from prompts_registry.outdated import outdated_generations
from prompts_registry.stages import stage_named

# Each is built on the one before, so a rebuild of one remakes those after it.
LAYERS = ("l1", "l2", "l3")
_THEIR_JOBS = ("memories.extract", "file_topics", write_profile.name)
_STARTER = "start_rebuild"
SPACES_AT_ONCE = 200


@dataclass(frozen=True)
class Outdated:
    stage: str
    subjects: int
    # What the stage would read again: messages for L1, memories for L2, topics for L3.
    items: int


@dataclass(frozen=True)
class Progress:
    stage: str
    ordered_at: datetime
    subjects: int
    remaining: int
    failed: int

    @property
    def done(self) -> int:
        return self.subjects - self.remaining - self.failed


def consolidate(actor: Actor, space: Space, *, rebuild: bool = False) -> None:
    """Runs L1 to L3 for one agent's space without waiting for their triggers."""
    actor.require_write(WRITERS)
    with transaction.atomic():
        if rebuild:
            locked = lock_space(space.id)
            _mark_replaced("l1", [locked.id], timezone.now())
            _start_rebuild("l1", locked)
        else:
            extract_now(space)


def outdated(stage: str, agent: Agent | None = None) -> Outdated:
    return _size(stage, _outdated_spaces(stage, agent))


def _size(stage: str, space_ids: list[UUID]) -> Outdated:
    read: QuerySet[Any]
    if stage == "l1":
        read = Message.objects.filter(space__any=space_ids, role=Message.Role.USER)
    elif stage == "l2":
        read = Memory.objects.filter(DURABLE, space__any=space_ids)
    else:
        read = Topic.objects.filter(space__any=space_ids + _feeding(space_ids), live__isnull=False)
    return Outdated(stage, len(space_ids), read.count())


def _feeding(space_ids: list[UUID]) -> list[UUID]:
    """A team's profile is written from the topics in its agents' spaces."""
    about = ("subject_type", "subject")
    shared = set(Space.objects.filter(id__any=space_ids, team__isnull=False).values_list("team", *about))
    team_of = dict(Agent.objects.filter(team__in={team for team, *_who in shared}).values_list("id", "team"))
    theirs = Space.objects.filter(agent__in=team_of).values_list("id", "agent", *about)
    return [space_id for space_id, agent, *who in theirs if (team_of[agent], *who) in shared]


def rebuild_outdated(actor: Actor, stage: str, agent: Agent | None = None) -> Outdated:
    """Topics and profiles stay in service until they are replaced, unless a memory in them is dropped."""
    with change(actor, ADMINS):
        space_ids = _outdated_spaces(stage, agent)
        size, now = _size(stage, space_ids), timezone.now()
        if size.subjects:
            _mark_replaced(stage, space_ids, now)
            enqueue(_STARTER, stage=stage, ordered_at=now, after_id=UUID(int=0))
            tenant = Tenant.objects.get(id=actor.tenant_id)
            audit(actor, "rebuild.started", agent or tenant, agent=agent, stage=stage, subjects=size.subjects)
    return size


def start_some(stage: str, ordered_at: datetime, after_id: UUID) -> None:
    """One space to a transaction, so that writes to the others need not wait."""
    ids = _space_ids(ordered_at).filter(space__gt=after_id).order_by("space")[:SPACES_AT_ONCE]
    for space_id in ids:
        with suppress(SpaceErased), transaction.atomic():
            _start_rebuild(stage, lock_space(space_id))
    if len(ids) == SPACES_AT_ONCE:
        enqueue(_STARTER, stage=stage, ordered_at=ordered_at, after_id=max(ids))


def recent_rebuilds(most: int = 5) -> list[Progress]:
    """Newest first. A rebuild is known by when it was ordered, and named after its first layer."""
    marked = Generation.objects.filter(rebuild_ordered_at__isnull=False)
    rebuilds: Any = marked.values_list("rebuild_ordered_at").annotate(first_stage=Min("stage"))
    return [_progress(stage, at) for at, stage in rebuilds.order_by("-rebuild_ordered_at")[:most]]


def _progress(stage: str, ordered_at: datetime) -> Progress:
    spaces = set(_live(_space_ids(ordered_at)).values_list("id", flat=True))
    jobs = Job.objects.filter(kind__in=_THEIR_JOBS, idle=False).values_list("space", flat=True)
    working = spaces.intersection(jobs.exclude(status=Job.Status.FAILED))
    for args in Job.objects.filter(kind=_STARTER).values_list("args", flat=True):
        if datetime.fromisoformat(args["ordered_at"]) == ordered_at:
            last_started = UUID(args["after_id"])
            working |= {space_id for space_id in spaces if space_id > last_started}
    failed = spaces.intersection(jobs.filter(status=Job.Status.FAILED)) - working
    return Progress(stage, ordered_at, len(spaces), len(working), len(failed))


def _live(space_ids: QuerySet[Generation, UUID]) -> QuerySet[Space]:
    return Space.objects.filter(id__any=list(space_ids))


def _space_ids(ordered_at: datetime) -> QuerySet[Generation, UUID]:
    return Generation.objects.filter(rebuild_ordered_at=ordered_at).values_list("space", flat=True).distinct()


def _outdated_spaces(stage: str, agent: Agent | None) -> list[UUID]:
    if stage not in LAYERS:
        raise Invalid(_("Only l1, l2 and l3 are rebuilt."), field="stage")
    spaces = _live(outdated_generations(stage_named(stage)).values_list("space", flat=True).distinct())
    theirs = spaces.filter(Q(agent=agent) | Q(team=agent.team_id)) if agent else spaces
    return list(theirs.values_list("id", flat=True))


def _mark_replaced(stage: str, space_ids: list[UUID], now: datetime) -> None:
    replaced = Generation.objects.filter(space__any=space_ids, stage__in=LAYERS[LAYERS.index(stage) :])
    replaced.filter(rebuild_ordered_at=None).update(rebuild_ordered_at=now)


def _start_rebuild(stage: str, locked: Space) -> None:
    if stage == "l1":
        extract_now(locked, rebuild=True)
    elif stage == "l2":
        consolidate_now(locked, rebuild=True)
    else:
        for profile in Profile.objects.filter(space=locked):
            start_afresh(profile)
            enqueue(write_profile, space=locked, profile=profile.id)

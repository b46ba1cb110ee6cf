"""Running the memory layers now, and making again from scratch what an earlier prompt made."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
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
            _mark_replaced("l1", [locked], timezone.now())
            _start_rebuild("l1", locked)
        else:
            extract_now(space)


def outdated(stage: str, agent: Agent | None = None) -> Outdated:
    spaces = _outdated_spaces(stage, agent)
    # A team's profile is written from the topics in its agents' spaces.
    feeds_one = spaces.filter(team=OuterRef("space__agent__team"), subject=OuterRef("space__subject"))
    read: dict[str, QuerySet[Any]] = {
        "l1": Message.objects.filter(space__in=spaces, role=Message.Role.USER),
        "l2": Memory.objects.filter(DURABLE, space__in=spaces),
        "l3": Topic.objects.filter(Q(space__in=spaces) | Exists(feeds_one), live__isnull=False),
    }
    return Outdated(stage, spaces.count(), read[stage].count())


def rebuild_outdated(actor: Actor, stage: str, agent: Agent | None = None) -> Outdated:
    """Topics and profiles stay in service until they are replaced, unless a memory in them is dropped."""
    with change(actor, ADMINS):
        size, now = outdated(stage, agent), timezone.now()
        if size.subjects:
            _mark_replaced(stage, _outdated_spaces(stage, agent), now)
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
    jobs = Job.objects.filter(space=OuterRef("id"), kind__in=_THEIR_JOBS, idle=False)
    failed = Q(status=Job.Status.FAILED)
    is_working = Q(Exists(jobs.filter(~failed)))
    for args in Job.objects.filter(kind=_STARTER).values_list("args", flat=True):
        if datetime.fromisoformat(args["ordered_at"]) == ordered_at:
            is_working |= Q(id__gt=args["after_id"])
    counts = Space.objects.filter(id__in=_space_ids(ordered_at)).aggregate(
        subjects=Count("id"),
        remaining=Count("id", filter=is_working),
        failed=Count("id", filter=Q(Exists(jobs.filter(failed))) & ~is_working),
    )
    return Progress(stage, ordered_at, **counts)


def _space_ids(ordered_at: datetime) -> QuerySet[Generation, UUID]:
    return Generation.objects.filter(rebuild_ordered_at=ordered_at).values_list("space", flat=True).distinct()


def _outdated_spaces(stage: str, agent: Agent | None) -> QuerySet[Space]:
    if stage not in LAYERS:
        raise Invalid(_("Only l1, l2 and l3 are rebuilt."), field="stage")
    spaces = Space.objects.filter(id__in=outdated_generations(stage_named(stage)).values("space"))
    return spaces.filter(Q(agent=agent) | Q(team=agent.team_id)) if agent else spaces


def _mark_replaced(stage: str, spaces: Iterable[Space], now: datetime) -> None:
    replaced = Generation.objects.filter(space__in=spaces, stage__in=LAYERS[LAYERS.index(stage) :])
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

"""The way from any derived text back to the messages, and forward to the runs that were served it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from foundation.errors import NotFound
from foundation.spaces.models import Space
from foundation.tenants.models import Agent
from governance.runs.models import Run
from memory_core.memories.models import Memory
from memory_core.profiles.models import ProfileVersion
from memory_core.summaries.models import Summary
from memory_core.threads.models import Message
from memory_core.topics.models import TopicVersion
from prompts_registry.lineage import built_on, sources_of
from prompts_registry.refs import Ref

# In the order in which each is made from those before.
MODELS: dict[str, Any] = {
    "message": Message,
    "summary": Summary,
    "memory": Memory,
    "topic": TopicVersion,
    "profile": ProfileVersion,
    "run": Run,
}


@dataclass(frozen=True)
class Node:
    ref: Ref
    row: Any

    @property
    def text(self) -> str:
        """Empty once forgotten."""
        return str(self.row.query if self.ref.kind == "run" else self.row.text).strip()

    @property
    def at(self) -> datetime:
        at: datetime = getattr(self.row, "said_at", self.row.created_at)
        return at

    @property
    def generation_id(self) -> UUID | None:
        return getattr(self.row, "generation_id", None)


@dataclass
class Lineage:
    root: Node
    nodes: dict[Ref, Node]
    # From source to output.
    edges: set[tuple[Ref, Ref]] = field(default_factory=set)
    # The kinds of which only the newest are here.
    cut: set[str] = field(default_factory=set)


def load(refs: Iterable[Ref]) -> dict[Ref, Node]:
    """Leaves out what is gone, and kinds that are no part of a subject's memory."""
    ids = defaultdict(list)
    for ref in refs:
        ids[ref.kind].append(ref.id)
    return {
        Ref(kind, row.id): Node(Ref(kind, row.id), row)
        for kind in ids.keys() & MODELS.keys()
        for row in MODELS[kind].objects.filter(id__in=ids[kind])
    }


def trace(ref: Ref, *, most: int) -> Lineage:
    """At most `most` of a kind at each step, the newest."""
    if not (root := load([ref]).get(ref)):
        raise NotFound(_("There is nothing with this id."))
    lineage = Lineage(root, {ref: root})
    _walk(lineage, _sources, most, backward=True)
    _add_runs(lineage, _walk(lineage, built_on, most, backward=False), most)
    return lineage


def _sources(ids: Collection[UUID]) -> dict[UUID, list[Ref]]:
    """A run's sources are what it was served."""
    found = sources_of(ids)
    for run_id, served in Run.objects.filter(id__in=ids).values_list("id", "served_ids"):
        found[run_id] = list(load(Ref(kind, item) for item in served for kind in MODELS))
    return found


def _walk(
    lineage: Lineage, step: Callable[[Collection[UUID]], dict[UUID, list[Ref]]], most: int, *, backward: bool
) -> list[Ref]:
    reached, frontier = [lineage.root.ref], [lineage.root.ref]
    while frontier:
        neighbours = step([ref.id for ref in frontier])
        # Each version rests on the one before. That chain is followed one link, from the root.
        pairs = [
            (near, far)
            for near in frontier
            for far in neighbours[near.id]
            if far.kind != near.kind or near == lineage.root.ref
        ]
        new = load(_newest({far for _near, far in pairs} - lineage.nodes.keys(), most, lineage.cut))
        lineage.nodes |= new
        lineage.edges |= {
            (far, near) if backward else (near, far) for near, far in pairs if far in lineage.nodes
        }
        frontier = list(new)
        reached += frontier
    return reached


def _newest(refs: set[Ref], most: int, cut: set[str]) -> list[Ref]:
    kept = []
    for kind in {ref.kind for ref in refs}:
        of_kind = sorted((ref for ref in refs if ref.kind == kind), reverse=True)
        kept += of_kind[:most]
        cut.update([kind] * (len(of_kind) > most))
    return kept


def _add_runs(lineage: Lineage, served: list[Ref], most: int) -> None:
    by_id = {ref.id: ref for ref in served}
    since = min(lineage.nodes[ref].row.created_at for ref in served)
    runs = _runs_that_read(lineage.root.row.space).filter(
        created_at__gte=since, served_ids__overlap=list(by_id)
    )
    found = {Ref("run", run.id): run for run in runs.order_by("-created_at")[: most + 1]}
    for ref in _newest(set(found), most, lineage.cut):
        lineage.nodes[ref] = Node(ref, found[ref])
        lineage.edges |= {(by_id[item], ref) for item in found[ref].served_ids if item in by_id}


def _runs_that_read(space: Space) -> QuerySet[Run]:
    """Those about the same subject; for a team, whose doctrine everyone is served, all of its runs."""
    namesakes = Space.objects.filter(subject_type=space.subject_type, subject=space.subject)
    # As lists, not subqueries, so that the indexes on space and agent serve.
    reading = Q(space__in=list(namesakes.values_list("id", flat=True)))
    if space.team_id and space.subject_type == "team":
        reading |= Q(agent__in=list(Agent.objects.filter(team=space.team_id).values_list("id", flat=True)))
    return Run.objects.filter(reading)

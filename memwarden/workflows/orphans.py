"""The scan for what an erasure should have removed, or what has lost its owner."""

from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import audit, change
from foundation.spaces.models import Space, SpaceRecord
from foundation.spaces.scope import lock_space
from memory_core.documents.models import Chunk
from memory_core.memories.models import Memory
from memory_core.search.indexing import unindex
from memory_core.search.models import Passage
from memory_core.summaries.models import Summary
from memory_core.threads.models import Message
from memory_core.topics.models import TopicVersion
from memwarden.workflows import ledger
from memwarden.workflows.holdings import space_models
from memwarden.workflows.models import Erasure
from memwarden.workflows.purging import purge, purge_unfinished, unpurged
from memwarden.workflows.reapplying import reapply

INDEXED: dict[str, type[SpaceRecord]] = {
    "message": Message,
    "memory": Memory,
    "summary": Summary,
    "topic": TopicVersion,
    "document": Chunk,
}


def scan() -> None:
    reapply(ledger.read())
    purge_unfinished()
    if space_ids := _spaces_gone_with_rows_left():
        with change(system := Actor.system(), SYSTEM):
            erasure = Erasure.objects.create(
                extent=Erasure.Extent.ORPHANS, space_ids=space_ids, held_by_other_agents=False
            )
            audit(system, "orphans.erased", erasure, spaces=len(space_ids))
        purge(erasure)
    _unindex_what_is_gone()


def _spaces_gone_with_rows_left() -> list[UUID]:
    has_owner = Exists(Space.objects.filter(id=OuterRef("space")))
    found: set[UUID] = set()
    for model in space_models():
        orphans = unpurged(model).filter(~has_owner, space__isnull=False)
        found.update(orphans.values_list("space", flat=True).distinct())
    return sorted(found)


def _unindex_what_is_gone() -> None:
    for kind, model in INDEXED.items():
        stray = Passage.objects.filter(~Exists(model.including_erased.filter(id=OuterRef("id"))), kind=kind)
        for space_id in set(stray.values_list("space", flat=True)):
            with transaction.atomic():
                unindex(lock_space(space_id), stray.filter(space=space_id).values_list("id", flat=True))

"""Erasing a subject: unreadable when it is ordered, gone when its job has run."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from foundation.access.actors import ADMINS, SYSTEM, Actor, Role
from foundation.audit.log import audit, change
from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space, SpaceRecord
from foundation.spaces.personal import personal_fields, words_withdrawn
from foundation.spaces.scope import Subject
from foundation.tenants.models import Agent
from governance.rules.erasure import withdraw_space
from memory_core.search import cache
from memwarden.workflows.holdings import plural_name, space_models, spaces_of, spaces_within_reach
from memwarden.workflows.models import Erasure, Notice
from memwarden.workflows.notifications.listeners import notify

ERASERS = ADMINS | {Role.AGENT}
BATCH = 2000


def erase_subject(actor: Actor, subject: Subject, *, agent: Agent | None = None) -> Erasure:
    with change(actor, ERASERS):
        # The strongest lock: it waits for every write in flight, and later ones find the space erased.
        spaces = list(spaces_within_reach(actor, subject, agent).select_for_update())
        others = spaces_of(subject).exclude(id__in=[space.id for space in spaces])
        is_held_by_others = others.exclude(agent=None).exists()
        # A shared profile goes with its last source. A team's doctrine has other subjects as sources.
        if spaces and not is_held_by_others and subject.type != "team":
            spaces += others.select_for_update()
        for space in spaces:
            withdraw_space(actor, space)
        ids = [space.id for space in spaces]
        Space.objects.filter(id__in=ids).update(erased_at=timezone.now(), subject="")
        for space in spaces:
            words_withdrawn.send(Space, space=space, sentences=[])
            cache.drop(space.id)
        erasure = Erasure.objects.create(
            agent=actor.agent or agent,
            space_ids=ids,
            held_by_other_agents=is_held_by_others,
        )
        enqueue("purge", erasure=erasure.id)
        audit(actor, "subject.erased", erasure, agent=erasure.agent, spaces=ids)
    return erasure


def purge(erasure: Erasure) -> None:
    """Works in short transactions, and carries on from wherever an earlier try stopped."""
    for model in space_models():
        while _purge_batch(erasure, model):
            pass
    with change(system := Actor.system(), SYSTEM):
        Job.objects.filter(space__in=erasure.space_ids).delete()
        erasure.finished_at = timezone.now()
        Space.including_erased.filter(id__in=erasure.space_ids).update(purged_at=erasure.finished_at)
        erasure.save(update_fields=["finished_at"])
        audit(system, "erasure.finished", erasure, agent=erasure.agent)
        notify(Notice.Kind.ERASURE_FINISHED, erasure.id, erasure.agent_id)


@transaction.atomic
def _purge_batch(erasure: Erasure, model: type[SpaceRecord]) -> int:
    rows = model.including_erased.filter(space__in=erasure.space_ids)
    blanks = {field.name: field.erased_value for field in personal_fields(model)}
    if model.outlives_erasure:
        if not blanks:
            return 0
        rows = rows.exclude(
            *(Q(**{name: ""} if blank == "" else {f"{name}__isnull": True}) for name, blank in blanks.items())
        )
    ids = list(rows.values_list("id", flat=True)[:BATCH])
    if ids:
        batch = model.including_erased.filter(id__in=ids)
        if model.outlives_erasure:
            batch.update(**blanks)
        else:
            batch.delete()
        name = plural_name(model)
        erasure.counts[name] = erasure.counts.get(name, 0) + len(ids)
        erasure.save(update_fields=["counts"])
    return len(ids)

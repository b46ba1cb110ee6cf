"""Ordering an erasure: the spaces are unreadable at once, and a job purges them."""

from collections.abc import Sequence
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db.models import Exists, OuterRef, Q, QuerySet, UUIDField, Value
from django.utils import timezone

from foundation.access.actors import ADMINS, SYSTEM, Actor, Role
from foundation.audit.log import audit, change
from foundation.jobs.queue import enqueue
from foundation.spaces.models import LIBRARY, Space
from foundation.spaces.personal import words_withdrawn
from foundation.spaces.scope import Subject
from foundation.tenants.models import Agent
from governance.rules.erasure import withdraw_space
from governance.rules.models import Evidence, RuleVersion
from memory_core.profiles.withdrawal import withdraw_erased
from memory_core.search import cache
from memwarden.workflows import ledger
from memwarden.workflows.holdings import spaces_of, spaces_within_reach
from memwarden.workflows.models import Erasure

ERASERS = ADMINS | {Role.AGENT}


def erase_subject(actor: Actor, subject: Subject, *, agent: Agent | None = None) -> Erasure:
    with change(actor, ERASERS | SYSTEM):
        spaces = lock_for_erasure(spaces_within_reach(actor, subject, agent))
        others = spaces_of(subject).exclude(id__in=[space.id for space in spaces]).exclude(agent=None)
        erasure = Erasure(agent=actor.agent or agent, held_by_other_agents=others.exists())
        order(actor, erasure, spaces)
        ledger.record(erasure, subject)
    return erasure


def erase_all(actor: Actor, agent: Agent | None) -> Erasure:
    """Every subject and document of the agent, or of the whole tenant. Settings and the audit log stay."""
    with change(actor, ADMINS | SYSTEM):
        erasure = Erasure(
            extent=Erasure.Extent.AGENT if agent else Erasure.Extent.TENANT,
            agent=agent,
            held_by_other_agents=bool(agent and _with_other_holders(all_spaces(agent)).exists()),
        )
        order(actor, erasure, lock_for_erasure(all_spaces(agent)))
        ledger.record(erasure, None)
    return erasure


def all_spaces(agent: Agent | None) -> QuerySet[Space]:
    return Space.objects.filter(agent=agent) if agent else Space.objects.all()


def lock_for_erasure(chosen: QuerySet[Space]) -> list[Space]:
    """With the shared profiles whose last sources they are.

    The strongest lock: it waits for every write in flight, and later ones find the space erased.
    """
    spaces = list(chosen.order_by("id").select_for_update())
    ids = [space.id for space in spaces]
    namesakes = _namesakes()
    shared = Space.objects.filter(
        Exists(namesakes.filter(id__in=ids)),
        ~Exists(namesakes.exclude(id__in=ids).exclude(agent=None)),
        agent=None,
    )
    # A team's doctrine has other subjects as sources, and its library has none.
    shared = shared.exclude(id__in=ids).exclude(subject_type="team").exclude(subject_type=LIBRARY, subject="")
    return [*spaces, *shared.order_by("id").select_for_update()]


def order(actor: Actor, erasure: Erasure, locked: Sequence[Space]) -> None:
    """Call inside a change. Makes the spaces unreadable, and saves the receipt."""
    erasure.space_ids = [space.id for space in locked]
    behind_rules = _behind_rules(erasure.space_ids)
    for space in locked:
        if space.id in behind_rules:
            withdraw_space(actor, space)
    Space.objects.filter(id__in=erasure.space_ids).update(erased_at=timezone.now(), subject="")
    words_withdrawn.send(Space, space=None, sentences=[])
    for space in locked:
        cache.drop(space.id)
    withdraw_erased(erasure.space_ids)
    erasure.save(force_insert=True)
    enqueue("purge", erasure=erasure.id)
    spaces = erasure.space_ids if erasure.extent == Erasure.Extent.SUBJECT else len(locked)
    audit(actor, f"{erasure.extent}.erased", erasure, agent=erasure.agent, spaces=spaces)


def _namesakes() -> QuerySet[Space]:
    return Space.objects.filter(subject_type=OuterRef("subject_type"), subject=OuterRef("subject"))


def _with_other_holders(spaces: QuerySet[Space]) -> QuerySet[Space]:
    others = _namesakes().exclude(agent=None).exclude(id=OuterRef("id"))
    return spaces.exclude(subject="").filter(Exists(others))


def _behind_rules(ids: list[UUID]) -> set[UUID]:
    """Few of a tenant's subjects have had a part in any rule, and withdrawing one takes several queries."""
    as_array = Value(ids, ArrayField(UUIDField()))  # A plain list would be compiled id by id.
    versions = RuleVersion.including_erased.filter(
        Q(space__in=ids) | Q(target_id__in=ids) | Q(other_sources__overlap=as_array)
    )
    found = set(Evidence.including_erased.filter(space__in=ids).values_list("space", flat=True))
    for space_id, target_id, others in versions.values_list("space", "target_id", "other_sources"):
        found.update([space_id, target_id, *others])
    return found

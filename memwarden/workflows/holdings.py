"""What is held about a subject: the spaces, and the tables that have rows for them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import Model, QuerySet
from django.utils import translation

from foundation.access.actors import Actor
from foundation.spaces.models import Space, SpaceRecord
from foundation.spaces.scope import Subject
from foundation.tenants.models import Agent


def space_models() -> list[type[SpaceRecord]]:
    """Those that point at others come first, so rows can be deleted in this order."""
    return [model for model in apps.get_models() if issubclass(model, SpaceRecord) and not model._meta.proxy][
        ::-1
    ]


def plural_name(model: type[Model]) -> str:
    with translation.override(None):
        return str(model._meta.verbose_name_plural).lower().replace(" ", "_")


def spaces_of(subject: Subject) -> QuerySet[Space]:
    return Space.objects.filter(subject_type=subject.type, subject=subject.name).order_by("id")


def spaces_within_reach(actor: Actor, subject: Subject, agent: Agent | None) -> QuerySet[Space]:
    """An agent reaches its own space; a person all of the subject's, unless they name one agent."""
    agent = actor.agent or agent
    return spaces_of(subject).filter(agent=agent) if agent else spaces_of(subject)


def count_holdings(spaces: Iterable[Space]) -> dict[type[SpaceRecord], int]:
    counts = {model: model.objects.filter(space__in=spaces).count() for model in reversed(space_models())}
    return {model: count for model, count in counts.items() if count}


def id_batches(rows: QuerySet[Any], size: int) -> Iterator[list[UUID]]:
    """From one reading. Asking for the next batch each time would pass the rows already seen to again."""
    ids = rows.values_list("id", flat=True).iterator(size)
    while batch := list(islice(ids, size)):
        yield batch

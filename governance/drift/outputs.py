"""The outputs that agents have reported, as drift reads them."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from governance.personas.models import PersonaVersion
from governance.runs.models import Outcome


class Output(NamedTuple):
    run_id: UUID
    text: str


def reported(version: PersonaVersion, since: datetime | None = None) -> QuerySet[Outcome]:
    """The outputs of the runs that were served this version."""
    return Outcome.objects.exclude(output="").filter(
        run__agent=version.head.agent_id,
        run__persona_version_id=version.id,
        run__created_at__gt=since or version.created_at,
    )


def first(outcomes: QuerySet[Outcome], count: int) -> list[Output]:
    return [Output(*row) for row in outcomes.order_by("run__created_at").values_list("run", "output")[:count]]


def last(outcomes: QuerySet[Outcome], count: int) -> list[Output]:
    """Oldest first."""
    rows = outcomes.order_by("-run__created_at").values_list("run", "output")[:count]
    return [Output(*row) for row in rows][::-1]

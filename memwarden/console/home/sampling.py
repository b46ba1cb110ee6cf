"""The runs that Home reads. Past a ceiling they are a sample, so that its cost does not grow with them."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

import orjson
from django.db import connection

from foundation.tenants.models import Agent
from governance.runs.models import Run
from memory_core.memories.models import Memory
from memory_core.memories.reading import having_status
from memwarden.console.home.period import Period

MOST_RUNS = 600

_LATEST_OF_EACH = """
    SELECT part.day, run.* FROM unnest(%s::uuid[], %s::int[], %s::timestamptz[], %s::timestamptz[], %s::int[])
        AS part (agent, day, start, finish, quota),
    LATERAL (
        SELECT cut_count, slot_tokens::text, array_to_string(served_ids, ' ') FROM runs_run
        WHERE agent_id = part.agent AND created_at >= part.start AND created_at < part.finish
        ORDER BY created_at DESC LIMIT part.quota
    ) AS run
"""


class Sampled(NamedTuple):
    day: int
    cut_count: int
    slot_tokens: dict[str, int]
    served_ids: list[str]


@dataclass(frozen=True)
class Sample:
    period: Period

    @cached_property
    def agents(self) -> dict[UUID, str]:
        return dict(Agent.objects.values_list("id", "slug"))

    @cached_property
    def counts(self) -> dict[UUID, list[int]]:
        """Of all runs, by agent and day."""
        # Scoped through the tenant's agents, so that the index on agent and time answers by itself.
        return self.period.daily(
            Run.across_tenants.filter(self.period.rows(), agent__in=self.agents), "agent"
        )

    @cached_property
    def total(self) -> int:
        return sum(map(sum, self.counts.values()))

    @cached_property
    def runs(self) -> list[Sampled]:
        """Each agent's latest of each day, in proportion to how many it had."""
        starts = self.period.midnights
        parts, passed, most = [], 0, min(self.total, MOST_RUNS)
        for agent, daily in self.counts.items():
            for day, count in enumerate(daily):
                if quota := (passed + count) * most // self.total - passed * most // self.total:
                    parts.append((agent, day, starts[day], starts[day] + timedelta(days=1), quota))
                passed += count
        with connection.cursor() as cursor:
            cursor.execute(_LATEST_OF_EACH, [[part[column] for part in parts] for column in range(5)])
            return [Sampled(day, cut, orjson.loads(slots), ids.split()) for day, cut, slots, ids in cursor]

    @cached_property
    def servings(self) -> Counter[str]:
        return Counter(served for run in self.runs for served in run.served_ids)

    @cached_property
    def holds_today(self) -> dict[str, bool]:
        """For each memory that was served."""
        served = Memory.objects.filter(id__any=list(map(UUID, self.servings)))
        found = served.annotate(holds=having_status(Memory.Status.ACTIVE)).values_list("id", "holds")
        return {str(memory_id): holds is not False for memory_id, holds in found}

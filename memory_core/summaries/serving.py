from uuid import UUID

from foundation.compiled import CompiledQuery, Slot
from memory_core.summaries.models import Summary

_current = CompiledQuery(
    lambda: (
        Summary.objects.filter(thread=Slot("thread"), current=True).exclude(text="").values_list("id", "text")
    )
)


def summary_of(thread_id: UUID) -> tuple[UUID, str] | None:
    return next((tuple(row) for row in _current(thread=thread_id)), None)

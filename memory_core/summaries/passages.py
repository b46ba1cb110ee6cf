from collections.abc import Iterator
from uuid import UUID

from foundation.compiled import CompiledQuery, Slot
from memory_core.search.loaders import Shown, loads
from memory_core.summaries.models import Summary

_by_id = CompiledQuery(
    lambda: Summary.objects.filter(id__any=Slot("ids")).values_list("id", "text", "said_at")
)


@loads("summary")
def load_summaries(ids: list[UUID]) -> Iterator[Shown]:
    for summary_id, text, said_at in _by_id(ids=ids):
        yield Shown(id=summary_id, text=text, said_at=said_at)

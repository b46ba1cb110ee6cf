from typing import Any

from foundation.compiled import CompiledQuery, Slot
from memory_core.search.loaders import Shown, loads
from memory_core.summaries.models import Summary

_by_id = CompiledQuery(
    lambda: Summary.objects.filter(id__any=Slot("ids")).values_list("id", "text", "said_at")
)


@loads("summary", _by_id)
def _shown(row: Any) -> Shown:
    summary_id, text, said_at = row
    return Shown(id=summary_id, text=text, said_at=said_at)

from typing import Any

from foundation.compiled import CompiledQuery, Slot
from memory_core.documents.models import Chunk
from memory_core.search.loaders import Shown, loads

_by_id = CompiledQuery(
    lambda: Chunk.objects.filter(id__any=Slot("ids")).values_list(
        "id",
        "text",
        "created_at",
        "version__head",
        "version__head__source",
        "version__title",
        "version__number",
    )
)


@loads("document", _by_id)
def _shown(row: Any) -> Shown:
    id_, text, created_at, document_id, source, title, number = row
    details = {"document_id": document_id, "source": source, "title": title, "version": number}
    return Shown(id=id_, text=text, said_at=created_at, details=details)

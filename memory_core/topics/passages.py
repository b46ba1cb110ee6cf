"""Topics in the search index."""

from typing import Any

from foundation.compiled import CompiledQuery, Slot
from memory_core.search.indexing import Entry
from memory_core.search.loaders import Shown, loads
from memory_core.topics.models import TopicVersion

_by_id = CompiledQuery(
    lambda: (
        TopicVersion.objects.filter(id__any=Slot("ids"))
        .exclude(text="")
        .values_list("id", "head_id", "title", "text", "created_at")
    )
)


@loads("topic", _by_id)
def _shown(row: Any) -> Shown:
    version_id, topic_id, title, text, created_at = row
    return Shown(id=version_id, text=text, said_at=created_at, details={"topic_id": topic_id, "title": title})


def entry_for(version: TopicVersion) -> Entry:
    return Entry(
        id=version.id, kind="topic", text=f"{version.title}\n{version.text}", said_at=version.created_at
    )

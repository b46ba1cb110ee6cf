"""Takes a forgotten memory's sentences out of every other personal column of its space."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet

from foundation.access.actors import Actor
from foundation.spaces.models import Space, SpaceRecord
from foundation.spaces.personal import PersonalJSON, personal_fields
from foundation.text.copies import UNMISTAKABLE_WORDS, Copies
from foundation.text.json_strings import map_strings
from foundation.versions import Version
from governance.rules.erasure import withdraw_copies
from governance.rules.models import RuleVersion
from memory_core.memories.models import Memory
from memory_core.threads.forgetting import mark_revised
from memory_core.threads.models import Message, Thread
from memwarden.workflows.holdings import space_models
from memwarden.workflows.importing.batches import CONTENT
from memwarden.workflows.models import WaitingBatch
from prompts_registry.models import Generation

# One word, such as "vegan", is looked for only in these: in JSON it may be part of the structure.
_PROSE = {"query", "output", "error", "draft", "final", "comment", "reason"}
# Callers find rows by these, so "Sam Smith" stays a thread's name; a whole sentence does not.
_NAMES = {"name", "external_id", "tool_call_id", "actor"}


def forget_copies(space: Space, sentences: Collection[str], **_: Any) -> None:
    if not sentences:
        return
    phrases = Copies(sentences, least_words=2)
    by_column = dict.fromkeys(_PROSE, Copies(sentences))
    by_column |= dict.fromkeys(_NAMES, Copies(sentences, least_words=UNMISTAKABLE_WORDS))
    for model in space_models():
        if fields := _swept_fields(model):
            changed = _sweep(_rows_of(model, space), {f: by_column.get(f.name, phrases) for f in fields})
            if model is Message:
                mark_revised(space, changed)
    withdraw_copies(Actor.system(), space, phrases)  # Last, as it words rules anew from the feedback.


def _swept_fields(model: type[SpaceRecord]) -> list[Any]:
    """Memories, messages' text and rules have more to undo than their words, and are seen to elsewhere."""
    if model in (Memory, RuleVersion):
        return []
    return [field for field in personal_fields(model) if (model, field.name) != (Message, "text")]


def _rows_of(model: type[SpaceRecord], space: Space) -> QuerySet[Any]:
    if model is Generation and space.agent:
        # A failure to write the team's profile may quote what the model was shown.
        ours = Q(space=space) | Q(team=space.agent.team_id)
        return Generation.objects.filter(ours).exclude(status=Generation.Status.SUCCEEDED)
    return model.objects.filter(space=space)


def _sweep(rows: QuerySet[Any], sought: dict[Any, Copies]) -> list[UUID]:
    """Compares here rather than in SQL, because the database may hold the text encrypted."""
    changed = []
    for row_id, *values in rows.values_list("id", *(field.name for field in sought)).iterator(200):
        changes = {
            field.name: _storable(field, rest, row_id)
            for (field, copies), value in zip(sought.items(), values, strict=True)
            if value and (rest := _gapped(field, value, copies)) != value
        }
        if "checkpoint" in changes:  # The agent must read it again, not write back the copy that it holds.
            changes["checkpoint_version"] = F("checkpoint_version") + 1
        if changes:
            rows.filter(id=row_id).update(**changes)
            changed.append(row_id)
    return changed


def _gapped(field: Any, value: Any, copies: Copies) -> Any:
    if field.model is WaitingBatch:
        return value | {part: map_strings(value[part], copies.gapped) for part in CONTENT}
    return map_strings(value, copies.gapped) if isinstance(field, PersonalJSON) else copies.gapped(value)


def _storable(field: Any, rest: Any, row_id: UUID) -> Any:
    if issubclass(field.model, Version):  # Blanking is the one edit that a version allows.
        return field.erased_value
    is_unique = (field.model, field.name) in ((Thread, "name"), (Message, "external_id"))
    return str(row_id) if is_unique else rest

"""What came of what: recorded once, read in both directions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from uuid import UUID

import orjson
from django.utils import timezone

from foundation.compiled import run_prepared
from foundation.ids import new_id
from foundation.spaces.models import Space
from foundation.tenants.current import current_tenant_id
from prompts_registry.models import Derivation, Generation
from prompts_registry.refs import Ref

_DERIVE = """
    INSERT INTO prompts_registry_derivation
        (created_at, tenant_id, space_id, generation_id, id, source_kind, source_id, output_kind, output_id)
    SELECT %s, %s, %s, %s, pair.*
    FROM unnest(%s::uuid[], string_to_array(%s, ' '), %s::uuid[], string_to_array(%s, ' '), %s::uuid[]) pair
    ON CONFLICT DO NOTHING
"""


def record_outputs(generation: Generation, sources: Mapping[Ref, Iterable[Ref]]) -> None:
    """Call in each transaction that stores some outputs. `sources` gives each output what it rests on."""
    outputs = dict.fromkeys([*map(Ref.from_json, generation.output_refs), *sources])
    generation.output_refs = [output.as_json() for output in outputs]
    run_prepared(
        "UPDATE prompts_registry_generation SET output_refs = %s::jsonb WHERE id = %s",
        [orjson.dumps(generation.output_refs).decode(), generation.id],
    )
    derive(generation.space, sources, generation)


def derive(
    space: Space | None, sources: Mapping[Ref, Iterable[Ref]], generation: Generation | None = None
) -> None:
    """Adds sources to outputs. A pair that is known already stays as it was."""
    pairs = [(source, output) for output, its_sources in sources.items() for source in its_sources]
    if not pairs:
        return
    values: list[object] = [
        timezone.now(),
        current_tenant_id(),
        space and space.id,
        generation and generation.id,
    ]
    values.append([new_id() for _ in pairs])
    for refs in zip(*pairs, strict=True):
        values += [" ".join(ref.kind for ref in refs), [ref.id for ref in refs]]
    run_prepared(_DERIVE, values)


def sources_of(output_ids: Collection[UUID]) -> dict[UUID, list[Ref]]:
    """Each output's direct sources, in the order they were added."""
    return _neighbours("output", output_ids, "source")


def built_on(source_ids: Collection[UUID]) -> dict[UUID, list[Ref]]:
    """What was made directly from each source."""
    return _neighbours("source", source_ids, "output")


def _neighbours(near: str, ids: Collection[UUID], far: str) -> dict[UUID, list[Ref]]:
    found: dict[UUID, list[Ref]] = defaultdict(list)
    pairs = Derivation.objects.filter(**{f"{near}_id__in": ids}).order_by("id")
    for known, kind, other in pairs.values_list(f"{near}_id", f"{far}_kind", f"{far}_id"):
        found[known].append(Ref(kind, other))
    return found

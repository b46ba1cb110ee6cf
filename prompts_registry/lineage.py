"""What came of what: recorded once, read in both directions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from uuid import UUID

from foundation.spaces.models import Space
from prompts_registry.models import Derivation, Generation
from prompts_registry.refs import Ref


def record_outputs(generation: Generation, sources: Mapping[Ref, Iterable[Ref]]) -> None:
    """Call in the transaction that stores the outputs. `sources` gives each output what it rests on."""
    generation.output_refs = [output.as_json() for output in sources]
    generation.save(update_fields=["output_refs"])
    derive(generation.space, sources, generation)


def derive(
    space: Space | None, sources: Mapping[Ref, Iterable[Ref]], generation: Generation | None = None
) -> None:
    """Adds sources to outputs. A pair that is known already stays as it was."""
    Derivation.objects.bulk_create(
        (
            Derivation(
                space=space,
                source_kind=source.kind,
                source_id=source.id,
                output_kind=output.kind,
                output_id=output.id,
                generation=generation,
            )
            for output, its_sources in sources.items()
            for source in its_sources
        ),
        batch_size=2000,
        ignore_conflicts=True,
    )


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

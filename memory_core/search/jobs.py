"""Embedding in the background: new passages, and all of them again when the model or the analyzer changes."""

import time
from datetime import timedelta
from operator import attrgetter

import orjson
from django.db import transaction
from django.db.models import Func, IntegerField, Q, QuerySet
from django.utils import timezone

from foundation.compiled import run_prepared
from foundation.jobs.models import Job
from foundation.jobs.queue import TryAgain, enqueue, job
from foundation.spaces.models import Space
from foundation.text.embedder import EmbedderUnavailable, Vectors, current_embedder
from memory_core.search.analysis import ANALYZER, analyse, vector_maker
from memory_core.search.loaders import load_by_kind
from memory_core.search.models import Passage
from memory_core.search.spare_cores import embed_side_by_side

_BATCH = 128
# A long import goes to the back of the queue this often, so that other spaces get their turn.
_TURN_SECONDS = 3
_FAILURE_SHOWN = timedelta(minutes=5)

# One statement, so that the space's lock is never held while a low-priority worker waits for the CPU.
# A passage that changed while it was being embedded has a new `seq`, and is left for the next batch.
_STORE = """
    WITH advanced AS (
        UPDATE spaces_space SET seq = seq + %s WHERE id = %s AND erased_at IS NULL
        RETURNING seq - %s AS earlier
    )
    UPDATE search_passage AS passage
    SET embedder = %s, vector = made.vector, seq = advanced.earlier + made.number
    FROM advanced, unnest(%s::uuid[], %s::bigint[], %s::text[]::halfvec[])
        WITH ORDINALITY AS made (id, seq, vector, number)
    WHERE passage.id = made.id AND passage.seq = made.seq
"""


@job("search.embed", priority=-1, embeds=True)
def embed_passages(claimed: Job) -> None:
    assert claimed.space is not None
    if not _model_is_here():
        return
    turn_ends = time.monotonic() + _TURN_SECONDS
    while batch := list(_waiting().filter(space=claimed.space).only("kind", "seq", "analyzer")[:_BATCH]):
        _embed_batch(claimed.space, sorted(batch, key=attrgetter("seq")))
        if time.monotonic() > turn_ends:
            enqueue(embed_passages, space=claimed.space)
            return


@job("search.catch_up", every=timedelta(seconds=15))
def catch_up(claimed: Job) -> None:
    """Embeds what waited for the model's arrival or an endpoint's return, or was made by another model."""
    if not _model_is_here():
        return
    jobs = Job.objects.filter(kind=embed_passages.name)
    with transaction.atomic():
        jobs.filter(status=Job.Status.FAILED, run_at__lt=timezone.now() - _FAILURE_SHOWN).delete()
        behind = Space.objects.filter(id__in=_waiting().values("space"))
        for space in behind.exclude(id__in=jobs.values("space")):
            enqueue(embed_passages, space=space)


def _model_is_here() -> bool:
    try:
        current_embedder()
    except EmbedderUnavailable:
        return False
    return True


def _waiting() -> QuerySet[Passage]:
    # Two ranges, because an index cannot serve "differs from".
    return Passage.objects.filter(Q(embedder__lt=vector_maker()) | Q(embedder__gt=vector_maker()))


def _embed_batch(space: Space, batch: list[Passage]) -> None:
    shown = load_by_kind((passage.id, passage.kind) for passage in batch)
    texts = [shown[passage.id].text if passage.id in shown else "" for passage in batch]
    try:
        vectors = embed_side_by_side(texts)
    except EmbedderUnavailable as error:
        raise TryAgain(str(error), after=error.pause) from None
    if vectors.any():
        _check_size(vectors)
    for passage, text in zip(batch, texts, strict=True):
        if passage.analyzer != ANALYZER:
            unchanged = Passage.objects.filter(id=passage.id, seq=passage.seq)
            unchanged.update(analyzer=ANALYZER, **analyse(text)._asdict())
    ids, seqs = [passage.id for passage in batch], [passage.seq for passage in batch]
    encoded = [_as_text(vector) if vector.any() else None for vector in vectors]
    run_prepared(_STORE, [len(batch), space.id, len(batch), vector_maker(), ids, seqs, encoded])


def _as_text(vector: Vectors) -> str:
    """pgvector's text form is a JSON list, which orjson writes many times faster than its own client."""
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _check_size(vectors: Vectors) -> None:
    made = Passage.objects.filter(embedder=vector_maker(), vector__isnull=False).order_by("space_id")
    sizes = made.values_list(Func("vector", function="vector_dims", output_field=IntegerField()), flat=True)
    for size in sizes[:1]:
        if size != vectors.shape[1]:
            raise TryAgain(f"The embedder gave {vectors.shape[1]} dimensions, where it gave {size} before.")

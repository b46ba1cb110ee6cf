import numpy as np

from foundation.spaces.models import Space
from memory_core.search import cache
from memory_core.search.analysis import vector_maker
from memory_core.search.packed_vectors import PackedVectors


def held(subject):
    return cache.held(Space.objects.get(subject=subject), vector_maker())


def test_a_space_larger_than_the_limit_stays_held_beside_small_ones(acme):
    for subject in ("large", "small"):
        acme.bot.api.say(subject, "I keep bees")
    large = held("large")
    large.index.snapshot.columns["padding"] = np.empty(2 * cache._MOST_BYTES, np.int8)

    held("large"), held("small")

    assert held("large") is large
    cache.drop(Space.objects.get(subject="large").id)


def test_a_space_erased_through_another_process_leaves_this_ones_memory(acme):
    for subject in ("ann", "bob"):
        acme.bot.api.say(subject, "I keep bees")
    ann, bob = Space.objects.get(subject="ann"), held("bob")
    acme.bot.api.post("/search", subject="ann", query="bees")
    key = (ann.id, vector_maker())
    copy = cache._held[key]
    acme.bot.api.post("/subjects/erase", subject="ann")
    cache._held[key] = copy

    cache.drop_unwanted()

    assert key not in cache._held
    assert held("bob") is bob


def test_packed_vectors_keep_their_cosines_as_they_grow():
    vectors = np.random.default_rng(1).normal(size=(700, 384)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    packed = PackedVectors()
    for rows in np.array_split(np.arange(700), 5):
        packed = packed.with_room(rows[-1] + 1, 384)
        packed.put(rows, vectors[rows])

    packed.cosines(vectors[0], out=(cosines := np.empty(700, np.float32)))

    assert np.abs(cosines - vectors @ vectors[0]).max() < 0.002
    assert np.abs(packed.take(np.array([3, 699])) - vectors[[3, 699]]).max() < 0.001

from datetime import UTC, datetime

import pytest

from foundation.spaces.scope import find_space
from memory_core.search import cache
from memory_core.search.indexing import Entry, end_validity, index, unindex
from memory_core.threads.models import Message

SAID = "2026-01-01T00:00:00Z"


@pytest.fixture
def said(acme, find):
    """Two messages in threads of their own, already held in memory."""
    acme.bot.api.say("sam", "My desk is on floor 3", thread="a", created_at=SAID)
    acme.bot.api.say("sam", "My desk is on floor 4", thread="b", created_at=SAID)
    assert len(find("desk")) == 2
    return list(Message.objects.order_by("seq"))


@pytest.fixture
def space(acme, said):
    return find_space(acme.bot.agent, acme.bot.scope("sam").subject)


def entry(message, **fields):
    return Entry(
        **{"id": message.id, "kind": "message", "text": message.text, "said_at": message.said_at} | fields
    )


def test_an_unindexed_item_is_gone_at_once_and_can_return(find, space, said):
    unindex(space, [said[0].id])
    assert find("desk") == [said[1].text]
    unindex(space, [said[1].id])
    assert find("desk") == []
    index(space, [entry(said[0])])
    assert find("desk") == [said[0].text]


def test_indexing_again_replaces_the_old_words(find, space, said, without_model):
    find("desk")
    index(space, [entry(said[0], text="zebra")])
    assert (find("desk"), find("zebra")) == ([said[1].text], [said[0].text])


def test_an_item_whose_validity_ended_is_found_only_as_of_before(find, space, said):
    end_validity(space, [said[0].id], datetime(2026, 6, 1, tzinfo=UTC))
    end_validity(space, [said[0].id], datetime(2026, 9, 1, tzinfo=UTC))
    assert find("desk") == find("desk", as_of="2026-06-01T00:00:00Z") == [said[1].text]
    assert len(find("desk", as_of="2026-05-31T00:00:00Z")) == 2


@pytest.mark.parametrize("lower", [{"importance": 0.2}, {"trust": 0.6}])
@pytest.mark.parametrize("loser", [0, 1])
def test_importance_and_trust_settle_a_near_tie(find, space, said, lower, loser):
    index(space, [entry(said[loser], **lower)])
    assert find("desk")[1] == said[loser].text


def test_a_process_that_caught_up_in_steps_ranks_as_a_fresh_one_does(acme, run_jobs, space, said):
    def results():
        return acme.bot.api.post("/search", subject="sam", query="desk lamp").json()["results"]

    for number in range(12):
        acme.bot.api.say(
            "sam", f"Lamp {number} stands on a desk", "Is it bright?", thread=str(number % 3), created_at=SAID
        )
        results()
    index(space, [entry(said[1], text="lamp")])
    unindex(space, [said[0].id])
    run_jobs()
    stepwise = results()
    cache.drop(space.id)
    fresh = results()
    assert [hit["id"] for hit in stepwise] == [hit["id"] for hit in fresh]
    assert [hit["score"] for hit in stepwise] == pytest.approx([hit["score"] for hit in fresh], abs=1e-4)

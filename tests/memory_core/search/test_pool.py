"""Filters."""

import pytest

from governance.policies.setup import ensure_policy
from tests.governance.policies.test_floor import go_live


def post(player, text, thread="t1", **body):
    message = {"role": body.pop("role", "user"), "content": text} | body.pop("message", {})
    response = player.api.post("/messages", subject="sam", thread=thread, messages=[message], **body)
    assert response.status_code == 201, response.content


@pytest.fixture
def months(acme):
    for month in (1, 2, 3, 4):
        acme.bot.api.say("sam", f"Invoice {month}", created_at=f"2026-0{month}-01T00:00:00Z")


def test_both_ends_of_a_range_hold(find, months):
    found = find("invoice", since="2026-02-01T00:00:00Z", until="2026-03-01T08:00:00+08:00")
    assert sorted(found) == ["Invoice 2", "Invoice 3"]


def test_as_of_leaves_out_what_was_said_later(find, months):
    assert sorted(find("invoice", as_of="2026-02-15T00:00:00Z")) == ["Invoice 1", "Invoice 2"]


def test_kinds_leave_out_the_others(find, months):
    assert find("invoice", kinds=["document"]) == []


def test_metadata_must_match_in_every_key_and_in_type(acme, find):
    acme.bot.api.say("sam", "Invoice a", metadata={"channel": "mail", "level": 1, "tags": ["x", "y"]})
    acme.bot.api.say("sam", "Invoice b", metadata={"channel": "mail", "level": "1"})
    acme.bot.api.say("sam", "Invoice c")
    assert sorted(find("invoice", metadata={"channel": "mail"})) == ["Invoice a", "Invoice b"]
    assert find("invoice", metadata={"channel": "mail", "level": 1}) == ["Invoice a"]
    assert find("invoice", metadata={"tags": "y"}) == ["Invoice a"]
    assert find("invoice", metadata={"channel": "chat"}) == []


def test_a_scene_favours_conversation_and_hides_none(acme, find):
    post(acme.bot, "Keep the tone warm", "a", scene="support")
    post(acme.bot, "Keep the tone cool", "b", scene="post")
    assert find("tone", scene="support") == ["Keep the tone warm", "Keep the tone cool"]
    assert find("tone", scene="post") == ["Keep the tone cool", "Keep the tone warm"]


def test_a_tool_result_is_found_only_in_its_own_thread(acme, find):
    post(acme.bot, "Hello", "other")
    post(acme.bot, "Shipment 7 weighs 12 kg", "order", role="tool", message={"tool_call_id": "call_1"})
    assert find("shipment") == find("shipment", thread="other") == find("shipment", thread="none") == []
    assert find("shipment", thread="order")[0] == "Shipment 7 weighs 12 kg"


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"kinds": "message"}, "kinds"),
        ({"kinds": ["note"]}, "kinds"),
        ({"kinds": []}, "kinds"),
        ({"limit": 0}, "limit"),
        ({"query": " "}, "query"),
        ({"as_of": "yesterday"}, "as_of"),
        ({"metadata": "channel"}, "metadata"),
        ({"metadata": {"tags": []}}, "metadata"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "until"),
    ],
)
def test_a_bad_filter_is_refused_by_name(acme, fields, field):
    response = acme.bot.api.post("/search", **{"subject": "sam", "query": "tea"} | fields)
    assert response.status_code == 400
    assert response.json()["errors"][0]["field"].startswith(field)


def test_what_touches_a_forbidden_topic_is_left_out(acme, find):
    acme.bot.api.say("sam", "My uncle talks about party politics", "My uncle had a party", "我叔叔喜欢赌博")
    assert len(find("uncle 叔叔")) == 3
    policy = ensure_policy(acme.admin.actor, acme.bot.agent)
    go_live(
        acme, policy, {"conduct": {"forbidden_topics": ["party politics", "赌博"]}}, agents=[acme.bot.agent]
    )
    assert find("uncle 叔叔") == ["My uncle had a party"]

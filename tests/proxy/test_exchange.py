"""Which turns are sent on and which are stored, however a client keeps its history."""

import asyncio
import json
from dataclasses import replace

import openai
import pytest
from httpx2 import ASGITransport, AsyncClient

from foundation.errors import Forbidden
from memory_core.threads.models import Message, Thread
from memwarden.proxy.application import chat_proxy
from memwarden.proxy.exchange import begin, finish
from memwarden.proxy.replies import Reply


def turns(*texts):
    """The user speaks last."""
    roles = ["user", "assistant"]
    return [{"role": roles[(len(texts) - 1 - at) % 2], "content": text} for at, text in enumerate(texts)]


@pytest.fixture
def chat(acme):
    def exchange(*texts, reply, actor=acme.bot.actor, **headers):
        body = json.dumps({"user": "alice", "messages": turns(*texts)}).encode()
        begun = begin(actor, headers, body, default_model="m")
        finish(begun, Reply(text=reply), accepted=True)
        return [message["content"] for message in begun.for_model["messages"][1:]]

    return exchange


def stored():
    threads = Thread.objects.order_by("created_at")
    return [[message.text for message in thread.messages.order_by("position")] for thread in threads]


def without_recalled(sent):
    return [text for text in sent if not str(text).startswith("<recalled>")]


either_way = pytest.mark.parametrize("named", [{}, {"thread": "t"}], ids=["unnamed", "named"])


@either_way
def test_a_resent_history_is_stored_once_and_sent_once_with_its_repeats(chat, named):
    said = []
    for _ in range(3):
        sent = chat(*said, "yes", reply="OK", **named)
        assert sent == [*said, "yes"]
        said += ["yes", "OK"]

    assert stored() == [said]


@either_way
def test_a_sliding_window_stays_one_thread_and_regains_its_earlier_turns(chat, named):
    chat("u1", reply="a1", **named)
    chat("u1", "a1", "u2", reply="a2", **named)

    assert chat("u2", "a2", "u3", reply="a3", **named) == ["u1", "a1", "u2", "a2", "u3"]
    assert stored() == [["u1", "a1", "u2", "a2", "u3", "a3"]]


def test_a_client_that_names_its_thread_may_send_only_its_current_turn(chat):
    chat("Count", reply="1", thread="t")
    chat("more", reply="OK", thread="t")

    assert chat("more", reply="OK", thread="t") == ["Count", "1", "more", "OK", "more"]
    assert stored() == [["Count", "1", "more", "OK", "more", "OK"]]


@either_way
def test_asking_again_stores_only_a_reply_that_differs(chat, named):
    for reply in ("a1", "a1", "b1"):
        assert without_recalled(chat("u1", reply=reply, **named)) == ["u1"]
    for reply in ("a2", "a2"):
        chat("u1", "b1", "u2", reply=reply, **named)

    assert stored() == [["u1", "a1", "b1", "u2", "a2"]]


def test_two_conversations_with_the_same_opening_stay_apart(chat):
    chat("Hi", reply="Hello")
    chat("Hi", "Hello", "About tea", reply="Tea is fine")
    chat("Hi", reply="Hello")
    chat("Hi", "Hello", "About jazz", reply="Jazz is fine")
    chat("Hi", "Hello", "About tea", "Tea is fine", "Thanks", reply="Bye")

    assert stored() == [
        ["Hi", "Hello", "About tea", "Tea is fine", "Thanks", "Bye"],
        ["Hi", "Hello", "About jazz", "Jazz is fine"],
    ]


def test_a_reply_that_the_client_cut_short_does_not_repeat_the_history(chat):
    chat("u1", reply="a1")
    chat("u1", "a1", "u2", reply="a long answer")
    chat("u1", "a1", "u2", "a long", "u3", reply="a3")

    assert stored() == [["u1", "a1", "u2", "a long answer", "a long", "u3", "a3"]]


def test_a_history_from_before_the_proxy_is_stored_whole(chat):
    chat("u1", "a1", "u2", reply="a2")

    assert stored() == [["u1", "a1", "u2", "a2"]]


def test_a_thread_that_was_written_through_rest_is_continued(chat, acme):
    acme.bot.api.say("alice", "u1", thread="t")
    acme.bot.api.say("alice", "a1", thread="t", role="assistant")

    assert chat("u1", "a1", "u2", reply="a2", thread="t") == ["u1", "a1", "u2"]
    assert stored() == [["u1", "a1", "u2", "a2"]]


def test_a_forgotten_sentence_is_not_stored_again_when_it_is_resent(chat, acme, run_jobs):
    chat("I love sushi.", reply="Noted.")
    run_jobs(timers=True)
    [memory] = acme.bot.api.get("/memories", subject="alice").json()["results"]
    assert acme.bot.api.delete(f"/memories/{memory['id']}").status_code == 204

    chat("I love sushi.", "Noted.", "Thanks", reply="Bye")

    assert stored() == [["[forgotten].", "Noted.", "Thanks", "Bye"]]


def test_live_state_does_not_reach_a_new_conversation_with_the_same_opening(chat):
    chat("How is my refund?", reply="Your refund is pending.")

    assert "pending" not in str(chat("How is my refund?", reply="It was paid."))


def test_a_pasted_document_longer_than_the_budget_goes_on_whole(chat):
    document = "Every word counts. " * 3000

    assert chat(document, reply="Read.") == [document]


def test_a_picture_without_words_and_a_nul_character_are_no_trouble(chat):
    picture = [{"type": "image_url", "image_url": {"url": "data:,"}}]

    assert chat(picture, reply="A cat.") == [picture]
    chat(picture, "A cat.", "Nul\0here", reply="Fine.")

    assert stored() == [["", "A cat.", "Nulhere", "Fine."]]


def test_a_read_only_key_and_an_auditor_cannot_chat(chat, acme):
    for actor in (replace(acme.bot.actor, read_only=True), acme.auditor.actor):
        with pytest.raises(Forbidden):
            chat("Hi", reply="Hello", actor=actor, agent="bot")

    assert not Message.objects.exists()


def chat_in_this_process(key):
    http = AsyncClient(transport=ASGITransport(chat_proxy))
    client = openai.AsyncOpenAI(base_url="http://localhost/v1", api_key=key, http_client=http)
    return asyncio.run(client.chat.completions.create(model="m", user="alice", messages=turns("Hi")))


@pytest.mark.django_db(transaction=True)
def test_with_no_model_set_the_error_says_how_to_set_one(acme, monkeypatch):
    monkeypatch.delenv("MEMWARDEN_LLM_BASE_URL", raising=False)

    with pytest.raises(openai.APIStatusError, match="MEMWARDEN_LLM_BASE_URL") as refused:
        chat_in_this_process(acme.bot.api.key)

    assert (refused.value.status_code, refused.value.code) == (503, "no_model")
    assert refused.value.request.headers["x-stainless-retry-count"] == "0"

import sys
import threading
from collections import Counter
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.utils import timezone
from pydantic import BaseModel

from foundation.access.actors import Role
from foundation.access.keys import issue_key, revoke_key
from foundation.access.members import change_role
from foundation.spaces.models import Space
from foundation.tenants.models import Key
from memory_core.threads.models import Message
from memwarden.api.models import StoredAnswer
from tests.cast import Api

HELLO = {"subject": "alice", "thread": "t", "messages": [{"role": "user", "content": "Hello"}]}


def post_bytes(api, path, body):
    return Client().post(
        f"/api/v1{path}", body, "application/json", headers={"Authorization": f"Bearer {api.key}"}
    )


def assert_problem(response, status, field=None):
    assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    assert not field or response.json()["errors"][0]["field"] == field


def test_a_missing_unknown_revoked_or_expired_key_is_refused(acme):
    revoked, secret = issue_key(acme.admin.actor, acme.bot.agent)
    assert Api(secret).get("/status").status_code == 200
    revoke_key(acme.admin.actor, revoked)
    expired = issue_key(acme.admin.actor, acme.bot.agent, expires_at=timezone.now() - timedelta(seconds=1))[1]

    for api in (Api(secret), Api(expired), Api("mw_unknown"), Api("")):
        assert_problem(api.get("/status"), 401)
    assert Client().get("/api/v1/status")["WWW-Authenticate"] == "Bearer"


def test_only_a_hash_of_a_key_is_stored(acme):
    secret = acme.bot.api.key
    assert secret not in str([*Key.objects.values(), *Key.history.values()])


def test_a_read_only_key_asks_but_does_not_write(acme):
    api = Api(issue_key(acme.admin.actor, acme.bot.agent, read_only=True)[1])
    assert api.post("/context", subject="alice", query="Hi").status_code == 200
    assert_problem(api.post("/messages", **HELLO), 403)


def test_a_token_loses_what_its_person_loses(acme):
    api = acme.reviewer.api
    assert api.post("/messages", agent=acme.bot.agent.slug, **HELLO).status_code == 201
    change_role(acme.admin.actor, acme.reviewer.holder, Role.AUDITOR)
    assert_problem(api.post("/messages", agent="bot", **HELLO), 403)


def test_a_person_names_the_agent_and_an_agent_cannot_name_another(acme, rival):
    assert_problem(acme.admin.api.post("/messages", **HELLO), 400, "agent")
    assert_problem(acme.admin.api.post("/messages", agent=rival.bot.agent.slug, **HELLO), 404, "agent")
    assert_problem(acme.bot.api.post("/messages", agent=acme.teammate.agent.slug, **HELLO), 403, "agent")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"subject": ""}, "subject"),
        ({"subject": 7}, "subject"),
        ({"subject": "x" * 257}, "subject"),
        ({"subject_type": "Not a type"}, "subject_type"),
        ({"thread": None}, "thread"),
        ({"colour": "red"}, "colour"),
        ({"messages": []}, "messages"),
        ({"messages": "Hello"}, "messages"),
        ({"messages": [{"role": "wizard", "content": "x"}]}, "messages.0.role"),
        ({"messages": [{"role": "user"}]}, "messages.0"),
        ({"messages": [{"role": "user", "content": 5}]}, "messages.0.content"),
        ({"messages": [{"role": "user", "content": ["x"]}]}, "messages.0.content.0"),
        ({"messages": [{"role": "user", "content": "x" * 200_001}]}, "messages.0.content"),
        (
            {"messages": [*HELLO["messages"], {"role": "user", "content": "x", "created_at": "soon"}]},
            "messages.1.created_at",
        ),
        (
            {"messages": [{"role": "user", "content": "x", "created_at": "0001-01-01T00:00+08:00"}]},
            "messages.0.created_at",
        ),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(acme, change, field):
    assert_problem(acme.bot.api.post("/messages", **HELLO | change), 400, field)
    assert not Space.objects.exists()


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"\xff", b'{"subject": "\\ud800"}', b'{"a": NaN}', b"[" * 900 + b"]" * 900]
)
def test_a_body_that_is_no_json_object_is_refused(acme, body):
    assert_problem(post_bytes(acme.bot.api, "/messages", body), 400)


def test_a_body_over_the_limit_is_refused(acme):
    assert_problem(post_bytes(acme.bot.api, "/messages", b" " * (21 * 2**20)), 413)


def test_unknown_routes_methods_parameters_and_cursors_get_problem_documents(acme):
    api = acme.bot.api
    assert_problem(api.get("/status/"), 404)
    assert_problem(api.get("/runs/not-an-id"), 404)
    assert_problem(api.delete("/status"), 405)
    assert_problem(api.get("/status", colour="red"), 400, "colour")
    assert_problem(api.get("/runs", cursor="cD1ub3Bl"), 400, "cursor")


def test_a_list_is_walked_by_its_next_links(acme):
    acme.bot.api.say("alice", *"abcde")
    page, texts = acme.bot.api.get("/messages", subject="alice", thread="t1", limit=2).json(), []
    while texts.extend(message["content"] for message in page["results"]) or page["next"]:
        page = Client().get(page["next"], headers={"Authorization": f"Bearer {acme.bot.api.key}"}).json()
    assert texts == list("abcde")


def test_an_idempotency_key_writes_once_and_refuses_another_body(acme):
    api, key = acme.bot.api, {"Idempotency-Key": "k1"}
    first, again = api.post("/messages", key, **HELLO), api.post("/messages", key, **HELLO)

    assert (again.status_code, again.json()) == (201, first.json())
    assert_problem(api.post("/messages", key, **HELLO | {"thread": "other"}), 409, "Idempotency-Key")
    assert Message.objects.count() == 1
    assert acme.teammate.api.post("/messages", key, **HELLO).json() != first.json()


def test_a_refused_write_leaves_its_idempotency_key_free(acme):
    api, key = acme.bot.api, {"Idempotency-Key": "k1"}
    clash = [{"role": "user", "id": "1", "content": text} for text in "ab"]
    assert_problem(api.post("/messages", key, **HELLO | {"messages": clash}), 409)
    assert not StoredAnswer.objects.exists()
    assert api.post("/messages", key, **HELLO).status_code == 201


def test_a_repeat_after_an_erasure_keeps_the_answers_id_and_numbers(acme):
    acme.bot.api.say("alice", "Hello")
    prompt = {"headers": {"Idempotency-Key": "k"}, "name": "Diet", "stage": "l1", "text": "Diet."}
    first = acme.admin.api.post("/prompts", **prompt).json()
    acme.bot.api.post("/subjects/erase", subject="alice")
    again = acme.admin.api.post("/prompts", **prompt).json()
    assert (again["id"], again["version"]) == (first["id"], 1)


def test_a_context_ignores_an_idempotency_key(acme):
    runs = {
        acme.bot.api.post("/context", {"Idempotency-Key": "k"}, query="Hi").json()["run_id"] for _ in "ab"
    }
    assert len(runs) == 2


@pytest.mark.django_db(transaction=True)
def test_simultaneous_repeats_write_once(acme):
    key, answers = acme.bot.api.key, []

    def post():
        answers.append(Api(key).post("/messages", {"Idempotency-Key": "k"}, **HELLO).json())
        connection.close()

    threads = [threading.Thread(target=post) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert Message.objects.count() == 1
    assert answers == [answers[0]] * 4


def test_no_two_models_share_a_name_since_openapi_would_keep_only_one(client):
    components = client.get("/api/openapi.json").json()["components"]["schemas"]
    modules = [module for name, module in sys.modules.items() if name.startswith("memwarden.api.")]
    values = [value for module in modules for value in vars(module).values()]
    models = {value for value in values if isinstance(value, type) and issubclass(value, BaseModel)}
    assert [
        name
        for name, count in Counter(model.__name__ for model in models).items()
        if count > 1 and name in components
    ] == []


def test_the_openapi_document_is_valid_and_its_page_loads_nothing_from_elsewhere(client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", str(tmp_path / "openapi.yaml"))
    assert "/api/v1/context" in client.get("/api/openapi.json").json()["paths"]
    page = client.get("/api/docs")
    assert page.status_code == 200
    assert "//" not in page.text.replace("http://testserver", "")

import json
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from django.db import connection
from pydantic import BaseModel

from foundation.jobs.queue import TryAgain
from foundation.tenants.current import use_tenant
from foundation.text.openai_client import retry_after
from prompts_registry.generation import GenerationFailed, generate
from prompts_registry.models import Generation
from prompts_registry.resolver import content_hash
from prompts_registry.stages import Stage
from tests.model_server import API_KEY, MODEL, Reply


class Words(BaseModel):
    text: str


def shout(material: Words, focus: str) -> Words:
    return Words(text=material.text.upper())


SHOUT = Stage("shout", "Shout", "Be loud.", "Repeat the text in capitals.", Words, shout)


def ask(cast, stage=SHOUT):
    return generate(stage, Words(text="my secret"), owner=cast.bot.agent, space=None, inputs=[])


def answering(**message):
    return Reply(raw=json.dumps({"choices": [{"message": message}]}).encode())


def refusing(status, **error):
    return Reply(status=status, raw=json.dumps({"error": {"message": "my secret"} | error}).encode())


def failure(cast, stage=SHOUT):
    with pytest.raises(GenerationFailed) as raised:
        ask(cast, stage)
    return raised.value


def test_with_no_model_the_built_in_engine_answers_and_its_prompt_is_hashed(acme, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    assert ask(acme).answer.text == "MY SECRET"
    made = Generation.objects.get()
    assert (made.status, made.model, made.prompt_source) == ("succeeded", "builtin", "builtin")
    assert made.content_hash == content_hash("Be loud.")


def test_a_model_gets_the_focus_the_protocol_and_the_material_as_data(acme, model_server):
    model_server.script("shout", {"text": "HI"})
    assert ask(acme).answer.text == "HI"
    [request] = model_server.requests
    assert request.system.index("Be loud.") < request.system.index("Repeat the text in capitals.")
    assert request.material == {"text": "my secret"}
    assert request.body["response_format"]["json_schema"]["schema"] == Words.model_json_schema()
    made = Generation.objects.get()
    assert (made.model, made.input_tokens, made.output_tokens) == (MODEL, 100, 20)


def test_nothing_ambient_reaches_the_endpoint(acme, model_server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: ambient\nauthorization: Bearer ambient")
    model_server.script("shout", {"text": "HI"})
    ask(acme)
    headers = model_server.requests[0].headers
    assert headers["authorization"] == f"Bearer {API_KEY}"
    assert "ambient" not in str(headers)


def test_an_endpoint_without_structured_output_is_asked_plainly_from_then_on(acme, model_server):
    model_server.always(
        "shout", lambda sent: Reply(status=400) if "response_format" in sent.body else {"text": ""}
    )
    ask(acme)
    ask(acme)
    assert ["response_format" in request.body for request in model_server.requests] == [True, False, False]


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply("my secret", status=500), "answered 500"),
        (Reply("I cannot help with my secret."), "no JSON object"),
        (Reply({"text": ["my secret"]}), "text: string type"),
        (Reply({"text": "my sec"}, finish_reason="length"), "ran out of room"),
        (Reply({"text": "my sec"}, finish_reason="content_filter"), "declined"),
        (Reply({"text": "my sec"}, finish_reason="error"), "failed before"),
        (answering(content=None, refusal="Not my secret"), "declined"),
        (answering(content=None, reasoning_content='{"text": "my secret"}'), "is empty"),
        (refusing(429, code="insufficient_quota"), "quota is used up"),
        (refusing(404, code="my secret", param=["my secret"]), "answered 404"),
        (Reply(raw=b"<html>my secret</html>"), "not a chat completion"),
        (Reply(raw=b'{"choices": []}'), "not a chat completion"),
        (Reply("x" * 2_100_000), "too large"),
    ],
)
def test_a_failed_attempt_is_recorded_and_quotes_nobody(acme, model_server, reply, error):
    model_server.script("shout", reply)
    failure(acme)
    made = Generation.objects.get()
    assert made.status == "failed"
    assert error in made.error
    assert "secret" not in made.error


def test_a_model_that_hangs_is_given_up_on(acme, model_server):
    model_server.script("shout", Reply({"text": "HI"}, delay=2))
    assert "in time" in str(failure(acme, replace(SHOUT, timeout_seconds=0.1)))


def test_retry_after_delays_the_job_and_pauses_every_other_call(acme, rival, model_server):
    model_server.script("shout", Reply(status=429, retry_after="120"))
    assert failure(acme).after == timedelta(seconds=120)
    with use_tenant(rival.tenant.id), pytest.raises(TryAgain, match="pause") as paused:
        ask(rival)
    assert timedelta(seconds=60) < paused.value.after <= timedelta(seconds=120)
    assert len(model_server.requests) == 1


def test_retry_after_may_be_milliseconds_a_date_or_rubbish():
    soon = datetime.now(UTC) + timedelta(minutes=10)
    for date in (format_datetime(soon, usegmt=True), soon.ctime()):
        assert timedelta(minutes=9) < retry_after({"retry-after": date}) <= timedelta(minutes=10)
    assert [retry_after({"retry-after": header}) for header in ("", "soon", "nan", "inf")] == [None] * 4
    assert retry_after({"retry-after": "999999"}) == timedelta(hours=1)
    assert retry_after({"retry-after-ms": "1500", "retry-after": "2"}) == timedelta(seconds=1.5)


def test_an_answer_in_parts_is_read_without_its_reasoning_and_counted_without_usage(acme, model_server):
    parts = [{"type": "thinking", "thinking": [{"text": "Hmm"}]}, {"type": "text", "text": '{"text": "HI"}'}]
    model_server.script("shout", answering(content=parts))
    made = ask(acme)
    assert made.answer.text == "HI"
    assert made.generation.input_tokens > made.generation.output_tokens > 0


def test_a_parameter_that_the_model_refuses_is_named(acme, model_server, monkeypatch):
    monkeypatch.setenv("MEMWARDEN_LLM_PARAMS", '{"temperature": 0}')
    model_server.always("shout", refusing(400, code="unsupported_value", param="temperature"))
    assert "refuses `temperature` in MEMWARDEN_LLM_PARAMS" in str(failure(acme))


def test_the_daily_cap_stops_one_tenant_only(acme, rival, model_server, monkeypatch):
    monkeypatch.setenv("MEMWARDEN_LLM_DAILY_TOKENS", "120")
    model_server.always("shout", {"text": "HI"})
    ask(acme)
    assert "daily cap" in str(failure(acme))
    with use_tenant(rival.tenant.id):
        ask(rival)
    assert len(model_server.requests) == 2


def test_a_bad_setting_is_named(acme, model_server, monkeypatch):
    monkeypatch.delenv("MEMWARDEN_LLM_MODEL")
    assert "MEMWARDEN_LLM_MODEL" in str(failure(acme))


@pytest.mark.django_db(transaction=True)
def test_no_more_calls_run_at_once_than_the_setting_allows(acme, model_server, monkeypatch):
    monkeypatch.setenv("MEMWARDEN_LLM_CONCURRENCY", "1")
    arrived, release = threading.Event(), threading.Event()
    model_server.script("shout", lambda _: (arrived.set(), release.wait(30), {"text": "HI"})[-1])
    assert acme.bot

    def first_call():
        with use_tenant(acme.tenant.id):
            ask(acme)
        connection.close()

    first = threading.Thread(target=first_call)
    first.start()
    arrived.wait(30)
    with pytest.raises(TryAgain, match="busy"):
        ask(acme, replace(SHOUT, timeout_seconds=0.1))
    release.set()
    first.join()
    assert len(model_server.requests) == 1

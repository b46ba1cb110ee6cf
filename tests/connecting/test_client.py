import asyncio
import inspect
import os
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from memwarden_client import ApiError, AsyncMemwarden, Memwarden, Unreachable
from openai.types.chat import ChatCompletionMessage

from benchmarks.server import CHECKOUT

HELLO = [{"role": "user", "content": "I love sushi."}]


class Awaiting:
    """The async client, with each call awaited, so that one test serves both."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def __getattr__(self, name):
        return lambda *args, **options: self._runner.run(getattr(self._client, name)(*args, **options))


@pytest.fixture(params=["sync", "async"])
def connect(request, server, key):
    clients = []

    def make(url=server.url, **options):
        is_sync = request.param == "sync"
        client = (Memwarden if is_sync else AsyncMemwarden)(url, **{"key": key} | options)
        clients.append(client if is_sync else Awaiting(client, runner))
        return clients[-1]

    with asyncio.Runner() as runner:
        yield make
        for client in clients:
            client.close()


@pytest.fixture
def gateway(server):
    """Passes each request on, and then loses the answer or sends the next status in `faults`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            answer = httpx.post(server.url + self.path, content=body, headers=dict(self.headers), timeout=60)
            gateway.seen += 1
            status, retry_after = gateway.faults.pop(0) if gateway.faults else (answer.status_code, "0")
            if status:
                self.send_response_only(status)
                self.send_header("Retry-After", retry_after)
                self.end_headers()
                self.wfile.write(answer.content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as gateway:
        gateway.url, gateway.seen, gateway.faults = f"http://127.0.0.1:{gateway.server_port}", 0, []
        threading.Thread(target=gateway.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield gateway
        gateway.shutdown()


def test_one_turn_from_context_to_feedback(connect, subject):
    memwarden = connect()
    reply = ChatCompletionMessage(role="assistant", content="Noted.")
    assert memwarden.add_messages([*HELLO, reply], subject=subject, thread="t").stored == 2

    context = memwarden.context("Any sushi tips?", subject=subject, budget=1000)

    assert "I love sushi." in str(context.messages)
    assert memwarden.check("Try eel.", subject=subject).violations == []
    assert memwarden.report_outcome(context.run_id, "Try eel.", model="m").violations == []
    assert memwarden.run(context.run_id).outcome["output"] == "Try eel."
    assert memwarden.give_feedback("approved", actor=subject, actor_role="end_user", run_id=context.run_id).id
    assert memwarden.search("sushi", subject=subject, kinds=["message"]).results[0].text == "I love sushi."
    assert memwarden.policy().text in context.messages[0]["content"]
    assert memwarden.persona().text in context.messages[0]["content"]


def test_memories_are_paged_consolidated_forgotten_and_erased(connect, subject, server, rest):
    memwarden, next_year = connect(), datetime.now(UTC) + timedelta(days=365)
    cello = memwarden.remember("I play the cello.", subject=subject)
    bees = memwarden.remember("I keep bees.", subject=subject, expires_at=next_year)

    first = memwarden.memories(subject=subject, limit=1)
    second = memwarden.memories(subject=subject, limit=1, cursor=first.cursor)
    assert ([each.id for each in first.results + second.results], second.cursor) == (
        [bees.id, cello.id],
        None,
    )

    assert memwarden.forget(bees.id) is None
    memwarden.consolidate(subject=subject)
    server.wait_for_jobs(rest)
    assert "cello" in memwarden.profile(subject=subject).text
    [topic] = memwarden.request("GET", "/topics", subject=subject)["results"]
    assert "cello" in memwarden.topic(topic["id"]).text
    assert "bees" not in str(memwarden.export(subject=subject))

    erasure = memwarden.erase(subject=subject)
    server.wait_for_jobs(rest)
    assert memwarden.erasure(erasure.id).status == "done"


def test_a_write_whose_answers_are_lost_is_retried_and_happens_once(connect, gateway, rest, subject):
    gateway.faults += [(None, ""), (503, "0"), (429, "0")]

    stored = connect(gateway.url).add_messages(HELLO, subject=subject, thread="t")

    held = rest.get("/messages", params={"subject": subject, "thread": "t"}).json()["results"]
    assert (gateway.seen, [each["id"] for each in held]) == (4, [str(stored.ids[0])])


def test_a_write_that_gave_up_can_be_sent_again_with_its_key(connect, gateway, subject):
    gateway.faults.append((None, ""))
    memwarden = connect(gateway.url, retries=0)

    with pytest.raises(Unreachable) as lost:
        memwarden.add_messages(HELLO, subject=subject, thread="t")
    memwarden.add_messages(HELLO, subject=subject, thread="t", idempotency_key=lost.value.idempotency_key)

    assert len(memwarden.search("sushi", subject=subject, kinds=["message"]).results) == 1


def test_a_refusal_names_its_field_and_is_not_retried_and_nor_is_a_long_wait(connect, gateway):
    memwarden = connect(gateway.url)
    with pytest.raises(ApiError) as refused:
        memwarden.search("tea", limit=0)
    gateway.faults.append((429, "3600"))
    with pytest.raises(ApiError, match="429"):
        memwarden.search("tea")

    assert (refused.value.status, refused.value.errors[0].field, gateway.seen) == (400, "limit", 2)


def test_a_missing_key_and_an_id_that_is_none_are_refused_before_any_request(monkeypatch):
    monkeypatch.delenv("MEMWARDEN_KEY", raising=False)
    with pytest.raises(ValueError, match="MEMWARDEN_KEY"):
        Memwarden()
    with Memwarden(key="mw_any") as memwarden, pytest.raises(ValueError, match="UUID"):
        memwarden.forget("../bindings/1")


def test_a_method_shows_its_own_signature_and_help():
    with Memwarden(key="mw_any") as memwarden:
        assert list(inspect.signature(memwarden.search).parameters) == ["query", "fields"]
        assert memwarden.search.__doc__.startswith("Best first")


def test_the_built_package_is_typed_and_needs_no_django(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=CHECKOUT / "client", check=True, capture_output=True)
    script = (
        "import sys, importlib.resources as r, memwarden_client as c;"
        "print(r.files(c).joinpath('py.typed').is_file(), {'django', 'memwarden'} & set(sys.modules))"
    )
    environment = os.environ | {"PYTHONPATH": str(next(tmp_path.glob("*.whl")))}

    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=environment, cwd=tmp_path, text=True
    )

    assert printed.strip() == "True set()"

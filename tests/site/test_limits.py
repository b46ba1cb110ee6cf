"""Input past every stated limit, sent to a real server that has little memory to spare."""

import base64
import io
import json
import subprocess
from types import SimpleNamespace

import httpx
import psutil
import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, NameObject

from benchmarks.faults import unreliable_model
from benchmarks.server import ADMIN_PASSWORD, Server, wait_until
from memwarden.site.bodies import MOST_JSON_VALUES, has_too_many_values
from tests.site.visitor import sign_in

MB = 2**20
SPARE_BYTES = 600 * MB  # Of address space: parsing a body reserves a dozen times its size.


@pytest.fixture(scope="module")
def model():
    with unreliable_model() as running:
        yield running


@pytest.fixture(scope="module")
def capped(set_up_data, tmp_path_factory, model):
    environment = {"MEMWARDEN_WEB_PROCESSES": "1"}
    environment |= model.environment
    server = Server(tmp_path_factory.mktemp("capped"), environment=environment | {"MALLOC_ARENA_MAX": "1"})
    subprocess.run(["cp", "-a", set_up_data.data, server.data], check=True)
    server.start()
    try:
        headers = {"Authorization": f"Bearer {server.agent_key('default')}", "Accept": "application/json"}
        with httpx.Client(base_url=server.url, headers=headers, timeout=120) as client:
            assert sign_in(client, "admin", ADMIN_PASSWORD)
            client.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "ping"}).raise_for_status()
            [web] = [
                child
                for child in server.processes()[1:]
                if child.net_connections() and not child.nice() > server.processes()[0].nice()
            ]
            most = web.memory_info().vms + SPARE_BYTES
            web.rlimit(psutil.RLIMIT_AS, (most, most))
            yield SimpleNamespace(server=server, client=client, web=web)
    finally:
        server.stop()


def said(count=1, **fields):
    return {"subject": "a", "thread": "t", "messages": [{"role": "user", "content": "Hi"} | fields] * count}


def document(name, content):
    return {"source": name, "file": base64.b64encode(content).decode()}


def pdf(drawing=b"", pages=1):
    writer, stream, file = pypdf.PdfWriter(), DecodedStreamObject(), io.BytesIO()
    stream.set_data(drawing)
    shared = writer._add_object(stream.flate_encode())
    for _ in range(pages):
        writer.add_blank_page(10, 10)[NameObject("/Contents")] = shared
    writer.write(file)
    return file.getvalue()


def in_chunks(size):
    return (b" " * MB for _ in range(size // MB))


def swarm(opening, item=b"{}", closing=b"]}"):
    """As many small values as fit in a body."""
    return opening + b",".join([item] * (19 * MB // (len(item) + 1))) + closing


MESSAGES, DOCUMENTS, CHAT = "/api/v1/messages", "/api/v1/documents", "/v1/chat/completions"
TOO_MUCH = {
    "body": (MESSAGES, lambda: b" " * (21 * MB), 413),
    "body in chunks": (MESSAGES, lambda: in_chunks(500 * MB), 413),
    "message": (MESSAGES, lambda: said(content="x" * 200_001), 400),
    "message of many parts": (
        MESSAGES,
        lambda: said(content=[{"type": "text", "text": "x" * 150_000}] * 100),
        400,
    ),
    "batch": (MESSAGES, lambda: said(5001), 400),
    "batch of millions": (MESSAGES, lambda: swarm(b'{"subject":"a","thread":"t","messages":['), 413),
    "parts by the million": (
        MESSAGES,
        lambda: swarm(b'{"messages":[{"role":"user","content":[', closing=b"]}]}"),
        413,
    ),
    "tool calls that are all wrong": (MESSAGES, lambda: said(700, tool_calls=[{}] * 64), 400),
    "fields that are all unknown": (MESSAGES, lambda: dict.fromkeys(map(str, range(99_000)), 0), 400),
    "numbers by the million": (MESSAGES, lambda: swarm(b'{"messages":[', b"0"), 413),
    "fields by the million": (MESSAGES, lambda: dict.fromkeys(map(str, range(1_500_000)), 0), 413),
    "metadata": (MESSAGES, lambda: said(metadata={"a": "x" * 200_001}), 400),
    "nesting": (MESSAGES, lambda: said(metadata={"a": json.loads("[" * 33 + "]" * 33)}), 400),
    "endless nesting": (MESSAGES, lambda: b"[" * 100_000 + b"]" * 100_000, 400),
    "subject": (MESSAGES, lambda: said() | {"subject": "x" * 257}, 400),
    "search query": ("/api/v1/search", lambda: {"query": "x " * (9 * MB)}, 400),
    "context query": ("/api/v1/context", lambda: {"query": "x" * 200_001}, 400),
    "file": (DOCUMENTS, lambda: document("a.txt", b"x" * 14_000_001), 413),
    "text": (DOCUMENTS, lambda: {"source": "a", "text": "a\n" * 6_000_000}, 413),
    "HTML of millions of tags": (DOCUMENTS, lambda: document("a.html", b"<b>x" * 3_400_000), 413),
    "HTML nested very deep": (DOCUMENTS, lambda: document("a.html", b"<div>some\nwords" * 400_000), 413),
    "PDF of too many pages": (DOCUMENTS, lambda: document("a.pdf", pdf(pages=2001)), 413),
    "PDF that expands": (DOCUMENTS, lambda: document("a.pdf", pdf(b"(x) Tj " * 10_000_000)), 413),
    "PDF that expands more": (DOCUMENTS, lambda: document("a.pdf", pdf(b" " * (100 * MB))), 413),
    "PDF that repeats a page": (DOCUMENTS, lambda: document("a.pdf", pdf(b"(x) Tj " * 100_000, 2000)), 413),
    "chat body": (CHAT, lambda: in_chunks(500 * MB), 413),
    "chat history": (CHAT, lambda: said(5001) | {"user": "a"}, 400),
    "chat history of millions": (CHAT, lambda: swarm(b'{"user":"a","messages":['), 413),
    "MCP body": ("/mcp", lambda: in_chunks(500 * MB), 413),
    "MCP values by the million": (
        "/mcp",
        lambda: swarm(b'{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":[', closing=b"]}}"),
        413,
    ),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_input_past_a_limit_is_refused_and_the_server_lives_on(capped, case):
    path, make, status = TOO_MUCH[case]
    body = make()
    content = json.dumps(body, separators=",:") if isinstance(body, dict) else body
    answer = capped.client.post(path, content=content, headers={"Content-Type": "application/json"})
    assert answer.status_code == status, answer.text[:300]
    assert capped.web.is_running()


def test_commas_and_quotes_inside_text_are_not_counted_as_values():
    text = '\\",[{' * MOST_JSON_VALUES
    assert not has_too_many_values(json.dumps({"text": text, "more": "\\"}).encode())
    assert has_too_many_values(json.dumps(["\\", *[0] * MOST_JSON_VALUES]).encode())


def test_a_large_body_within_the_limit_arrives_whole_in_chunks(capped):
    chunks = iter([b" " * (5 * MB), json.dumps(said()).encode()])
    assert capped.client.post(MESSAGES, content=chunks).status_code == 201


@pytest.mark.parametrize(
    ("path", "size"),
    [("/admin/login/", 21 * MB), ("/admin/imports/new/", 202 * MB)],
    ids=["sign-in", "import"],
)
def test_an_upload_past_its_limit_is_refused(capped, tmp_path, path, size):
    with (tmp_path / "large").open("w+b") as file:
        file.truncate(size)
        answer = capped.client.post(path, files={"file": file})
    assert (answer.status_code, f"limit of {size // MB // 10 * 10} MB" in answer.text) == (413, True)


def test_a_key_over_its_rate_is_told_when_to_return_by_every_way_in_and_no_other_key_is(stopped):
    stopped.environment |= {"MEMWARDEN_WEB_PROCESSES": "1", "MEMWARDEN_KEY_REQUESTS_PER_SECOND": "1"}
    stopped.start()
    with stopped.client(stopped.agent_key()) as eager, stopped.client(stopped.agent_key()) as other:
        for path in ("/api/v1/policy", "/v1/models", "/mcp"):
            answers = (
                eager.request("PUT" if path == "/mcp" else "GET", stopped.url + path) for _ in range(100)
            )
            refused = next(answer for answer in answers if answer.status_code == 429)
            assert refused.headers["Retry-After"] == "1"
        assert other.get("/policy").status_code == 200
        wait_until(lambda: eager.get("/policy").is_success)

"""A scripted OpenAI-compatible server on loopback: the one thing that tests fake.

    def test_…(model_server):
        model_server.script("l1", Reply(status=429, retry_after="0"), "prose", {"memories": []})
        model_server.always("l3", lambda request: {"profile": request.material["profile"] + " More."})

An answer is a dict (sent as JSON), a string (sent as it is), a `Reply`, or a function of the `Request` that
gives one of these. A stage with no script is answered by its built-in engine, so a test scripts only what it
is about. Calls that come from no stage go by the name "chat".
"""

import json
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import get_type_hints

import pytest

from foundation.jobs import runner
from foundation.jobs.queue import KINDS
from prompts_registry.stages import all_stages

MODEL = "scripted-model"
API_KEY = "scripted-key"


@dataclass
class Reply:
    content: object = ""
    status: int = 200
    retry_after: str | None = None
    delay: float = 0
    finish_reason: str = "stop"
    raw: bytes | None = None  # The whole body, in place of a chat completion.


@dataclass
class Request:
    stage: str
    headers: dict
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def material(self):
        return json.loads(self.body["messages"][-1]["content"])


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.asking_kinds = set()
        self._scripts = defaultdict(deque)
        self._standing = {}

    @property
    def environment(self):
        return {
            "MEMWARDEN_LLM_BASE_URL": self.url,
            "MEMWARDEN_LLM_MODEL": MODEL,
            "MEMWARDEN_LLM_API_KEY": API_KEY,
        }

    def script(self, stage, *answers):
        """Each is given once, in order."""
        self._scripts[stage].extend(answers)

    def always(self, stage, answer):
        """Given whenever the stage's script has run out."""
        self._standing[stage] = answer

    def calls(self, stage):
        return [request for request in self.requests if request.stage == stage]

    def reply_to(self, request):
        self.requests.append(request)
        self.asking_kinds |= {job.kind for job in list(runner._under_way)}
        script = self._scripts[request.stage]
        answer = script.popleft() if script else self._standing.get(request.stage, _builtin_answer)
        answer = answer(request) if callable(answer) else answer
        return answer if isinstance(answer, Reply) else Reply(answer)

    def handle_error(self, request, client_address):
        """A client that gave up on a slow reply has closed its socket."""


def _builtin_answer(request):
    engine = next((stage.builtin_engine for stage in all_stages() if stage.name == request.stage), None)
    if engine is None:
        return Reply(status=500)
    material_type = next(iter(get_type_hints(engine).values()))
    return engine(material_type.model_validate(request.material), "").model_dump_json()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.reply_to(Request(headers.get("x-memwarden-stage", "chat"), headers, body))
        time.sleep(reply.delay)
        payload = json.dumps(_completion(reply)).encode() if reply.raw is None else reply.raw
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        if reply.retry_after is not None:
            self.send_header("Retry-After", reply.retry_after)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *args):
        pass


def _completion(reply):
    content = reply.content if isinstance(reply.content, str) else json.dumps(reply.content)
    if reply.status != 200:
        return {"error": {"message": content}}
    message = {"role": "assistant", "content": content}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    }


@pytest.fixture
def model_server(monkeypatch):
    """Sets the language model for the length of the test."""
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()
    undeclared = {kind for kind in server.asking_kinds if kind in KINDS and not KINDS[kind].asks_model}
    assert not undeclared, "Declare these jobs with asks_model=True."

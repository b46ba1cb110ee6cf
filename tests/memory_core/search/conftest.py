import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def find(acme):
    """The texts that a search over Sam's memory returns, best first."""

    def texts(query, subject="sam", player=acme.bot, **fields):
        response = player.api.post("/search", subject=subject, query=query, **{"kinds": ["message"]} | fields)
        assert response.status_code == 200, response.content
        return [result["text"] for result in response.json()["results"]]

    return texts


@pytest.fixture
def without_model(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMWARDEN_EMBEDDER_MODEL", str(tmp_path))


class Embeddings(BaseHTTPRequestHandler):
    """Texts that end in the same letter get the same vector, which no keyword search would notice."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.headers_seen.append(dict(self.headers))
        self.server.texts_seen += texts
        data = [
            {"index": index, "embedding": self.vector(text)}
            for index, text in enumerate(texts[self.server.drops :])
        ]
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", "600")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())

    def vector(self, text):
        return [byte - 127.5 for byte in hashlib.shake_128(text[-1].encode()).digest(self.server.dimensions)]

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    """A remote embedding model, which takes over from the local one at `switch_on()`."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Embeddings)
    server.dimensions, server.drops, server.status, server.headers_seen = 768, 0, 200, []
    server.texts_seen = []

    def switch_on():
        monkeypatch.setenv("MEMWARDEN_EMBEDDER_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("MEMWARDEN_EMBEDDER_MODEL", "last-letter")

    server.switch_on = switch_on
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()

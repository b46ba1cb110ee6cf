import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from foundation.text.embedder import EmbedderSettings, EmbedderUnavailable, EndpointEmbedder


class Limited(BaseHTTPRequestHandler):
    """Takes 10 texts of 600 characters. A text's vector points along the axis that its first digit names."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.asked.append(self.headers)
        fits = len(texts) <= self.server.most and max(map(len, texts)) <= 600
        data = [
            {"embedding": [float(axis == int(text[0])) for axis in range(10)]} | ({"index": at} if at else {})
            for at, text in enumerate(texts)
        ]
        self.send_response(200 if fits else self.server.refusal)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data[::-1]} if fits else {"error": texts[0]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Limited) as server:
        server.most, server.refusal, server.asked = 10, 400, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def axes(endpoint, texts):
    settings = EmbedderSettings(base_url=f"http://127.0.0.1:{endpoint.server_port}/v1", api_key="ours")
    return EndpointEmbedder(settings).embed(texts).argmax(axis=1).tolist()


def test_vectors_are_put_in_order_though_the_first_has_no_index(endpoint):
    assert axes(endpoint, ["3", "1", "2"]) == [3, 1, 2]


@pytest.mark.parametrize("refusal", [400, 413, 422, 500])
def test_too_many_texts_and_one_too_long_all_get_their_vectors(endpoint, refusal):
    endpoint.refusal, texts = refusal, [str(number % 10) for number in range(70)]
    texts[41] += "长" * 3000

    assert axes(endpoint, texts) == [number % 10 for number in range(70)]


@pytest.mark.parametrize(("refusal", "requests"), [(400, 10), (401, 1), (429, 1), (503, 1)])
def test_an_endpoint_that_refuses_everything_is_soon_left_alone_and_not_quoted(endpoint, refusal, requests):
    endpoint.most, endpoint.refusal = 0, refusal

    with pytest.raises(EmbedderUnavailable) as failure:
        axes(endpoint, ["1 secret" * 250] * 100)

    assert (len(endpoint.asked), "secret" in str(failure.value)) == (requests, False)


def test_nothing_ambient_reaches_the_endpoint(endpoint, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: ambient\nAuthorization: Bearer ambient")

    axes(endpoint, ["1"])

    assert "ambient" not in str(endpoint.asked[0])
    assert endpoint.asked[0]["Authorization"] == "Bearer ours"

"""The servers beside Memwarden that the fault harness breaks: Redis, and an embedding endpoint."""

import contextlib
import json
import random
import socket
import subprocess
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import redis

from benchmarks.server import wait_until
from memwarden.site.stack.binaries import conda_bin
from memwarden.site.stack.lifetime import stop_with_parent

DIMENSIONS = 16


class Redis:
    """conda-forge's build, which keeps nothing across a restart."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._program = conda_bin("redis", ["redis-server"], called="Redis") / "redis-server"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.environment = {"MEMWARDEN_BROKER_URL": f"redis://127.0.0.1:{self._port}/0"}

    def start(self) -> None:
        self._process = subprocess.Popen(
            [self._program, "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""],
            cwd=self._folder,
            stdout=subprocess.DEVNULL,
            preexec_fn=stop_with_parent,
        )
        wait_until(lambda: self.wake_ups() is not None)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def wake_ups(self) -> int | None:
        """How many it has been sent since it started; None while it is down."""
        with contextlib.suppress(redis.ConnectionError), redis.Redis("127.0.0.1", self._port) as client:
            return client.info("commandstats").get("cmdstat_lpush", {}).get("calls", 0)
        return None


@contextlib.contextmanager
def running_redis(folder: Path) -> Iterator[Redis]:
    broker = Redis(folder)
    broker.start()
    try:
        yield broker
    finally:
        broker.kill()


class UnreliableEmbedder(ThreadingHTTPServer):
    """Its vectors mean nothing. It drops each connection, at once or after hanging, while it is `down`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Embeddings)
        self.environment = {
            "MEMWARDEN_EMBEDDER_BASE_URL": f"http://127.0.0.1:{self.server_port}/v1",
            "MEMWARDEN_EMBEDDER_MODEL": "arbitrary",
        }
        self.up, self.hangs, self.dropped = threading.Event(), False, 0
        self.up.set()

    @contextlib.contextmanager
    def down(self, *, hangs: bool) -> Iterator[None]:
        self.hangs, self.dropped = hangs, 0
        self.up.clear()
        try:
            yield
        finally:
            self.up.set()


class _Embeddings(BaseHTTPRequestHandler):
    server: UnreliableEmbedder

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        if not self.server.up.is_set():
            self.server.dropped += 1
            self.server.up.wait(None if self.server.hangs else 0)
            return
        vectors = (list(random.Random(text).randbytes(DIMENSIONS)) for text in texts)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *_: Any) -> None:
        pass


@contextlib.contextmanager
def running_embedder() -> Iterator[UnreliableEmbedder]:
    with UnreliableEmbedder() as embedder:
        threading.Thread(target=embedder.serve_forever, daemon=True).start()
        try:
            yield embedder
        finally:
            embedder.shutdown()

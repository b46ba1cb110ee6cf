"""Times requests with a thin keep-alive client, so that the client's own work counts for little."""

import http.client
import json
import statistics
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

WARM_UP = 20


class Agent:
    def __init__(self, url: str, key: str) -> None:
        self.url, self.key = url, key
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc)

    def another(self) -> "Agent":
        return Agent(self.url, self.key)

    def post(self, path: str, body: dict[str, Any]) -> bytes:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        self._connection.request("POST", f"/api/v1{path}", json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{path} answered {response.status}: {answer[:500]!r}")
        return answer


def milliseconds(call: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - started)


def latencies(agent: Agent, path: str, bodies: Iterable[dict[str, Any]]) -> list[float]:
    own = agent.another()
    return [milliseconds(own.post, path, body) for body in bodies][WARM_UP:]


def p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def throughput(agent: Agent, path: str, bodies: list[dict[str, Any]], clients: int) -> float:
    """Requests a second."""
    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(lambda client: latencies(agent, path, bodies[client::clients]), range(clients)))
    return len(bodies) / (time.perf_counter() - started)

"""The two clients. They differ only in how they wait."""

import asyncio
import itertools
import os
import time
from typing import Any, Self, TypeVar

import httpx2

from memwarden_client.calls import Call, pause_before_retry
from memwarden_client.errors import Unreachable
from memwarden_client.operations import Operations

DEFAULT_URL = "http://127.0.0.1:8000"

T = TypeVar("T")


class _Client(Operations):
    def __init__(
        self, url: str | None = None, *, key: str | None = None, timeout: float = 30, retries: int = 4
    ) -> None:
        """`url` and `key` default to MEMWARDEN_URL and MEMWARDEN_KEY. `timeout` is seconds an attempt."""
        self.url = (url or os.environ.get("MEMWARDEN_URL") or DEFAULT_URL).rstrip("/").removesuffix("/api/v1")
        key = (os.environ.get("MEMWARDEN_KEY", "") if key is None else key).strip()
        if not key:
            raise ValueError("Give `key`, or set MEMWARDEN_KEY. `memwarden key create` prints one.")
        self._retries = retries
        self._connect(
            base_url=f"{self.url}/api/v1", headers={"Authorization": f"Bearer {key}"}, timeout=timeout
        )

    def _connect(self, **options: Any) -> None:
        raise NotImplementedError

    def _pause(self, attempt: int, result: httpx2.Response | httpx2.TransportError) -> float | None:
        response = result if isinstance(result, httpx2.Response) else None
        return pause_before_retry(attempt, response) if attempt < self._retries else None

    def _read(self, call: Call[T], result: httpx2.Response | httpx2.TransportError) -> T:
        if isinstance(result, httpx2.Response):
            return call.read(result)
        raise Unreachable(f"No answer from {self.url} ({type(result).__name__}).", result.request) from result


class Memwarden(_Client):
    """Safe to share between threads."""

    def _connect(self, **options: Any) -> None:
        self._http = httpx2.Client(**options)

    def send(self, call: Call[T]) -> T:
        request = call.request(self._http)
        for attempt in itertools.count():
            try:
                result: httpx2.Response | httpx2.TransportError = self._http.send(request)
            except httpx2.TransportError as error:
                result = error
            if (pause := self._pause(attempt, result)) is None:
                break
            time.sleep(pause)
        return self._read(call, result)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncMemwarden(_Client):
    """The same methods, awaited."""

    def _connect(self, **options: Any) -> None:
        self._http = httpx2.AsyncClient(**options)

    async def send(self, call: Call[T]) -> T:
        request = call.request(self._http)
        for attempt in itertools.count():
            try:
                result: httpx2.Response | httpx2.TransportError = await self._http.send(request)
            except httpx2.TransportError as error:
                result = error
            if (pause := self._pause(attempt, result)) is None:
                break
            await asyncio.sleep(pause)
        return self._read(call, result)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

"""A call as a value, which the sync and the async client both know how to send."""

import random
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload
from uuid import uuid4

import httpx2
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from memwarden_client.errors import ApiError

if TYPE_CHECKING:
    from memwarden_client.clients import AsyncMemwarden, Memwarden

P = ParamSpec("P")
T = TypeVar("T")

FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 30
_WORTH_RETRYING = {408, 429, 502, 503, 504}
_ONLY_ASK = {"/search", "/context", "/check"}


@dataclass(frozen=True)
class Call(Generic[T]):
    method: str
    path: str
    answer: type[T]
    fields: dict[str, Any]
    """Those that are None are left out; `idempotency_key` becomes a header."""

    def request(self, http: httpx2.Client | httpx2.AsyncClient) -> httpx2.Request:
        fields = to_jsonable_python({name: value for name, value in self.fields.items() if value is not None})
        if self.method == "GET":
            return http.build_request("GET", self.path, params=fields)
        # Every attempt sends this one request, so a write whose answer was lost is not made twice.
        key = fields.pop("idempotency_key", str(uuid4()))
        headers = {} if self.path in _ONLY_ASK else {"Idempotency-Key": key}
        return http.build_request(self.method, self.path, json=fields or None, headers=headers)

    def read(self, response: httpx2.Response) -> T:
        if not response.is_success:
            raise ApiError(response)
        try:
            return TypeAdapter(self.answer).validate_json(response.content or b"null")
        except ValidationError as error:
            raise ApiError(response) from error


def pause_before_retry(attempt: int, response: httpx2.Response | None) -> float | None:
    """In seconds; None if trying again is no use. `response` is None when none came."""
    if response is not None:
        asked = response.headers.get("Retry-After", "")
        if response.status_code not in _WORTH_RETRYING:
            return None
        if asked.isdecimal():
            return int(asked) if int(asked) <= LONGEST_PAUSE_SECONDS else None
    return min(FIRST_PAUSE_SECONDS * 2.0**attempt, LONGEST_PAUSE_SECONDS) * random.uniform(0.5, 1)


class Operation(Generic[P, T]):
    """Makes a method that describes a call into one that sends it: awaitable on the async client."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Call[T]]) -> None:
        self._describe = describe
        self.__doc__ = describe.__doc__

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: "Memwarden", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: "AsyncMemwarden", owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self
        describe = self._describe.__get__(client)
        return wraps(describe)(lambda *args, **options: client.send(describe(*args, **options)))

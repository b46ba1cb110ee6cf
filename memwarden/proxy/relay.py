"""Passes the model's answer to the caller, and records the exchange before the answer ends."""

import re
from collections.abc import AsyncIterator

import orjson
from starlette.responses import Response
from starlette.types import Send

from foundation.errors import Refusal
from memwarden.proxy import upstream
from memwarden.proxy.errors import error_document, error_response
from memwarden.proxy.exchange import Exchange, finish
from memwarden.proxy.replies import Reply, read_stream, read_whole
from memwarden.serving.admission import with_database
from memwarden.serving.refusals import refusal_for
from prompts_registry.endpoint import ModelSettings

_LAST_EVENT = re.compile(rb"^data: ?\[DONE\]", re.MULTILINE)


class Relay:
    """It never asks whether the caller is still there: after a hang-up the whole reply is stored anyway."""

    def __init__(self, exchange: Exchange, send: Send) -> None:
        self._exchange, self._send = exchange, send
        self._headers = {"x-memwarden-run-id": str(exchange.run.id), "cache-control": "no-store"}
        self._status, self._is_streaming = 0, False
        self._received, self._passed_on = bytearray(), 0
        self._failure: Refusal | None = None

    async def run(self, model: ModelSettings) -> None:
        try:
            await self._read(model)
        except Exception as error:
            self._failure = refusal_for(error)
        finally:  # Also when the server stops in the middle of a reply.
            await self._record()
        await (self._end_stream() if self._is_streaming else self._answer_whole())

    async def _read(self, model: ModelSettings) -> None:
        async with upstream.ask(model, self._exchange.for_model) as response:
            self._status = response.status
            self._headers |= upstream.headers_of(response)
            if upstream.is_stream(response):
                await self._stream(upstream.chunks_of(response))
            else:
                async for chunk in upstream.chunks_of(response):
                    self._received += chunk

    async def _stream(self, chunks: AsyncIterator[bytes]) -> None:
        """Sends each line as it is completed, and holds back the last event, which acknowledges the turn."""
        self._is_streaming = True
        await self._start(
            Response(status_code=self._status, headers=self._headers | {"x-accel-buffering": "no"})
        )
        async for chunk in chunks:
            self._received += chunk
            last_event = _LAST_EVENT.search(self._received, self._passed_on)
            end = last_event.start() if last_event else self._received.rfind(b"\n", self._passed_on) + 1
            if end > self._passed_on:
                await self._write(bytes(self._received[self._passed_on : end]), more=True)
                self._passed_on = end

    async def _record(self) -> None:
        try:
            violations = await with_database(
                lambda: finish(self._exchange, self._reply(), accepted=self._accepted)
            )
        except Exception as error:
            self._failure = refusal_for(error)
        else:
            self._headers["x-memwarden-violations"] = str(len(violations))

    @property
    def _accepted(self) -> bool:
        return self._is_streaming or (200 <= self._status < 300 and not self._failure)

    def _reply(self) -> Reply:
        if self._accepted:
            reply = (read_stream if self._is_streaming else read_whole)(bytes(self._received))
        else:
            reply = Reply(error=f"The model answered {self._status}.")
        reply.error = self._failure.detail if self._failure else reply.error
        return reply

    async def _end_stream(self) -> None:
        if self._failure:
            await self._write(b"\ndata: %b\n\n" % orjson.dumps(error_document(self._failure)))
        else:
            await self._write(bytes(self._received[self._passed_on :]))

    async def _answer_whole(self) -> None:
        if self._failure:
            response = error_response(self._failure)
            response.headers["x-memwarden-run-id"] = str(self._exchange.run.id)
        else:
            response = Response(bytes(self._received), self._status, self._headers)
        await self._start(response)
        await self._write(bytes(response.body))

    async def _start(self, response: Response) -> None:
        if self._is_streaming:
            del response.headers["content-length"]
        await self._send(
            {"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers}
        )

    async def _write(self, body: bytes, *, more: bool = False) -> None:
        await self._send({"type": "http.response.body", "body": body, "more_body": more})

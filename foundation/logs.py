"""One JSON object a line, holding our own ids and never anyone's words."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from uuid import UUID

import orjson


class RequestId(str):
    """Every thread that works on the request is handed this object, so it can carry the tenant back."""

    tenant_id: UUID | None = None


request_id: ContextVar[RequestId | None] = ContextVar("request_id", default=None)


def note_tenant(tenant_id: UUID) -> None:
    if asking := request_id.get():
        asking.tenant_id = tenant_id


class WordlessFormatter(logging.Formatter):
    """Shows where an exception arose and its type, but not its message, which may quote personal text."""

    def format(self, record: logging.LogRecord) -> str:
        kind, _, trace = record.exc_info or (None, None, None)
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "process": record.process,
            "request_id": request_id.get(),
            **getattr(record, "about", {}),
            "exception": kind and kind.__qualname__,
            "stack": trace
            and [f"{at.filename}:{at.lineno} in {at.name}" for at in traceback.extract_tb(trace)],
        }
        return orjson.dumps({name: value for name, value in entry.items() if value}, default=str).decode()

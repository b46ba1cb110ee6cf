import logging
import traceback
from typing import Any


class WordlessFormatter(logging.Formatter):
    """Shows where an exception arose and its type, but not its message, which may quote personal text."""

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__qualname__", "")

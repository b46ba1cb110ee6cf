"""The id under which a tool call is stored. The caller and the model still see each other's own."""

import hashlib
from typing import Any

_LONGEST = 256


def stored_id(given: Any) -> Any:
    """Gemini's ids may be empty, and gateways pack the model's signature, of any length, into theirs."""
    if not isinstance(given, str) or (given.strip() and len(given) <= _LONGEST):
        return given
    return f"call_{hashlib.sha256(given.encode()).hexdigest()[:24]}"

"""What the caller's messages lose on their way to the model: whatever would be hidden before storage."""

from collections.abc import Callable
from typing import Any

import orjson

from foundation.text.redaction import redact
from governance.policies.masking import mask
from governance.policies.sections.privacy import Privacy
from memwarden.proxy.request import INSTRUCTING_ROLES

_WORDS = ("content", "text", "refusal", "input")
_HOLDERS_OF_WORDS = ("content", "tool_calls", "function", "function_call", "custom")


def masked(messages: list[dict[str, Any]], privacy: Privacy) -> list[dict[str, Any]]:
    """Instructions keep their contact details, which are the business's own."""
    if not privacy.mask_chats:
        return messages

    def hide(text: str) -> str:
        return mask(text, privacy).text

    return [_hidden(each, redact if each["role"] in INSTRUCTING_ROLES else hide) for each in messages]


def _hidden(value: Any, hide: Callable[[str], str]) -> Any:
    """Ids, signatures, images and files pass as they came."""
    if isinstance(value, list):
        return [_hidden(item, hide) for item in value]
    if not isinstance(value, dict):
        return value
    changed = {name: _hidden(value[name], hide) for name in _HOLDERS_OF_WORDS if name in value}
    changed |= {name: hide(value[name]) for name in _WORDS if isinstance(value.get(name), str)}
    if isinstance(arguments := value.get("arguments"), str) and (hidden := hide(arguments)) != arguments:
        changed["arguments"] = _as_json(hidden)
    return value | changed


def _as_json(arguments: str) -> str:
    """A mark in place of a number is not JSON, and providers refuse arguments that are not."""
    try:
        orjson.loads(arguments)
    except orjson.JSONDecodeError:
        return orjson.dumps({"arguments": arguments}).decode()
    return arguments

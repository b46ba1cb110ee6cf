"""Finding a stage's answer in what a model wrote, and holding it to the protocol."""

import json
import re
from itertools import islice
from typing import Any

from pydantic import BaseModel, ValidationError

from prompts_registry.stages import Answer

_LANDMARK = re.compile(r'<think>|</think>|\{\s*"')
_MOST_LANDMARKS = 500
_MOST_ERRORS_SHOWN = 3
# Not strict: models put real line breaks inside strings.
_decoder = json.JSONDecoder(strict=False)


class ProtocolError(Exception):
    """The message quotes nothing of the answer."""


def parse_answer(written: str, protocol: type[Answer], material: BaseModel | None = None) -> Answer:
    """Of the JSON objects outside the model's reasoning, the longest that has a field of the protocol."""
    answers = [
        (length, found) for length, found in _objects(written) if found.keys() & protocol.model_fields.keys()
    ]
    if not answers:
        raise ProtocolError("The answer holds no JSON object of this stage's protocol.")
    return validated(_without_nul(max(answers, key=lambda answer: answer[0])[1]), protocol, material)


def validated(fields: Any, protocol: type[Answer], material: BaseModel | None) -> Answer:
    try:
        return protocol.model_validate(fields, context=material)
    except ValidationError as error:
        faults = "; ".join(map(_describe, islice(error.errors(include_input=False), _MOST_ERRORS_SHOWN)))
        raise ProtocolError(f"The answer breaks the protocol ({faults}).") from None


def _objects(written: str) -> list[tuple[int, dict[str, Any]]]:
    """An object is skipped whole, so a tag or a fence inside one of its strings is only text."""
    found: list[tuple[int, dict[str, Any]]] = []
    position = 0
    for _ in range(_MOST_LANDMARKS):
        if not (landmark := _LANDMARK.search(written, position)):
            break
        position = landmark.end()
        if landmark.group() == "<think>":
            position = written.find("</think>", position) + 1
            if not position:
                raise ProtocolError("The model never finished its reasoning.")
        elif landmark.group() == "</think>":  # Some templates open the reasoning on the model's behalf.
            found.clear()
        else:
            try:
                value, position = _decoder.raw_decode(written, landmark.start())
            except (ValueError, RecursionError):
                continue
            found.append((position - landmark.start(), value))
    return found


def _without_nul(value: Any, depth: int = 0) -> Any:
    if depth > 20:
        raise ProtocolError("The answer is nested too deeply.")
    if isinstance(value, dict):
        return {name: _without_nul(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_nul(item, depth + 1) for item in value]
    return value.replace("\0", "") if isinstance(value, str) else value


def _describe(fault: Any) -> str:
    # The name of an unknown field is the model's own text.
    path = fault["loc"][:-1] if fault["type"] == "extra_forbidden" else fault["loc"]
    reason = fault["ctx"]["error"] if fault["type"] == "value_error" else fault["type"].replace("_", " ")
    return f"{'.'.join(map(str, path)) or 'answer'}: {reason}"

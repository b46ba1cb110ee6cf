"""The kinds of text that a persona or a policy holds."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field


def _as_text(value: Any) -> Any:
    """People write a list of words, a number or nothing where a phrase is expected."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    if type(value) in (int, float):
        return str(value)
    if isinstance(value, str):
        return value.replace("\0", "").replace("\r\n", "\n").strip()
    return "" if value is None else value


def _as_list(value: Any) -> Any:
    return value.splitlines() if isinstance(value, str) else [] if value is None else value


Line = Annotated[
    str, Field(max_length=500), BeforeValidator(_as_text), AfterValidator(lambda text: " ".join(text.split()))
]
Paragraph = Annotated[
    str, Field(max_length=4000, json_schema_extra={"multiline": True}), BeforeValidator(_as_text)
]
Lines = Annotated[
    list[Line],
    Field(max_length=500),
    BeforeValidator(_as_list),
    AfterValidator(lambda lines: list(dict.fromkeys(filter(None, lines)))),
]

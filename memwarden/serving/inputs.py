"""Reading a request into a pydantic model, and the fields that many requests share."""

from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

import orjson
from django.http import QueryDict
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from foundation.access.actors import Actor
from foundation.errors import Invalid
from foundation.spaces.scope import Scope, Subject
from foundation.text.json_strings import map_strings

MOST_TEXT_CHARACTERS = 200_000
MOST_JSON_BYTES = 200_000
MOST_JSON_DEPTH = 32


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("This may not be blank.")
    return text


def _moment(value: Any) -> datetime:
    try:
        moment = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("Give an ISO 8601 time, such as 2026-03-10T09:30:00+08:00.") from None
    if not 1900 <= moment.year <= 2999:
        raise ValueError("Give a year from 1900 to 2999.")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _depth(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, inner), default=0)


def _modest(value: Any) -> Any:
    if len(orjson.dumps(value)) > MOST_JSON_BYTES or _depth(value) > MOST_JSON_DEPTH:
        raise ValueError(f"The limit is {MOST_JSON_BYTES:,} bytes, nested {MOST_JSON_DEPTH} deep.")
    return value


Name = Annotated[str, Field(min_length=1, max_length=256), AfterValidator(_not_blank)]
Label = Annotated[str, Field(max_length=64)]
Text = Annotated[str, Field(max_length=MOST_TEXT_CHARACTERS)]
Words = Annotated[Text, Field(min_length=1), AfterValidator(_not_blank)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
# A time without an offset is taken as UTC.
Moment = Annotated[datetime, BeforeValidator(_moment)]
Json = Annotated[Any, AfterValidator(_modest)]
JsonObject = Annotated[dict[str, Any], AfterValidator(_modest)]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ForAgent(Input):
    agent: Label | None = Field(None, description="The agent's name. Needed with a person's token only.")


class MaybeAbout(ForAgent):
    subject: Name | None = Field(None, description="Your own id for them. Left out: the agent's own account.")
    subject_type: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,31}$")] = "user"

    def scope(self, actor: Actor, scene: str | None = None) -> Scope:
        agent = actor.agent_named(self.agent)
        subject = Subject(self.subject, self.subject_type) if self.subject else Subject.account_of(agent)
        return Scope(agent, subject, scene or "")


class About(MaybeAbout):
    subject: Name = Field(description="Your own id for them, compared exactly.")


Model = TypeVar("Model", bound=BaseModel)


def read_body(model: type[Model], body: bytes) -> Model:
    try:
        data = orjson.loads(body or b"{}")
        clean = orjson.dumps(_without_nul(data) if b"\\u0000" in body else data)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"The body is not JSON in UTF-8 (at character {error.pos}).", field="body") from None
    except (orjson.JSONEncodeError, RecursionError):
        raise Invalid("The body is nested too deeply.", field="body") from None
    return model.model_validate_json(clean, strict=True)


def read_query(model: type[Model], query: QueryDict) -> Model:
    for name, values in query.lists():
        if len(values) > 1:
            raise Invalid("Give this once.", field=name)
    return model.model_validate(_without_nul(query.dict()))


def _without_nul(value: Any) -> Any:
    """PostgreSQL cannot store the NUL character."""
    return map_strings(value, lambda text: text.replace("\0", ""))

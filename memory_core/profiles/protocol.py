"""What L3 is given and what it answers, on either engine."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from memory_core.profiles.composition import without_navigation
from memory_core.topics.statements import Weight


class ChangedTopic(BaseModel):
    title: str
    text: str


class ProfileMaterial(BaseModel):
    kind: Literal["portrait", "doctrine"]
    subject_type: str
    mode: Literal["first", "incremental"]
    current: str
    topics: list[ChangedTopic]
    most_characters: int
    # For the built-in engine, by statement. No model sees it.
    weights: dict[str, Weight] = Field({}, exclude=True)


def _body(text: str) -> str:
    body = without_navigation(text)
    if not any(character.isalnum() for character in body):
        raise ValueError("is empty")
    return body


class WrittenProfile(BaseModel):
    profile: Annotated[str, AfterValidator(_body)]

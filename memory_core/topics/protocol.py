"""What L2 is given and what it answers, on either engine, and the limits that code holds it to."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from memory_core.topics.statements import Weight, clip

MOST_TOPICS = 15
LONGEST_TOPIC = 1500
LONGEST_TITLE = 40
LONGEST_REASON = 300


class TopicNote(BaseModel):
    id: str
    title: str
    text: str


class NewMemory(BaseModel):
    id: str
    text: str
    kind: str
    said: str


class TopicMaterial(BaseModel):
    topics: list[TopicNote]
    memories: list[NewMemory]
    # For the built-in engine, by statement. No model sees it.
    weights: dict[str, Weight] = Field({}, exclude=True)


def _written(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text.strip()


def _title(text: str) -> str:
    return clip(" ".join(_written(text).split()), LONGEST_TITLE)


class TopicDraft(BaseModel):
    title: Annotated[str, AfterValidator(_title)]
    text: Annotated[str, AfterValidator(lambda text: clip(_written(text), LONGEST_TOPIC))]
    replaces: list[str] = []
    memories: list[str] = []


class TopicChanges(BaseModel):
    topics: list[TopicDraft] = Field(max_length=100)
    profile_update_reason: Annotated[
        str | None, AfterValidator(lambda reason: clip((reason or "").strip(), LONGEST_REASON))
    ] = ""


def within_limits(drafts: Sequence[TopicDraft], notes: Sequence[TopicNote]) -> list[TopicDraft]:
    """Drops references to topics that do not exist, and merges the shortest until there is room for all."""
    known = {note.id for note in notes}
    written = [
        draft.model_copy(update={"replaces": [name for name in draft.replaces if name in known]})
        for draft in drafts
    ]
    replaced = {name for draft in written for name in draft.replaces}
    untouched = [
        TopicDraft(title=n.title, text=n.text, replaces=[n.id]) for n in notes if n.id not in replaced
    ]
    while len(written) + len(untouched) > MOST_TOPICS:
        shorter, longer = sorted(written + untouched, key=lambda draft: len(draft.text))[:2]
        written = [draft for draft in written if draft is not shorter and draft is not longer]
        untouched = [draft for draft in untouched if draft is not shorter and draft is not longer]
        written.append(_merged(longer, shorter))
    return written


def _merged(first: TopicDraft, second: TopicDraft) -> TopicDraft:
    """Their lines alternate, so that a cut at the end costs both alike."""
    pairs = zip_longest(first.text.splitlines(), second.text.splitlines())
    return TopicDraft(
        title=first.title if first.title == second.title else f"{first.title}; {second.title}",
        text="\n".join(line for pair in pairs for line in pair if line),
        replaces=first.replaces + second.replaces,
        memories=first.memories + second.memories,
    )

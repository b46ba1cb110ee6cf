"""Reads a whole import file into batches, or refuses it naming the place and the cause. Stores nothing."""

import io
import sqlite3
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple, TextIO, TypeVar

from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from foundation.errors import Invalid, TooLarge
from foundation.files import text_of
from memwarden.serving.chat_messages import ChatMessage
from memwarden.workflows.importing.batches import Batch, PastMemory, PastReview, digest
from memwarden.workflows.importing.dates import day_comes_first, iso_time
from memwarden.workflows.importing.records import Record, read_records, refuse, respelled
from memwarden.workflows.importing.spool import Spool

MOST_BYTES = 200 * 2**20

_ROLES = {"human": "user", "customer": "user", "ai": "assistant", "bot": "assistant", "function": "tool"}
_VERDICTS = {"approve": "approved", "accepted": "approved", "edit": "edited", "reject": "rejected"}
_IDENTIFIERS = ("subject", "thread", "id", "actor")

Model = TypeVar("Model", bound=BaseModel)


class Home(NamedTuple):
    subject: str | None
    subject_type: str
    thread: str
    scene: str


def read_batches(content: bytes, *, subject: str | None = None) -> Spool:
    return read_file(io.BytesIO(content), subject=subject)


def read_file(file: BinaryIO, *, subject: str | None = None) -> Spool:
    """`subject` stands in for records that name none. The file is read twice, so it cannot be a pipe."""
    if file.seek(0, io.SEEK_END) > MOST_BYTES:
        raise TooLarge(_("A file may have 200 MB at most. Split it."), field="file")
    with text_of(file) as text:
        times = (fields["created_at"] for _place, fields in _records(text) if "created_at" in fields)
        reader = _Reader(subject, day_comes_first(times))
        try:
            for record in _records(text):
                reader.add(record)
        except sqlite3.OperationalError as error:
            raise TooLarge(f"Cannot check the file in the temporary folder ({error}). Set TMPDIR.") from None
    if not reader.batches:
        raise Invalid(_("The file holds no messages, memories or reviews."), field="file")
    return reader.batches


def _records(text: TextIO) -> Iterator[Record]:
    return (flat for record in read_records(text) for flat in _flattened(record))


def _flattened(record: Record) -> Iterator[Record]:
    """A conversation hands its subject, thread, scene and time down to each message."""
    place, fields = record
    if "messages" not in fields:
        yield record
        return
    messages = fields["messages"]
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise refuse(place, _("`messages` must be a list of objects."))
    own = [respelled(message) for message in messages]
    thread = fields.get("id") or f"imported-{digest([repr(message.get('content')) for message in own])}"
    shared = {"thread": thread} | {
        name: fields[name] for name in (*Home._fields, "created_at") if name in fields
    }
    for number, message in enumerate(own, 1):
        within = _("%(place)s, message %(number)d") % {"place": place, "number": number}
        yield Record(within, {"role": ""} | shared | message)


class _Reader:
    def __init__(self, subject: str | None, day_first: bool | None) -> None:
        self.batches = Spool()
        self._subject, self._day_first = subject, day_first

    def add(self, record: Record) -> None:
        place, fields = record.place, self._tidied(record)
        if "role" in fields and "actor" not in fields:
            self._add_message(place, fields)
        elif "memory" in fields:
            memory = _valid(PastMemory, place, fields | {"text": fields["memory"]})
            self._keep(place, self._home(place, fields, needs_subject=True), "memories", memory)
        elif fields.keys() & {"draft", "final", "comment"}:
            review = _valid(PastReview, place, fields | {"verdict": _verdict(fields)})
            self._keep(place, self._home(place, fields, needs_subject=False), "reviews", review)
        elif "actor" not in fields:
            raise refuse(place, _("Expected a conversation, a message with its role, a memory or a review."))

    def _tidied(self, record: Record) -> dict[str, Any]:
        fields = dict(record.fields)
        fields |= {name: str(fields[name]) for name in _IDENTIFIERS if type(fields.get(name)) is int}
        if fields.get("created_at", "") == "":
            fields.pop("created_at", None)
        else:
            try:
                fields["created_at"] = iso_time(fields["created_at"], self._day_first)
            except ValueError as error:
                raise refuse(record.place, str(error)) from None
        return fields

    def _home(self, place: str, fields: dict[str, Any], *, needs_subject: bool) -> Home:
        subject = fields.get("subject") or self._subject
        if needs_subject and not subject:
            raise refuse(
                place, _("It names no subject. Add `subject` or `user_id`, or name one for the file.")
            )
        home = Home(
            subject,
            fields.get("subject_type", "user"),
            fields.get("thread") or "imported",
            fields.get("scene", ""),
        )
        for name, value in home._asdict().items():
            if not isinstance(value, str | None):
                raise refuse(place, _("`%s` must be text.") % name)
        return home

    def _add_message(self, place: str, fields: dict[str, Any]) -> None:
        role = str(fields["role"]).strip().lower()
        message = _valid(ChatMessage, place, fields | {"role": _ROLES.get(role, role)})
        home = self._home(place, fields, needs_subject=True)
        words = digest(message.model_dump(include={"role", "content", "tool_calls", "tool_call_id"}))
        if not message.id:
            # The same on every run, yet different for each "ok" of one thread.
            repeat = self.batches.count(digest([*home, words]))
            message.id = f"imported-{digest([words, message.created_at, home.scene, repeat])}"
        if self.batches.first(digest([*home[:3], message.id]), words) != words:
            raise refuse(place, _("An earlier message of this thread has the same id and other content."))
        self._keep(place, home, "messages", message)

    def _keep(self, place: str, home: Home, part: str, item: BaseModel) -> None:
        self.batches.add(
            home, part, item, begin=lambda: _valid(Batch, place, home._asdict() | {"place": place})
        )


def _verdict(fields: dict[str, Any]) -> str:
    if given := str(fields.get("verdict", "")).strip().lower():
        return _VERDICTS.get(given, given)
    final = fields.get("final")
    is_unchanged = final == fields.get("draft") if final else not fields.get("comment")
    return "approved" if is_unchanged else "edited"


def _valid(model: type[Model], place: str, fields: dict[str, Any]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as invalid:
        first = invalid.errors(include_input=False)[0]
        detail = f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
        raise refuse(place, detail.removeprefix(": ")) from None

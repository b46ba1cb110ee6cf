from typing import NamedTuple
from uuid import UUID


class Ref(NamedTuple):
    """Names a row whose text never changes: a message, a memory, or a version of a topic, profile or rule."""

    kind: str
    id: UUID

    def as_json(self) -> dict[str, str]:
        return {"kind": self.kind, "id": str(self.id)}

    @classmethod
    def from_json(cls, stored: dict[str, str]) -> "Ref":
        return cls(stored["kind"], UUID(stored["id"]))

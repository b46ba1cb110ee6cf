from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Violation:
    source: Literal["policy", "rule"]
    reference: str  # A rule's id, or the field of the policy.
    detail: str

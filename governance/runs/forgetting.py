from collections.abc import Sequence
from typing import Any

from foundation.spaces.forgetting import forget_copies
from foundation.spaces.models import Space
from governance.runs.models import Outcome, Run


def forget_sentences(space: Space, sentences: Sequence[str], **_: Any) -> None:
    """A run's query is usually the very message that is being forgotten."""
    forget_copies(Run, ["query"], space, sentences)
    forget_copies(Outcome, ["output", "error"], space, sentences)

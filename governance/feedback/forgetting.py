from collections.abc import Sequence
from typing import Any

from foundation.spaces.forgetting import forget_copies
from foundation.spaces.models import Space
from governance.feedback.models import Feedback


def forget_sentences(space: Space, sentences: Sequence[str], **_: Any) -> None:
    forget_copies(Feedback, ["draft", "final", "comment"], space, sentences)

from collections.abc import Sequence
from typing import Any

from django.db.models import Value
from django.db.models.functions import Replace

from foundation.spaces.models import Space
from foundation.text.quoting import GAP
from governance.runs.models import Outcome, Run


def forget_sentences(space: Space, sentences: Sequence[str], **_: Any) -> None:
    """A run's query is usually the very message that is being forgotten."""
    for sentence in sentences:
        for rows, column in ((Run.objects, "query"), (Outcome.objects, "output")):
            rows.filter(space=space, **{f"{column}__contains": sentence}).update(
                **{column: Replace(column, Value(sentence), Value(GAP))}
            )

"""Finds rows by words in their text, with the same results whether or not it is encrypted."""

import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from foundation.encryption.fields import Sealed
from foundation.encryption.keyring import current_cipher

_ROWS_AT_ONCE = 500


def containing(rows: QuerySet[Any], words: Sequence[str], columns: Sequence[str]) -> Any:
    """The rows that have each word, in any letter case, in one of the columns. Read it by slicing."""
    lookups = {column: "may_contain" if is_sealed(rows.model, column) else "icontains" for column in columns}
    if words and current_cipher() and "may_contain" in lookups.values():
        return _Scan(rows, [re.compile(re.escape(word), re.IGNORECASE).search for word in words], columns)
    for word in words:
        rows = rows.filter(
            Q(*((f"{column}__{how}", word) for column, how in lookups.items()), _connector="OR")
        )
    return rows


def is_sealed(model: Any, path: str) -> bool:
    for name in path.split("__"):
        field = next((field for field in model._meta.get_fields() if field.name == name), None)
        if not (model := field and field.related_model):
            break
    return isinstance(field, Sealed)


@dataclass(frozen=True)
class _Scan:
    """Decrypts rows in their order, only until the slice is full."""

    rows: QuerySet[Any]
    searches: list[Callable[[str], object]]
    columns: Sequence[str]

    def __getitem__(self, part: slice) -> list[Any]:
        # Inside a transaction, the database makes a cursor's rows as they are read and not all at once.
        with transaction.atomic(), closing(self._ids()) as ids:
            return list(self.rows.filter(pk__in=list(islice(ids, part.start, part.stop))))

    def _ids(self) -> Generator[Any, None, None]:
        for row_id, *texts in self.rows.values_list("pk", *self.columns).iterator(_ROWS_AT_ONCE):
            if all(any(text and search(text) for text in texts) for search in self.searches):
                yield row_id

"""Searching a large table by words, a stretch of rows at a time."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from memwarden.console.shell.forms import Narrowing

# Words are in no index, which would slow every write and could not be encrypted.
SEARCHED_FIRST, MOST_SEARCHED_AT_ONCE = 1000, 50_000
_GROWTH = 10


class Stretch(Narrowing):
    """Apart from the filters, so that a new search starts at the newest row."""

    skip = forms.IntegerField(label=_("Search"), required=False, min_value=0, max_value=10**12)

    def of(self, rows: QuerySet[Any], newest_first: str = "") -> tuple[QuerySet[Any], int | None]:
        """The rows to search; and how many will then have been searched, if earlier ones are left."""
        order = newest_first or str(rows.query.order_by[0])
        column, start = order.removeprefix("-"), self.chosen("skip") or 0
        places = rows.order_by(order).values_list(column, flat=True)
        end = min(max(SEARCHED_FIRST, _GROWTH * start), start + MOST_SEARCHED_AT_ONCE)
        if start:
            first = places[start : start + 1].first()
            rows = rows.filter(**{f"{column}__lte": first}) if first else rows.none()
        if beyond := places[end : end + 1].first():
            return rows.filter(**{f"{column}__gt": beyond}), end
        return rows, None

"""The field types for anything that a person may have said. Erasure and export find their columns by them."""

from typing import TYPE_CHECKING, Any

from django.db import models
from django.dispatch import Signal

if TYPE_CHECKING:
    _TextField = models.TextField[str, str]
else:
    _TextField = models.TextField


class PersonalText(_TextField):
    erased_value = ""


class PersonalJSON(models.JSONField):
    """Declare it with `null=True`."""

    erased_value = None


def personal_fields(model: type[models.Model]) -> list[Any]:
    return [field for field in model._meta.concrete_fields if isinstance(field, PersonalText | PersonalJSON)]


# Sent inside the transaction with `space` and the forgotten `sentences`; with none for an erasure.
words_withdrawn = Signal()

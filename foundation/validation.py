from django.core.exceptions import ValidationError
from django.db import models

from foundation.errors import Invalid


def validate(row: models.Model) -> None:
    """Checks a row's own fields, and refuses it naming the first that is wrong."""
    relations = [field.name for field in row._meta.concrete_fields if field.is_relation]
    try:
        row.clean_fields(exclude=relations)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Invalid(" ".join(messages), field=field) from None

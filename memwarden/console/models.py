from django.db import models

from foundation.tenants.models import Record


class SignInAttempt(Record):
    """A recent attempt that has not succeeded. It is in the database so that every web process counts it."""

    # Keyed, because people do type their password into the name's field.
    name_digest = models.CharField(max_length=64, db_index=True)

    not_personal = ("name_digest",)

from django.db import models

from foundation.tenants.models import Record, User


class Identity(Record):
    """Who a person is to their provider. Names and addresses change hands, so they identify nobody."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    issuer = models.TextField()
    sub = models.TextField()

    not_personal = ("issuer", "sub")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "sub"], name="one_person_per_identity")]

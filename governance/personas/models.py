from django.db import models
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import Agent
from governance.authored.models import Authored, AuthoredVersion
from governance.personas.document import PersonaDocument
from governance.reviews.models import Risk


class Persona(Authored):
    agent = models.OneToOneField(Agent, models.PROTECT, related_name="+", verbose_name=_("agent"))

    kind = "persona"
    schema = PersonaDocument
    risk = Risk.LOW

    class Meta:
        verbose_name = _("persona")
        verbose_name_plural = _("personas")


class PersonaVersion(AuthoredVersion):
    head = models.ForeignKey(Persona, models.PROTECT, related_name="versions")

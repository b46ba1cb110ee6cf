"""Everything held about a subject, found from the declarations of personal text."""

from typing import Any

from django.db import models
from django.utils import timezone

from foundation.access.actors import EVERYONE, Actor
from foundation.spaces.personal import personal_fields
from foundation.spaces.scope import Subject
from foundation.tenants.models import Agent
from memwarden.workflows.holdings import plural_name, space_models, spaces_within_reach

# Copies and indexes of what is exported anyway.
DERIVED_APPS = {"api", "search"}
# An agent may not read rules that are under review.
PEOPLES_APPS = {"rules", "reviews"}


def export_subject(actor: Actor, subject: Subject, *, agent: Agent | None = None) -> dict[str, Any]:
    actor.require(EVERYONE)
    spaces = list(spaces_within_reach(actor, subject, agent).select_related("agent", "team"))
    export: dict[str, Any] = {
        "subject": subject.name,
        "subject_type": subject.type,
        "exported_at": timezone.now(),
        "spaces": [
            {
                "id": space.id,
                "agent": space.agent and space.agent.slug,
                "team": space.team and space.team.slug,
            }
            for space in spaces
        ],
    }
    left_out = DERIVED_APPS | (PEOPLES_APPS if actor.agent else set())
    for model in reversed(space_models()):
        if model._meta.app_label not in left_out and personal_fields(model):
            columns = [
                field.attname
                for field in model._meta.concrete_fields
                if field.name != "tenant" and not isinstance(field, models.BinaryField)
            ]
            rows = model.objects.filter(space__in=spaces).order_by("id").values(*columns)
            export[plural_name(model)] = list(rows.iterator())
    return export

"""The rules about one subject, and that user's reset."""

from typing import Any
from uuid import UUID

from django.http import HttpResponseBase
from django.utils.translation import gettext as _

from foundation.spaces.models import Space
from governance.rules.decisions import reset_rules
from governance.rules.models import CLOSED, described_rules
from memwarden.console.rules.listing import state_badges
from memwarden.console.shell.pages import Action
from memwarden.console.shell.paging import paged
from memwarden.console.shell.subject_page import SubjectPage


class SubjectRules(SubjectPage):
    template_name = "console/rules/subject.html"

    def context(self) -> dict[str, Any]:
        rules = described_rules().filter(current__target_id=self.space.id)
        sheet = paged(self.request, rules.order_by("-id"))
        return {
            "sheet": sheet,
            "rows": [(rule, state_badges(rule)) for rule in sheet.rows],
            "has_open_rules": rules.exclude(status__in=CLOSED).exists(),
        }


class ResetRules(Action):
    def load(self, space_id: UUID) -> None:
        self.space = Space.objects.get(id=space_id)

    def perform(self) -> HttpResponseBase:
        reset_rules(self.actor, self.space)
        return self.done(_("No rule about this subject is in service any more."))

from typing import Any
from uuid import UUID

from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.spaces.models import LIBRARY, Space
from memwarden.console.shell.areas import areas
from memwarden.console.shell.pages import Page


class SubjectPage(Page):
    """One tab of a subject's page. Its template extends `console/subject_page.html`."""

    def load(self, space_id: UUID, **others: Any) -> None:
        subjects = Space.objects.exclude(subject_type=LIBRARY, subject="")
        self.space = subjects.select_related("agent", "team").get(id=space_id)
        self.title = self.space.subject
        self.crumbs = [(_("Subjects"), reverse("admin:spaces_space_changelist"))]

    def render(self, *, status: int = 200, **extra: Any) -> TemplateResponse:
        declared = sorted((tab for area in areas() for tab in area.subject_tabs), key=lambda tab: tab.order)
        tabs = [(tab.title, reverse(tab.url_name, args=[self.space.id])) for tab in declared]
        return super().render(status=status, space=self.space, subject_tabs=tabs, **extra)

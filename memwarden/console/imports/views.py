"""Importing a file, with a dry run and progress."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib.admin import display
from django.http import HttpResponseBase
from django.urls import reverse_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from memwarden.console.shell.forms import Form, agent_field
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge, page_of
from memwarden.console.shell.pages import FormPage, Page
from memwarden.workflows.importing.reading import read_file
from memwarden.workflows.importing.uploads import start_import, try_import
from memwarden.workflows.models import Import

IMPORTS: Any = reverse_lazy("admin:workflows_import_changelist")
COUNTED = {
    "messages": _("New messages"),
    "memories": _("New memories"),
    "reviews": _("New reviews"),
    "duplicates": _("There already"),
}


def _figures(counts: dict[str, int]) -> list[tuple[Any, int]]:
    return [(label, counts.get(name, 0)) for name, label in COUNTED.items()]


def _state(upload: Import) -> str:
    if not upload.finished_at:
        return badge(gettext("Running"), "info")
    return badge(gettext("Partly refused"), "bad") if upload.problems else badge(gettext("Done"), "good")


class Imports(ReadOnlyList):
    title = _("Imports")
    intro = _("Conversations, memories and past reviews brought in from files.")
    empty_text = _("Nothing has been uploaded.")
    list_display = ("created_at", "agent", "size", "state")
    list_select_related = ("agent",)
    buttons = [(_("Import a file"), "admin:new_import", ADMINS)]

    @display(description=_("state"))
    def state(self, upload: Import) -> str:
        return _state(upload)


class ImportForm(Form):
    file = forms.FileField(
        label=_("File"),
        help_text=_(
            "Conversations as JSON or JSON Lines, mem0's memories, "
            "or a CSV of past reviews with the columns actor, draft, final and comment."
        ),
    )
    agent = agent_field()
    subject = forms.CharField(
        label=_("Subject"),
        required=False,
        max_length=256,
        help_text=_("Whom it is about, where the file does not say."),
    )


class NewImport(FormPage):
    roles = ADMINS
    template_name = "console/imports/new.html"
    title = _("Import a file")
    crumbs = [(_("Imports"), IMPORTS)]
    form_class = ImportForm

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        batches = read_file(data["file"].file, subject=data["subject"] or None)
        if self.pressed == "try":
            return self.render(figures=_figures(try_import(self.actor, data["agent"], batches)))
        started = start_import(self.actor, data["agent"], batches)
        return self.done(_("The file is good, and is being imported."), page_of(Import, started.id))


class ImportPage(Page):
    template_name = "console/imports/import.html"
    crumbs = [(_("Imports"), IMPORTS)]

    def load(self, import_id: UUID) -> None:
        self.upload = Import.objects.select_related("agent").get(id=import_id)
        self.title = gettext("Import for %s") % self.upload.agent

    def context(self) -> dict[str, Any]:
        return {"upload": self.upload, "state": _state(self.upload), "figures": _figures(self.upload.counts)}

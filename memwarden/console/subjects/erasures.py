"""Erasing a subject, and the receipts."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib.admin import display
from django.http import HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from foundation.spaces.personal import personal_fields
from foundation.spaces.scope import Subject
from memwarden.console.shell.forms import Form
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge
from memwarden.console.shell.pages import FormPage, Page
from memwarden.console.shell.subject_page import SubjectPage
from memwarden.workflows.erasure import erase_subject
from memwarden.workflows.export import DERIVED_APPS
from memwarden.workflows.holdings import count_holdings, plural_name, space_models, spaces_of
from memwarden.workflows.models import Erasure

IN_WORDS = {
    "chunks": _("Passages of documents"),
    "document_versions": _("Versions of documents"),
    "reviews": _("Reasons given for decisions"),
    "rule_versions": _("Wordings of rules"),
    "batches_waiting_for_import": _("Parts of imports"),
}


def counts_in_words(counts: dict[str, int]) -> list[tuple[str, int]]:
    """Tables that hold someone's words are named; the bookkeeping around them is one line."""
    named = {
        plural_name(model): IN_WORDS.get(plural_name(model)) or capfirst(model._meta.verbose_name_plural)
        for model in reversed(space_models())
        if personal_fields(model) and model._meta.app_label not in DERIVED_APPS
    }
    lines = [(str(named[name]), counts[name]) for name in named if name in counts]
    rest = sum(count for name, count in counts.items() if name not in named)
    return [*lines, (str(_("Search entries and links between these")), rest)] if rest else lines


class Confirmation(Form):
    understood = forms.BooleanField(label=_("I understand that this cannot be undone."))


class Erase(SubjectPage, FormPage):
    template_name = "console/subjects/erase.html"
    roles = ADMINS
    form_class = Confirmation

    def context(self) -> dict[str, Any]:
        spaces = list(spaces_of(Subject.of(self.space)).select_related("agent", "team"))
        counts = {plural_name(model): count for model, count in count_holdings(spaces).items()}
        return {"spaces": spaces, "counts": counts_in_words(counts)}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        erasure = erase_subject(self.actor, Subject.of(self.space))
        return self.done(_("The subject is erased."), reverse("admin:erasure", args=[erasure.id]))


def _state(erasure: Erasure) -> str:
    return badge(_("Gone"), "good") if erasure.finished_at else badge(_("Unreadable, being removed"), "warn")


def _lag(erasure: Erasure) -> str:
    if not erasure.finished_at:
        return "–"
    return _("%.1f s") % (erasure.finished_at - erasure.created_at).total_seconds()


class ErasureList(ReadOnlyList):
    intro = _("A receipt says how much was removed and how soon. It does not say whom it was about.")
    empty_text = _("No subject has been erased.")
    list_display = ("created_at", "state", "agent", "records", "lag")
    list_filter = ("agent",)
    list_select_related = ("agent",)

    @display(description=_("state"))
    def state(self, erasure: Erasure) -> str:
        return _state(erasure)

    @display(description=_("records removed"))
    def records(self, erasure: Erasure) -> int:
        return sum(erasure.counts.values())

    @display(description=_("time taken"))
    def lag(self, erasure: Erasure) -> str:
        return _lag(erasure)


class Receipt(Page):
    template_name = "console/subjects/receipt.html"
    title = _("Erasure receipt")
    crumbs: Any = [
        (_("Subjects"), reverse_lazy("admin:spaces_space_changelist")),
        (_("Erasures"), reverse_lazy("admin:workflows_erasure_changelist")),
    ]

    def load(self, erasure_id: UUID) -> None:
        self.erasure = Erasure.objects.get(id=erasure_id)

    def context(self) -> dict[str, Any]:
        erasure = self.erasure
        return {
            "erasure": erasure,
            "state": _state(erasure),
            "lag": _lag(erasure),
            "counts": counts_in_words(erasure.counts),
        }

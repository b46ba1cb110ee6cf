"""The current summary of each thread, and how much shorter it is than the thread."""

from typing import Any

from django.contrib.admin import display
from django.db.models import OuterRef, QuerySet, Subquery, Sum
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from foundation.text.tokens import count_tokens
from memory_core.summaries.models import Summary
from memory_core.threads.models import Message
from memwarden.console.shell.lists import ReadOnlyList


def measured_summaries() -> QuerySet[Any]:
    """With the `covered_tokens` of the messages that each stands for."""
    covered = Message.including_erased.filter(thread=OuterRef("thread"), seq__lte=OuterRef("through"))
    tokens = Subquery(covered.values("thread").annotate(size=Sum("tokens")).values("size"))
    return Summary.objects.filter(current=True).annotate(covered_tokens=tokens)


def tokens_in(summary: Summary) -> int:
    return count_tokens(summary.text)


class SummaryList(ReadOnlyList):
    intro = _("A summary is served in place of the earlier part of a long thread.")
    empty_text = _("No thread is long enough to need a summary.")
    list_display = ("gist", "subject", "message_count", "size", "created_at")
    list_filter = ("space__agent",)
    list_select_related = ("space",)
    sortable_by = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Summary]:
        return measured_summaries()

    @display(description=_("summary"))
    def gist(self, summary: Summary) -> str:
        return summary.text or "–"

    @display(description=_("subject"))
    def subject(self, summary: Summary) -> str:
        return summary.space.subject

    @display(description=_("tokens"))
    def size(self, summary: Any) -> str:
        sizes = {"part": tokens_in(summary), "whole": summary.covered_tokens or 0}
        return _("%(part)d tokens stand for %(whole)d") % sizes

"""Every memory of the tenant, and those of one subject."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from foundation.spaces.word_search import containing
from memory_core.memories.models import Memory
from memory_core.memories.reading import having_status, use_of
from memwarden.console.shell.forms import Narrowing
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge, page_of, user_text
from memwarden.console.shell.paging import paged
from memwarden.console.shell.subject_page import SubjectPage


class MemoryList(ReadOnlyList):
    intro = _("What the agents know about their subjects, one statement at a time.")
    empty_text = _("No memories here. They are drawn from what subjects say about themselves.")
    list_display = ("text", "subject", "agent", "kind", "standing", "evidence_count", "said_at")
    list_filter = ("status", "kind", "space__agent", "pinned")
    list_select_related = ("space__agent",)
    search_fields = ("text", "key", "space__subject")
    grows_with_traffic = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Memory]:
        return Memory.objects.order_by(*self.ordering)

    @admin.display(description=_("subject"))
    def subject(self, memory: Memory) -> str:
        return format_html(
            '<a href="{}">{}</a>', page_of(Space, memory.space_id), user_text(memory.space, 40)
        )

    @admin.display(description=_("agent"))
    def agent(self, memory: Memory) -> str:
        return str(memory.space.agent)

    @admin.display(description=_("status"))
    def standing(self, memory: Memory) -> str:
        return badge(memory.standing, memory.status)


class MemoryNarrowing(Narrowing):
    q = forms.CharField(
        label=_("Search"),
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": _("Search"), "data-key": "/"}),
    )
    status = forms.ChoiceField(
        label=_("Status"),
        required=False,
        choices=[("", _("Active and waiting")), *Memory.Status.choices],
    )
    kind = forms.ChoiceField(
        label=_("Kind"), required=False, choices=[("", _("All kinds")), *Memory.Kind.choices]
    )


class SubjectMemories(SubjectPage):
    template_name = "console/memories/of_subject.html"

    def context(self) -> dict[str, Any]:
        narrowing = MemoryNarrowing(self.request.GET)
        words, status, kind = map(narrowing.chosen, ["q", "status", "kind"])
        current = having_status(Memory.Status.ACTIVE) | Q(status=Memory.Status.CANDIDATE)
        memories = Memory.objects.filter(
            having_status(status) if status else current,
            Q(kind=kind) if kind else Q(),
            space=self.space,
        )
        found = containing(memories.order_by("-pinned", "-said_at", "-id"), words.split(), ["text", "key"])
        sheet = paged(self.request, found)
        use = use_of(sheet.rows)
        return {
            "narrowing": narrowing,
            "is_narrowed": bool(words or status or kind),
            "sheet": sheet,
            "rows": [(memory, use[memory.id]) for memory in sheet.rows],
        }

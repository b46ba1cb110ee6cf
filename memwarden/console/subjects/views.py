"""The list of subjects, and a subject's overview, search and export."""

from typing import Any

from django import forms
from django.contrib.admin import display
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import PEOPLE
from foundation.spaces.models import LIBRARY, Space
from foundation.spaces.scope import Subject
from foundation.versions import IS_LIVE
from governance.runs.models import Run
from memory_core.memories.models import Memory
from memory_core.memories.reading import having_status
from memory_core.profiles.models import ProfileVersion
from memory_core.search.finding import load, rank
from memory_core.threads.models import Message, Thread
from memory_core.topics.models import TopicVersion
from memwarden.console.shell.forms import Narrowing
from memwarden.console.shell.items import Item
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge
from memwarden.console.shell.subject_page import SubjectPage
from memwarden.workflows.export import as_download, subject_export
from memwarden.workflows.holdings import spaces_of

FEW = 6


class SubjectList(ReadOnlyList):
    intro = _(
        "Whom the agents remember. Each agent knows a subject by itself, unless its team shares memory."
    )
    empty_text = _("No agent has sent a conversation yet.")
    list_display = ("subject", "kind", "known_by", "last_heard", "created_at")
    list_filter = ("agent",)
    list_select_related = ("agent", "team")
    search_fields = ("subject",)
    buttons = [(_("Erasures"), "admin:workflows_erasure_changelist", PEOPLE)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Space]:
        newest = Message.objects.filter(space=OuterRef("id")).order_by("-seq").values("said_at")[:1]
        return Space.objects.exclude(subject_type=LIBRARY, subject="").annotate(last_heard=Subquery(newest))

    @display(description=_("type"), ordering="subject_type")
    def kind(self, space: Space) -> str:
        return badge(space.subject_type)

    @display(description=_("known by"))
    def known_by(self, space: Space) -> str:
        return str(space.agent or _("Team %s") % space.team)

    @display(description=_("last message"))
    def last_heard(self, space: Any) -> Any:
        return space.last_heard


class Overview(SubjectPage):
    template_name = "console/subjects/overview.html"

    def context(self) -> dict[str, Any]:
        space = self.space
        memories = Memory.objects.filter(having_status(Memory.Status.ACTIVE), space=space)
        others = spaces_of(Subject.of(space)).exclude(id=space.id).select_related("agent", "team")
        return {
            "profiles": ProfileVersion.objects.filter(IS_LIVE, space=space).select_related("head"),
            "topics": TopicVersion.objects.filter(IS_LIVE, space=space)
            .select_related("head")
            .order_by("-seq"),
            "memories": memories.order_by("-pinned", "-seq")[:FEW],
            "threads": Thread.objects.filter(space=space).order_by("-id")[:FEW],
            "runs": Run.objects.filter(space=space).defer("manifest").order_by("-created_at")[:FEW],
            "others": others,
        }


class Question(Narrowing):
    q = forms.CharField(
        label=_("Search"),
        required=False,
        max_length=1000,
        widget=forms.SearchInput({"placeholder": _("Ask as the agent would"), "data-key": "/"}),
    )


class Search(SubjectPage):
    template_name = "console/subjects/search.html"

    def context(self) -> dict[str, Any]:
        question = Question(self.request.GET)
        ranked = rank([self.space], question.chosen("q"), limit=20, explain=True)
        shown = load(ranked)
        items = [
            Item(hit.kind, hit.id, found.text, found.said_at, hit.score, hit.signals)
            for hit in ranked
            if (found := shown.get(hit.id))
        ]
        return {"question": question, "asked": question.chosen("q"), "items": items}


class Export(SubjectPage):
    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return as_download(
            subject_export(self.actor, Subject.of(self.space)), name=f"subject-{self.space.id}"
        )

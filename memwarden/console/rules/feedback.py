from typing import Any
from uuid import UUID

from django.contrib.admin import SimpleListFilter, display
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from governance.feedback.models import Feedback, Verdict
from governance.rules.models import Evidence, readable_rules
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge, user_text
from memwarden.console.shell.pages import Page

FEEDBACK: Any = (_("Feedback"), reverse_lazy("admin:feedback_feedback_changelist"))
_TONES: dict[str, str] = {Verdict.APPROVED: "good", Verdict.EDITED: "warn", Verdict.REJECTED: "bad"}


class RecallFilter(SimpleListFilter):
    title = _("recalled")
    parameter_name = "recalled"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("something", _("Recalled something")), ("nothing", _("Recalled nothing"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Feedback]) -> QuerySet[Feedback]:
        return queryset.filter(had_recall=self.value() == "something") if self.value() else queryset


class FeedbackList(ReadOnlyList):
    intro = _("People's verdicts on what your agents wrote. Their comments and edits become rules.")
    empty_text = _("No feedback yet. An agent reports it with POST /api/v1/feedback.")
    list_display = ("gist", "shown_verdict", "actor", "actor_role", "agent", "scene", "created_at")
    list_filter = ("verdict", "actor_role", "agent", RecallFilter)
    search_fields = ("comment", "draft", "final", "actor")
    ordering = ("-created_at", "-id")
    grows_with_traffic = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Feedback]:
        return Feedback.objects.select_related("agent")

    @display(description=_("comment or draft"))
    def gist(self, feedback: Feedback) -> str:
        return user_text(feedback.comment or feedback.draft or _("(no text)"), 90)

    @display(description=_("verdict"))
    def shown_verdict(self, feedback: Feedback) -> str:
        return badge(feedback.get_verdict_display(), _TONES[feedback.verdict])


class FeedbackPage(Page):
    template_name = "console/rules/feedback.html"
    title = _("Feedback")
    crumbs = [FEEDBACK]

    def load(self, feedback_id: UUID) -> None:
        self.feedback = Feedback.objects.select_related("agent", "space", "run").get(id=feedback_id)

    def context(self) -> dict[str, Any]:
        evidence = Evidence.objects.filter(feedback=self.feedback, rule__in=readable_rules())
        return {
            "feedback": self.feedback,
            "evidence": evidence.select_related("rule__current").order_by("id"),
        }

from typing import Any
from uuid import UUID

from django.contrib.admin import display
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from memory_core.summaries.models import Summary
from memory_core.threads.models import Message, Thread
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.pages import ConsoleView
from memwarden.console.shell.paging import PAGE, paged
from memwarden.console.shell.subject_page import SubjectPage

MESSAGES_A_PAGE = 100


class Threads(SubjectPage):
    template_name = "console/subjects/threads.html"

    def context(self) -> dict[str, Any]:
        last = Message.objects.filter(thread=OuterRef("id")).order_by("-said_at", "-position")[:1]
        threads = Thread.objects.filter(space=self.space).annotate(
            last_text=Subquery(last.values("text")), last_said_at=Subquery(last.values("said_at"))
        )
        return {"sheet": paged(self.request, threads.defer("checkpoint").order_by("-id"))}


class ThreadPage(SubjectPage):
    template_name = "console/subjects/thread.html"

    def load(self, thread_id: UUID) -> None:  # type: ignore[override]
        self.thread = Thread.objects.get(id=thread_id)
        super().load(self.thread.space_id)

    def context(self) -> dict[str, Any]:
        messages = Message.objects.filter(thread=self.thread).order_by("said_at", "position")
        return {
            "thread": self.thread,
            "sheet": paged(self.request, messages, MESSAGES_A_PAGE),
            "summary": Summary.objects.filter(thread=self.thread, current=True).first(),
            "current_tab": reverse("admin:subject_threads", args=[self.space.id]),
        }


class MessageInItsThread(ConsoleView):
    def get(self, request: HttpRequest, message_id: UUID) -> HttpResponseBase:
        message = Message.objects.get(id=message_id)
        earlier = Q(said_at__lt=message.said_at) | Q(said_at=message.said_at, position__lt=message.position)
        page = Message.objects.filter(earlier, thread=message.thread_id).count() // MESSAGES_A_PAGE + 1
        return HttpResponseRedirect(
            reverse("admin:thread", args=[message.thread_id], query={PAGE: page}, fragment=f"m-{message.id}")
        )


class SummaryInItsThread(ConsoleView):
    def get(self, request: HttpRequest, summary_id: UUID) -> HttpResponseBase:
        return HttpResponseRedirect(
            reverse("admin:thread", args=[Summary.objects.get(id=summary_id).thread_id])
        )


class RedactedMessages(ReadOnlyList):
    title = _("Sensitive data")
    intro = _("Messages from which secrets or card numbers were taken out before they were stored.")
    empty_text = _("Nothing has had to be redacted.")
    list_display = ("text", "subject", "taken_out", "said_at")
    list_filter = ("space__agent",)
    list_select_related = ("space",)
    ordering = ("-created_at", "-id")  # The order of the index on redacted messages.
    sortable_by = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Message]:
        return Message.objects.filter(redactions__gt=0)

    @display(description=_("subject"))
    def subject(self, message: Message) -> str:
        return message.space.subject

    @display(description=_("secrets taken out"))
    def taken_out(self, message: Message) -> int:
        return message.redactions

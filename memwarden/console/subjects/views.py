from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import LIBRARY, Space
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.subject_page import SubjectPage


class SubjectList(ReadOnlyList):
    empty_text = _("No agent has sent a conversation yet.")
    list_display = ("subject", "subject_type", "agent", "team", "created_at")
    list_filter = ("agent",)
    list_select_related = ("agent", "team")
    search_fields = ("subject",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Space]:
        return Space.objects.exclude(subject_type=LIBRARY, subject="")


class Overview(SubjectPage):
    template_name = "console/subject_page.html"

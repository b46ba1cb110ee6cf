from django.urls import path
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from memory_core.summaries.models import Summary
from memory_core.threads.models import Message, Thread
from memwarden.console.shell.areas import Area, Group, MenuEntry, SubjectTab
from memwarden.console.subjects import erasures, summaries, threads, views
from memwarden.workflows.models import Erasure

AREA = Area(
    urls=[
        path("subjects/<uuid:space_id>/", views.Overview.as_view(), name="subject"),
        path("subjects/<uuid:space_id>/threads/", threads.Threads.as_view(), name="subject_threads"),
        path("subjects/<uuid:space_id>/search/", views.Search.as_view(), name="subject_search"),
        path("subjects/<uuid:space_id>/export/", views.Export.as_view(), name="export_subject"),
        path("subjects/<uuid:space_id>/erase/", erasures.Erase.as_view(), name="erase_subject"),
        path("threads/<uuid:thread_id>/", threads.ThreadPage.as_view(), name="thread"),
        path("messages/<uuid:message_id>/", threads.MessageInItsThread.as_view(), name="message"),
        path("summaries/<uuid:summary_id>/", threads.SummaryInItsThread.as_view(), name="summary"),
        path("erasures/<uuid:erasure_id>/", erasures.Receipt.as_view(), name="erasure"),
    ],
    menu=[MenuEntry(Group.MEMORY, _("Subjects"), "person_search", "admin:spaces_space_changelist", order=10)],
    lists={
        Space: views.SubjectList,
        Message: threads.RedactedMessages,
        Summary: summaries.SummaryList,
        Erasure: erasures.ErasureList,
    },
    subject_tabs=[
        SubjectTab(_("Overview"), "admin:subject", order=0),
        SubjectTab(_("Threads"), "admin:subject_threads", order=60),
        SubjectTab(_("Search"), "admin:subject_search", order=80),
    ],
    pages={
        Space: "admin:subject",
        Thread: "admin:thread",
        Message: "admin:message",
        Summary: "admin:summary",
        Erasure: "admin:erasure",
    },
)

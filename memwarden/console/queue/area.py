from django.urls import path
from django.utils.translation import gettext_lazy as _

from memwarden.console.queue.views import QueuePage
from memwarden.console.shell.areas import Area, Group, MenuEntry

AREA = Area(
    urls=[path("queue/", QueuePage.as_view(), name="queue")],
    menu=[MenuEntry(Group.TOP, _("Review queue"), "inbox", "admin:queue", order=20)],
)

from django.urls import path
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from memwarden.console.notifications import views
from memwarden.console.shell.areas import Area, Group, MenuEntry

AREA = Area(
    urls=[
        path("notifications/", views.Listeners.as_view(), name="notifications"),
        path("notifications/<uuid:listener_id>/remove/", views.Remove.as_view(), name="remove_listener"),
    ],
    menu=[MenuEntry(Group.SETTINGS, _("Notifications"), "notifications", "admin:notifications", 45, ADMINS)],
)

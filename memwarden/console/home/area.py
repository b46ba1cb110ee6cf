from django.urls import path
from django.utils.translation import gettext_lazy as _

from memwarden.console.home.views import Home, StaleHits
from memwarden.console.shell.areas import Area, Group, MenuEntry

AREA = Area(
    urls=[
        path("", Home.as_view(), name="index"),
        path("stale-hits/", StaleHits.as_view(), name="stale_hits"),
    ],
    menu=[MenuEntry(Group.TOP, _("Home"), "home", "admin:index", order=10)],
)

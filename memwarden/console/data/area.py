from django.urls import path
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from memwarden.console.data import views
from memwarden.console.shell.areas import Area, Group, MenuEntry

AREA = Area(
    urls=[
        path("data/", views.Overview.as_view(), name="data"),
        path("data/export/", views.ExportTenant.as_view(), name="export_tenant"),
        path("data/erase/", views.EraseAll.as_view(), name="erase_tenant"),
        path("data/erase/<uuid:agent_id>/", views.EraseAll.as_view(), name="erase_agent"),
    ],
    menu=[MenuEntry(Group.SETTINGS, _("Export and erase"), "database", "admin:data", order=90, roles=ADMINS)],
)

from django.urls import path
from django.utils.translation import gettext_lazy as _

from memwarden.console.imports import views
from memwarden.console.shell.areas import Area, Group, MenuEntry
from memwarden.workflows.models import Import

AREA = Area(
    urls=[
        path("imports/new/", views.NewImport.as_view(), name="new_import"),
        path("imports/<uuid:import_id>/", views.ImportPage.as_view(), name="import"),
    ],
    menu=[
        MenuEntry(Group.MEMORY, _("Imports"), "upload_file", "admin:workflows_import_changelist", order=80)
    ],
    lists={Import: views.Imports},
    pages={Import: "admin:import"},
)

from django.urls import path
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from memwarden.console.shell.areas import Area, Group, MenuEntry, SubjectTab
from memwarden.console.subjects import views

AREA = Area(
    urls=[path("subjects/<uuid:space_id>/", views.Overview.as_view(), name="subject")],
    menu=[MenuEntry(Group.MEMORY, _("Subjects"), "person_search", "admin:spaces_space_changelist", order=10)],
    lists={Space: views.SubjectList},
    subject_tabs=[SubjectTab(_("Overview"), "admin:subject", order=0)],
    pages={Space: "admin:subject"},
)

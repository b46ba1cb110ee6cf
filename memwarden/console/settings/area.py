from django.urls import path
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import Team
from memwarden.console.settings import teams
from memwarden.console.shell.areas import Area, Group, MenuEntry

AREA = Area(
    urls=[
        path("teams/new/", teams.AddTeam.as_view(), name="add_team"),
        path("teams/<uuid:team_id>/", teams.TeamPage.as_view(), name="team"),
    ],
    menu=[MenuEntry(Group.SETTINGS, _("Teams"), "groups", "admin:tenants_team_changelist")],
    lists={Team: teams.TeamList},
    pages={Team: "admin:team"},
)

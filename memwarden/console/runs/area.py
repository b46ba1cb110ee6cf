from django.urls import path
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import REVIEWERS
from governance.rules.models import RuleVersion
from governance.runs.models import Run
from memwarden.console.runs import comparison, finding, playground, snapshot
from memwarden.console.shell.areas import Area, Group, MenuEntry

AREA = Area(
    urls=[
        path("runs/", finding.RunList.as_view(), name="runs"),
        path("runs/<uuid:run_id>/", snapshot.RunPage.as_view(), name="run"),
        path("runs/<uuid:run_id>/why/", comparison.Comparison.as_view(), name="why"),
        path("runs/<uuid:run_id>/why/<uuid:other_id>/", comparison.Comparison.as_view(), name="why"),
        path("rules/versions/<uuid:version_id>/", snapshot.RuleOfVersion.as_view(), name="served_rule"),
        path("playground/", playground.Playground.as_view(), name="playground"),
    ],
    menu=[
        MenuEntry(Group.ACTIVITY, _("Runs"), "play_circle", "admin:runs", order=10),
        MenuEntry(Group.ACTIVITY, _("Playground"), "science", "admin:playground", order=15, roles=REVIEWERS),
    ],
    pages={Run: "admin:run", RuleVersion: "admin:served_rule"},
)

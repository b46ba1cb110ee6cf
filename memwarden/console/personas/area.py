from functools import partial

from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from governance.authored.models import Authored
from governance.drift.models import Alert
from governance.personas.models import Persona, PersonaVersion
from governance.policies.models import Policy, PolicyVersion
from governance.rollouts.models import Rollout
from memwarden.console.personas import alerts, heads, versions
from memwarden.console.shell.areas import Area, Group, MenuEntry, Queue


def _urls(folder: str, model: type[Authored]) -> list[URLPattern]:
    pages = [
        ("", heads.HeadList, "_list"),
        ("<uuid:row_id>/", heads.HeadPage, ""),
        ("<uuid:row_id>/edit/", heads.EditPage, "_edit"),
        ("<uuid:row_id>/import/", heads.ImportPage, "_import"),
        ("versions/<uuid:version_id>/", versions.VersionPage, "_version"),
        ("versions/<uuid:version_id>/download/", versions.Download, "_download"),
    ]
    return [
        path(f"{folder}/{route}", view.as_view(model=model), name=model.kind + name)
        for route, view, name in pages
    ]


AREA = Area(
    urls=[
        *_urls("personas", Persona),
        *_urls("policies", Policy),
        path("alerts/<uuid:alert_id>/", alerts.AlertPage.as_view(), name="alert"),
        path("alerts/<uuid:alert_id>/close/", alerts.CloseAlert.as_view(), name="close_alert"),
        path("rollouts/<uuid:rollout_id>/", alerts.RolloutPage.as_view(), name="rollout"),
    ],
    menu=[
        MenuEntry(Group.BEHAVIOUR, _("Personas"), "face", "admin:persona_list", order=55),
        MenuEntry(Group.BEHAVIOUR, _("Policies"), "policy", "admin:policy_list", order=56),
        MenuEntry(Group.ACTIVITY, _("Alerts"), "notifications", "admin:drift_alert_changelist", order=55),
    ],
    lists={Alert: alerts.AlertList},
    queues=[
        Queue("personas", _("Persona"), partial(versions.waiting, Persona), versions.describe),
        Queue("policies", _("Policy"), partial(versions.waiting, Policy), versions.describe),
    ],
    pages={
        Persona: "admin:persona",
        PersonaVersion: "admin:persona_version",
        Policy: "admin:policy",
        PolicyVersion: "admin:policy_version",
        Alert: "admin:alert",
        Rollout: "admin:rollout",
    },
)

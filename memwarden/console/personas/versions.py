"""One version of a persona or a policy: what it changes, the decision on it, and its rollout."""

from typing import Any, Literal
from uuid import UUID

from django.db.models import QuerySet, Value
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from foundation.errors import Invalid
from governance.authored import files, lifecycle
from governance.authored.evaluation import evaluate
from governance.authored.models import Authored
from governance.authored.standing import Standing, standing_of, waiting_drafts
from governance.reviews.decisions import bar_to_approval, reviews_of
from governance.rollouts.models import Rollout
from memwarden.console.personas.alerts import outputs_of
from memwarden.console.personas.forms import DecisionForm, labels_of
from memwarden.console.personas.heads import VERSIONS, crumbs_to, name_of, set_by_team, standing_badge, url_of
from memwarden.console.shell.areas import Waiting
from memwarden.console.shell.pages import ConsoleView, FormPage
from memwarden.console.shell.queue import lined_up, next_in_queue

EXAMPLES_SHOWN = 5
VERSIONS_OFFERED = 50


def waiting(model: type[Authored]) -> QuerySet[Any]:
    return lined_up(waiting_drafts(VERSIONS[model]), agent="head__agent", risk=Value(model.risk.value))


def describe(version: Any) -> Waiting:
    """No token: a change to who an agent is, or to what it may do, is never decided in bulk."""
    title = _("%(name)s, version %(number)d") % {"name": name_of(version.head), "number": version.number}
    return Waiting(title, version.note)


class OfVersion(ConsoleView):
    model: Any = None  # Persona or Policy; each route names its own.

    def load(self, version_id: UUID) -> None:
        self.version = VERSIONS[self.model].objects.select_related("head").get(id=version_id)
        self.head = self.version.head


class Download(OfVersion):
    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        form: Literal["json", "yaml"] = "json" if request.GET.get("format") == "json" else "yaml"
        return HttpResponse(
            files.write(self.version.parsed, form),
            content_type=f"application/{form}; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, self.version.file_name(form))},
        )


class VersionPage(OfVersion, FormPage):
    template_name = "console/personas/version.html"
    form_class = DecisionForm

    def load(self, version_id: UUID) -> None:
        super().load(version_id)
        self.crumbs = crumbs_to(self.head)
        self.rollout = Rollout.objects.filter(target_id=self.head.id, version_id=version_id).first()

    def form_arguments(self) -> dict[str, Any]:
        rollout = self.rollout
        initial = {"percent": rollout.percent, "agents": rollout.agent_ids} if rollout else {"percent": 100}
        return {"initial": initial, "agents": self.head.agents().order_by("slug")}

    def context(self) -> dict[str, Any]:
        version, head, standing = self.version, self.head, standing_of(self.version)
        older = self._compared_with()
        is_pending = standing.is_current and standing != Standing.LIVE
        evaluation = evaluate(version) if is_pending else None
        others = head.versions.exclude(id=version.id).order_by("-number")
        return {
            "title": _("%(name)s, version %(number)d") % {"name": name_of(head), "number": version.number},
            "version": version,
            "standing": standing,
            "standing_badge": standing_badge(standing),
            "older": older,
            "newer": others.filter(number__gt=version.number).first,
            "numbers": others.values_list("number", flat=True)[:VERSIONS_OFFERED],
            "changes": version.changes_since(older),
            "labels": labels_of(head.schema),
            "set_by_team": set_by_team(head, version.parsed),
            "evaluation": evaluation,
            "examples": evaluation and outputs_of(evaluation.newly_flagged[:EXAMPLES_SHOWN]),
            "rollout": self.rollout,
            "on_trial": Rollout.objects.filter(
                target_id=head.id, ended_at=None, percent__range=(1, 99)
            ).exists(),
            "reviews": reviews_of(head).filter(version_id=version.id),
            "may_decide": is_pending and self.actor.role in lifecycle.deciders(head),
            "bar": bar_to_approval(self.actor, author_id=version.author_id, risk=head.risk),
            "edit_url": f"{url_of(head, '_edit')}?from={version.number}",
            "download": f"admin:{head.kind}_download",
        }

    def _compared_with(self) -> Any:
        """The version asked for, or else the live one, or else the one that this replaced."""
        head, asked = self.head, self.request.GET.get("against", "")[:9]
        if asked.isdecimal():
            return head.version(int(asked))
        if head.live != self.version.number:
            return head.live_version()
        if self.rollout:
            return head.versions.filter(id=self.rollout.baseline_id).first()
        return head.versions.filter(number=self.version.number - 1).first()

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        step, here = (self.actor, self.head, self.version.number), self.request.path
        exposure = {"percent": data["percent"], "agents": list(data.get("agents", ()))}
        if self.pressed in ("approve", "roll_out") and data["percent"] is None:
            raise Invalid(_("Give a percentage from 0 to 100."), field="percent")
        match self.pressed:
            case "look":
                return self.render()
            case "approve":
                lifecycle.approve(*step, reason=data["reason"], **exposure)
                return self.done(_("%s: approved.") % name_of(self.head), next_in_queue(self.request))
            case "reject":
                lifecycle.reject(*step, reason=data["reason"])
                return self.done(_("%s: rejected.") % name_of(self.head), next_in_queue(self.request))
            case "roll_out":
                lifecycle.roll_out(*step, **exposure)
                return self.done(_("The rollout is changed."), here)
            case "withdraw":
                lifecycle.withdraw(*step, reason=data["reason"])
                return self.done(_("Withdrawn. Everyone is served the live version."), here)
            case "roll_back":
                lifecycle.roll_back(*step)
                return self.done(_("Rolled back. It is live now."), url_of(self.head))
        raise Invalid(_("Choose what to do."))

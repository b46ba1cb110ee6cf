"""A subject's profile and a team's doctrine: versions, comparison, rollback, review and download."""

from typing import Any
from uuid import UUID

from django import forms
from django.db.models import F, QuerySet, Value
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import Actor
from foundation.spaces.scope import Scope, Subject
from governance.reviews.decisions import LONGEST_REASON, reviews_of
from memory_core.profiles.decisions import review_doctrine, roll_back_profile, waiting_doctrines
from memory_core.profiles.finding import portrait_of, waiting_for
from memory_core.profiles.models import Profile, ProfileVersion
from memwarden.console.prompts.comparing import MOST_VERSIONS_LISTED, comparison
from memwarden.console.prompts.topics import crumbs_to
from memwarden.console.shell.areas import Waiting
from memwarden.console.shell.forms import Form
from memwarden.console.shell.pages import ConsoleView, FormPage
from memwarden.console.shell.queue import lined_up, next_in_queue
from memwarden.console.shell.subject_page import SubjectPage
from prompts_registry.outdated import is_outdated


class ProfileTab(SubjectPage):
    template_name = "console/prompts/profile.html"

    def context(self) -> dict[str, Any]:
        if self.space.agent:
            scope = Scope(self.space.agent, Subject.of(self.space))
            profiles, absent = list(filter(None, [portrait_of(scope)])), waiting_for(scope)
        else:
            profiles, absent = list(Profile.objects.filter(space=self.space)), ""
        return {"profiles": [_shown(profile) for profile in profiles], "absent": absent}


def _shown(profile: Profile) -> dict[str, Any]:
    live = profile.version(profile.live) if profile.live else None
    return {
        "profile": profile,
        "live": live,
        "is_outdated": live and is_outdated(live.generation),
        "versions": profile.versions.select_related("author").order_by("-number")[:MOST_VERSIONS_LISTED],
    }


class ProfileHome(ConsoleView):
    def load(self, profile_id: UUID) -> None:
        self.profile = Profile.objects.get(id=profile_id)

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return HttpResponseRedirect(reverse("admin:subject_profile", args=[self.profile.space_id]))


class DecisionForm(Form):
    version = forms.IntegerField(widget=forms.HiddenInput)
    reason = forms.CharField(
        label=_("Reason"),
        required=False,
        max_length=LONGEST_REASON,
        widget=forms.Textarea,
        help_text=_("Needed for a rejection."),
    )


class VersionPage(FormPage):
    template_name = "console/prompts/profile_version.html"
    form_class = DecisionForm

    def load(self, version_id: UUID) -> None:
        self.version = ProfileVersion.objects.select_related("head", "space", "generation").get(id=version_id)
        self.profile = self.version.head
        self.title = _("%(name)s, version %(number)d") % {"name": self.profile, "number": self.version.number}
        self.crumbs = crumbs_to(self.version.space, "admin:subject_profile")

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": {"version": self.profile.latest}}

    def context(self) -> dict[str, Any]:
        is_waiting = self.version.status == ProfileVersion.Status.WAITING
        return comparison(self.request, self.version, default=self.profile.live if is_waiting else None) | {
            "is_outdated": is_outdated(self.version.generation),
            "newer": self.profile.versions.filter(number__gt=self.version.number).order_by("-number").first,
            "reviews": reviews_of(self.profile).filter(version_id=self.version.id),
        }

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        number = self.version.number
        if self.pressed == "look":
            return self.render()
        if self.pressed not in ("approve", "reject"):
            roll_back_profile(self.actor, self.profile, version=data["version"], to=number)
            notice = _("That text is back, as version %(number)d.") % {"number": self.profile.latest}
            return self.done(notice, self.crumbs[1][1])
        approve = self.pressed == "approve"
        review_doctrine(self.actor, self.profile, version=number, approve=approve, reason=data["reason"])
        notice = str(_("The doctrine is live.") if approve else _("The doctrine is rejected."))
        return self.done(notice, next_in_queue(self.request))


class Download(ConsoleView):
    def load(self, version_id: UUID) -> None:
        self.version = ProfileVersion.objects.exclude(text="").get(id=version_id)

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        name = f"{'doctrine' if self.version.head.is_doctrine else 'profile'}-v{self.version.number}.md"
        return HttpResponse(
            self.version.text + "\n",
            content_type="text/markdown; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )


def waiting() -> QuerySet[ProfileVersion]:
    drafts = ProfileVersion.objects.filter(head__in=waiting_doctrines(), number=F("head__basis"))
    return lined_up(drafts.select_related("space__team"), agent="space__agent", risk=Value("medium"))


def describe(version: ProfileVersion) -> Waiting:
    return Waiting(
        _("Operating doctrine of team %(team)s") % {"team": version.space.team},
        _("Once approved, it is served in every conversation of the team's agents in code mode."),
        str(version.id),
    )


def decide(actor: Actor, token: str, approve: bool, reason: str) -> None:
    version = ProfileVersion.objects.select_related("head").get(id=token)
    review_doctrine(actor, version.head, version=version.number, approve=approve, reason=reason)

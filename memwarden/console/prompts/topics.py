from typing import Any
from uuid import UUID

from django.http import HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import REVIEWERS
from foundation.spaces.models import Space
from memory_core.profiles.material import live_topics_of
from memory_core.profiles.models import Profile
from memory_core.profiles.sources import source_spaces
from memory_core.topics.material import live_topics, memories_behind
from memory_core.topics.models import TopicVersion
from memwarden.console.prompts.comparing import comparison
from memwarden.console.shell.pages import Action, Crumb, Page
from memwarden.console.shell.subject_page import SubjectPage
from memwarden.workflows.rebuilding import consolidate
from prompts_registry.outdated import is_outdated


def crumbs_to(space: Space, tab: str) -> list[Crumb]:
    return [
        (_("Subjects"), reverse("admin:spaces_space_changelist")),
        (space.subject, reverse(tab, args=[space.id])),
    ]


class TopicsTab(SubjectPage):
    template_name = "console/prompts/topics.html"

    def context(self) -> dict[str, Any]:
        shared = Profile.objects.filter(
            space=self.space, space__agent=None, kind=Profile.Kind.PORTRAIT
        ).first()
        topics = live_topics_of(source_spaces(shared)) if shared else live_topics(self.space)
        return {"topics": topics}


class TopicPage(Page):
    template_name = "console/prompts/topic.html"

    def load(self, version_id: UUID) -> None:
        self.version = TopicVersion.objects.select_related("head", "space", "generation").get(id=version_id)
        self.title = self.version.title or _("Topic")
        self.crumbs = crumbs_to(self.version.space, "admin:subject_topics")

    def context(self) -> dict[str, Any]:
        version = self.version
        return comparison(self.request, version) | {
            "is_live": version.head.live == version.number,
            "is_outdated": is_outdated(version.generation),
            "memories": memories_behind([version])[version.id],
        }


class Consolidate(Action):
    roles = REVIEWERS

    def load(self, space_id: UUID) -> None:
        self.space = Space.objects.exclude(agent=None).exclude(subject="").get(id=space_id)

    def perform(self) -> HttpResponseBase:
        consolidate(self.actor, self.space, rebuild="rebuild" in self.request.POST)
        return self.done(_("Memories, topics and the profile are being brought up to date."))

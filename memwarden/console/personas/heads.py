"""The list of personas or policies, and the pages of one: its versions, its form and its import."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.access.actors import ADMINS
from foundation.audit.caching import configuration_as_of_now
from foundation.errors import Conflict, Refusal
from foundation.tenants.models import Team
from foundation.text.tokens import count_tokens
from foundation.versions import IS_LIVE, differences
from governance.authored import files, lifecycle
from governance.authored.models import Authored
from governance.authored.standing import Standing, standing_of, standings, waiting_drafts
from governance.personas.models import Persona, PersonaVersion
from governance.policies.floor import STRICTER
from governance.policies.models import Policy, PolicyVersion
from governance.policies.serving import policy_in_force
from governance.rollouts.models import Rollout
from memwarden.console.personas.forms import DocumentForm, ImportForm, labels_of, parts_of
from memwarden.console.shell.markup import badge, page_of
from memwarden.console.shell.pages import Crumb, FormPage, Page
from memwarden.console.shell.paging import paged

VERSIONS: dict[type[Authored], Any] = {Persona: PersonaVersion, Policy: PolicyVersion}
TITLES = {"persona": gettext_lazy("Personas"), "policy": gettext_lazy("Policies")}
TONES = {Standing.SPLIT: "info"}


def standing_badge(standing: Standing) -> str:
    return badge(standing.label, TONES.get(standing, standing.value))


def name_of(head: Authored) -> str:
    if isinstance(head.owner, Team):
        return _("Policy of team %s") % head
    return (_("Persona of %s") if isinstance(head, Persona) else _("Policy of %s")) % head


def url_of(head: Authored, page: str = "") -> str:
    return reverse(f"admin:{head.kind}{page}", args=[head.owner.id])


def crumbs_to(head: Authored) -> list[Crumb]:
    return [(TITLES[head.kind], reverse(f"admin:{head.kind}_list")), (str(head), url_of(head))]


def set_by_team(head: Authored, document: Any) -> dict[str, tuple[Any, Any]]:
    """The agent's own value and the one in force, wherever the team's policy makes them differ."""
    return differences(document.model_dump(mode="json"), head.in_force(document).model_dump(mode="json"))


def _served_text(head: Authored, live: Any) -> str:
    is_on_a_floor = isinstance(head, Policy) and head.agent
    return policy_in_force(head.agent).text if is_on_a_floor else str(live.parsed.render())


class HeadList(Page):
    template_name = "console/personas/list.html"
    model: Any = None  # Persona or Policy; each route names its own.

    @configuration_as_of_now()
    def context(self) -> dict[str, Any]:
        model, versions = self.model, VERSIONS[self.model]
        heads = list(model.objects.exclude(agent=None).select_related("agent__team").order_by("agent__slug"))
        if model is Policy:
            floors = {
                floor.team_id: floor for floor in Policy.objects.filter(agent=None).select_related("team")
            }
            heads = [
                floors.get(team.id) or Policy(team=team) for team in Team.objects.order_by("slug")
            ] + heads
        live = {
            version.head_id: version for version in versions.objects.filter(IS_LIVE).select_related("head")
        }
        pending = defaultdict(list)
        for version in waiting_drafts(versions):
            pending[version.head_id].append((version.id, standing_badge(Standing.DRAFT)))
        for rollout in Rollout.objects.filter(ended_at=None, target_kind=model._meta.label_lower):
            if rollout.percent < 100 or rollout.agent_ids:
                standing = Standing.SPLIT if rollout.percent else Standing.SHADOW
                pending[rollout.target_id].append((rollout.version_id, standing_badge(standing)))
        return {
            "title": TITLES[model.kind],
            "kind": model.kind,
            "rows": [
                {
                    "head": head,
                    "url": url_of(head),
                    "live": live.get(head.id),
                    "text": head.id in live and _served_text(head, live[head.id]),
                    "pending": [(page_of(versions, row_id), mark) for row_id, mark in pending[head.id]],
                }
                for head in heads
            ],
        }


class OfHead(Page):
    model: Any = None  # Persona or Policy; each route names its own.

    def load(self, row_id: UUID) -> None:
        """The id is the persona's or policy's own, or that of its agent or team."""
        named = Q(id=row_id) | Q(agent=row_id) | (Q(team=row_id) if self.model is Policy else Q())
        found = self.model.objects.filter(named)
        is_new_floor = self.model is Policy and not found
        self.head: Authored = Policy(team=Team.objects.get(id=row_id)) if is_new_floor else found.get()
        self.crumbs = crumbs_to(self.head)


class HeadPage(OfHead):
    template_name = "console/personas/head.html"

    def context(self) -> dict[str, Any]:
        head, live = self.head, self.head.live_version()
        self.crumbs = self.crumbs[:1]
        sheet = paged(self.request, head.versions.select_related("author").order_by("-number"), 20)
        return {
            "title": name_of(head),
            "head": head,
            "live": live,
            "tokens": live and count_tokens(live.text),
            "parts": live and self._settings(live.parsed),
            "sheet": sheet,
            "versions": list(zip(sheet.rows, map(standing_badge, standings(head, sheet.rows)), strict=True)),
            "edit_url": url_of(head, "_edit"),
            "import_url": url_of(head, "_import"),
        }

    def _settings(self, document: Any) -> list[tuple[str, list[tuple[str, str, bool]]]]:
        content, held = self.head.in_force(document).model_dump(mode="json"), set_by_team(self.head, document)
        parts = [
            (
                part.title,
                [(each.label, each.words_in(content), each.path in held) for each in part.settings],
            )
            for part in parts_of(self.head.schema)
        ]
        return [(title, filled) for title, rows in parts if (filled := [row for row in rows if row[1]])]


class Drafting(OfHead, FormPage):
    roles = writers = ADMINS
    submit_label = gettext_lazy("Save as a draft")

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": {"version": self.head.latest}}

    def save(self, document: Any, data: dict[str, Any]) -> HttpResponseBase:
        version = lifecycle.draft(self.actor, self.head, document, seen=data["version"], note=data["note"])
        return self.done(
            _("The draft is saved. Nobody is served it yet."), page_of(type(version), version.id)
        )

    def refused(self, refusal: Refusal) -> HttpResponseBase:
        if isinstance(refusal, Conflict) and refusal.field == "version":
            self.load(**self.kwargs)
            self.form.data = self.request.POST.dict() | {"version": self.head.latest}
            refusal = Conflict(
                _("Someone saved version %d meanwhile. Look at it first: saving again will replace it.")
                % self.head.latest
            )
        return super().refused(refusal)


class ImportPage(Drafting):
    title = gettext_lazy("Import")
    form_class = ImportForm

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        return self.save(files.read(data["file"].read(files.LARGEST_FILE + 1)), data)


class EditPage(Drafting):
    template_name = "console/personas/edit.html"
    form_class = DocumentForm

    def form_arguments(self) -> dict[str, Any]:
        """Starts from the version asked for, or else the draft in hand, or else what is live."""
        head, asked = self.head, self.request.GET.get("from", "")[:9]
        start = head.version(int(asked)) if asked.isdecimal() else None
        if not start and head.latest:
            latest = head.version(head.latest)
            start = latest if standing_of(latest).is_current else head.live_version()
        self.shown = start.parsed if start else head.schema()
        return super().form_arguments() | {"start": self.shown}

    def context(self) -> dict[str, Any]:
        text = self.head.in_force(self.shown).render()
        return {
            "title": _("Edit"),
            "text": text,
            "tokens": count_tokens(text),
            "set_by_team": set_by_team(self.head, self.shown),
            "labels": labels_of(self.head.schema),
            "floors": STRICTER if isinstance(self.head.owner, Team) else (),
        }

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        self.shown = data["document"]
        return self.render() if self.pressed == "preview" else self.save(self.shown, data)

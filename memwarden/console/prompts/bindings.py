"""Where prompts apply: the matrix, the reason for each cell, binding, and rebuilding what is outdated."""

from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Count
from django.http import HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from foundation.audit.caching import configuration_as_of_now
from foundation.tenants.models import Agent, Team
from memwarden.console.prompts.editor import PROMPTS
from memwarden.console.shell.forms import Form
from memwarden.console.shell.pages import Action, FormPage, Page
from memwarden.workflows.rebuilding import LAYERS, outdated, rebuild_outdated, recent_rebuilds
from prompts_registry.endpoint import model_is_set
from prompts_registry.models import Binding, Prompt, Source
from prompts_registry.outdated import has_outdated
from prompts_registry.prompts import bind, unbind
from prompts_registry.resolver import precedence, resolve
from prompts_registry.stages import all_stages, stage_named


class InForce(Page):
    template_name = "console/prompts/in_force.html"
    title = _("Prompts")

    def context(self) -> dict[str, Any]:
        stages, agents = all_stages(), Agent.objects.select_related("team").order_by("team__slug", "slug")
        labels = {stage.name: stage.label for stage in stages}
        prompts = Prompt.objects.annotate(bound=Count("bindings")).order_by("-archived_at", "stage", "name")
        with configuration_as_of_now():
            return {
                "stages": stages,
                "matrix": [(agent, [(stage, resolve(stage, agent)) for stage in stages]) for agent in agents],
                "prompts": [(prompt, labels[prompt.stage]) for prompt in prompts],
                "outdated": [labels[name] for name in LAYERS if has_outdated(stage_named(name))],
                "model_is_set": model_is_set(),
            }


class Why(Page):
    """For each stage, the four levels in order of precedence, and what is bound at each."""

    template_name = "console/prompts/why.html"
    crumbs = [PROMPTS]

    def load(self, agent_id: UUID) -> None:
        self.agent = Agent.objects.select_related("team").get(id=agent_id)
        self.title = _("Prompts in force for %(agent)s") % {"agent": self.agent}

    def context(self) -> dict[str, Any]:
        levels = {
            Source.AGENT: _("Agent %(agent)s") % {"agent": self.agent},
            Source.TEAM: _("Team %(team)s") % {"team": self.agent.team},
            Source.INSTANCE: Source.INSTANCE.label,
            Source.BUILTIN: Source.BUILTIN.label,
        }
        stages = []
        with configuration_as_of_now():
            for stage in all_stages():
                applying = precedence(stage, self.agent)
                by_level = {found.source: found for found in applying}
                stages.append(
                    (stage, applying[0], [(name, by_level.get(level)) for level, name in levels.items()])
                )
        return {"agent": self.agent, "stages": stages}


class BindForm(Form):
    target = forms.ChoiceField(
        label=_("Apply it to"),
        help_text=_("An agent's binding comes before its team's, and a team's before the instance's."),
    )
    version = forms.TypedChoiceField(label=_("Version"), coerce=int, empty_value=None, required=False)

    def __init__(self, *args: Any, prompt: Prompt, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        teams = {f"team:{team.slug}": team for team in Team.objects.order_by("slug")}
        agents = {f"agent:{agent.slug}": agent for agent in Agent.objects.order_by("slug")}
        self.targets: dict[str, Agent | Team | None] = {"instance": None, **teams, **agents}
        fields: Any = self.fields
        fields["target"].choices = [
            ("instance", _("The whole instance")),
            (_("A team"), list(teams.items())),
            (_("An agent"), list(agents.items())),
        ]
        pins = [(n, _("Pin version %(number)d") % {"number": n}) for n in range(prompt.latest, 0, -1)]
        fields["version"].choices = [("", _("Follow the latest")), *pins]


class Bind(FormPage):
    roles = writers = ADMINS
    title = submit_label = _("Bind")
    intro = _("It replaces whatever is bound there for this stage, from the next generation on.")
    form_class = BindForm
    form: BindForm

    def load(self, prompt_id: UUID) -> None:
        self.prompt = Prompt.objects.get(id=prompt_id)
        self.crumbs = [PROMPTS, (self.prompt.name, reverse("admin:prompt", args=[prompt_id]))]

    def form_arguments(self) -> dict[str, Any]:
        return {"prompt": self.prompt}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        bind(self.actor, self.prompt, self.form.targets[data["target"]], pinned=data["version"])
        return self.done(_("The prompt is bound."), self.crumbs[1][1])


class Unbind(Action):
    roles = ADMINS

    def load(self, binding_id: UUID) -> None:
        self.binding = Binding.objects.get(id=binding_id)

    def perform(self) -> HttpResponseBase:
        unbind(self.actor, self.binding)
        return self.done(_("The binding is removed. The next level applies."))


class Rebuilds(Page):
    """On a page of its own, since it counts everything that a rebuild would read."""

    template_name = "console/prompts/rebuilds.html"
    title = _("Rebuilds")
    crumbs = [PROMPTS]

    def context(self) -> dict[str, Any]:
        with configuration_as_of_now():
            sizes = [outdated(name) for name in LAYERS if has_outdated(stage_named(name))]
        return {
            "outdated": [(stage_named(size.stage).label, size) for size in sizes],
            "rebuilds": [(stage_named(progress.stage).label, progress) for progress in recent_rebuilds()],
        }


class Rebuild(Action):
    roles = ADMINS

    def perform(self) -> HttpResponseBase:
        rebuild_outdated(self.actor, stage_named(self.request.POST.get("stage", "")).name)
        return self.done(_("The rebuild has started."), reverse("admin:rebuilds"))

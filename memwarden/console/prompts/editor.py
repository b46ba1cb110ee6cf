"""Writing a prompt, trying it, and going back to an earlier version."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from foundation.errors import Invalid
from foundation.spaces.models import Space
from foundation.tenants.models import Agent
from memwarden.console.prompts.comparing import MOST_VERSIONS_LISTED, comparison
from memwarden.console.shell.forms import Form
from memwarden.console.shell.markup import page_of
from memwarden.console.shell.pages import Action, FormPage
from memwarden.workflows.rebuilding import LAYERS
from prompts_registry import prompts
from prompts_registry.endpoint import model_is_set
from prompts_registry.generation import can_run
from prompts_registry.models import LONGEST_PROMPT, Prompt
from prompts_registry.outdated import has_outdated
from prompts_registry.resolver import resolve
from prompts_registry.stages import Stage, all_stages, stage_named
from prompts_registry.steering import subjects
from prompts_registry.trials import try_draft

PROMPTS: Any = (_("Prompts"), reverse_lazy("admin:prompts_in_force"))
_MOST_SUGGESTIONS = 100


class PromptForm(Form):
    name = forms.CharField(label=_("Name"), max_length=100, required=False)
    text = forms.CharField(
        label=_("Focus"),
        strip=False,
        widget=forms.Textarea({"rows": 12, "maxlength": LONGEST_PROMPT}),
        help_text=_("What the stage should attend to. It cannot change the protocol."),
    )
    version = forms.IntegerField(widget=forms.HiddenInput, required=False)
    agent = forms.ModelChoiceField(
        Agent.objects.order_by("slug"),
        label=_("Agent"),
        to_field_name="slug",
        required=False,
        empty_label=None,
    )
    subject = forms.CharField(
        label=_("Subject"), max_length=256, required=False, widget=forms.TextInput({"list": "subjects"})
    )


class Editor(FormPage):
    template_name = "console/prompts/editor.html"
    form_class = PromptForm
    crumbs = [PROMPTS]
    stage: Stage[Any, Any]

    def context(self) -> dict[str, Any]:
        newest = _subject_spaces().order_by("-id").values_list("subject", flat=True)[:_MOST_SUGGESTIONS]
        return {
            "stage": self.stage,
            "can_run": can_run(self.stage),
            "has_sample": self.stage.sample is not None,
            "model_is_set": model_is_set(),
            "suggestions": sorted(set(newest)),
        }

    def initial_trial(self) -> dict[str, Any]:
        first = _subject_spaces().filter(subject_type="user").select_related("agent").order_by("id").first()
        return {"agent": first.agent, "subject": first.subject} if first else {}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        if self.pressed != "try":
            return self.save(data)
        space = _subject_spaces().filter(agent=data["agent"], subject=data["subject"]).order_by("id").first()
        if not space:
            raise Invalid(str(_("This agent knows no such subject.")), field="subject")
        trial = try_draft(self.actor, stage=self.stage.name, text=data["text"], space=space)
        wanted, unwanted = subjects(data["text"])
        return self.render(trial=trial, wanted=wanted, unwanted=unwanted)

    def save(self, data: dict[str, Any]) -> HttpResponseBase:
        raise NotImplementedError


def _subject_spaces() -> Any:
    return Space.objects.filter(agent__isnull=False).exclude(subject="")


class NewPrompt(Editor):
    roles = ADMINS
    title = _("New prompt")

    def load(self) -> None:
        self.stage = stage_named(self.request.GET.get("stage", "l3"))

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": self.initial_trial()}

    def context(self) -> dict[str, Any]:
        links = {
            stage.name: (stage.label, f"{self.request.path}?stage={stage.name}") for stage in all_stages()
        }
        return super().context() | {"stage_tabs": links.values(), "stage_tab": links[self.stage.name][1]}

    def save(self, data: dict[str, Any]) -> HttpResponseBase:
        prompt = prompts.create_prompt(
            self.actor, name=data["name"], stage=self.stage.name, text=data["text"]
        )
        return self.done(_("The prompt is saved. Bind it to put it in force."), page_of(Prompt, prompt.id))


class EditPrompt(Editor):
    def load(self, prompt_id: UUID) -> None:
        self.prompt = Prompt.objects.get(id=prompt_id)
        self.stage, self.title = stage_named(self.prompt.stage), self.prompt.name
        self.text = self.prompt.version(self.prompt.latest).text

    def form_arguments(self) -> dict[str, Any]:
        saved = {"name": self.prompt.name, "text": self.text, "version": self.prompt.latest}
        is_fixed = self.actor.role not in ADMINS
        return {"initial": saved | self.initial_trial(), "fixed": ["name", "text"] if is_fixed else []}

    def context(self) -> dict[str, Any]:
        in_force = [(agent, resolve(self.stage, agent)) for agent in Agent.objects.order_by("slug")]
        versions = self.prompt.versions.select_related("author").order_by("-number")
        return super().context() | {
            "prompt": self.prompt,
            "saved_text": self.text,
            "affected": [(agent, found) for agent, found in in_force if found.prompt == self.prompt],
            "bindings": self.prompt.bindings.select_related("agent", "team").order_by("level", "id"),
            "versions": versions[:MOST_VERSIONS_LISTED],
            "is_outdated": self.stage.name in LAYERS and has_outdated(self.stage),
        }

    def refused(self, refusal: Any) -> HttpResponseBase:
        """Someone who has been shown the newer text may save over it."""
        if refusal.field == "version":
            self.form.data = self.request.POST.copy()
            self.form.data["version"] = str(self.prompt.latest)
        return super().refused(refusal)

    def save(self, data: dict[str, Any]) -> HttpResponseBase:
        seen = data["version"] or 0
        prompts.edit_prompt(self.actor, self.prompt, version=seen, text=data["text"], name=data["name"])
        notice = _("The prompt is saved, at version %(number)d.") % {"number": self.prompt.latest}
        return self.done(notice, self.request.path)


class RollbackForm(Form):
    version = forms.IntegerField(widget=forms.HiddenInput)


class PromptVersionPage(FormPage):
    template_name = "console/prompts/prompt_version.html"
    form_class = RollbackForm

    def load(self, prompt_id: UUID, number: int) -> None:
        self.prompt = Prompt.objects.get(id=prompt_id)
        self.version = self.prompt.version(number)
        self.title = _("Version %(number)d") % {"number": number}
        self.crumbs = [PROMPTS, (self.prompt.name, reverse("admin:prompt", args=[prompt_id]))]

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": {"version": self.prompt.latest}}

    def context(self) -> dict[str, Any]:
        return {"prompt": self.prompt} | comparison(self.request, self.version)

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        prompts.roll_back_prompt(self.actor, self.prompt, version=data["version"], to=self.version.number)
        notice = _("That text is back, as version %(number)d.") % {"number": self.prompt.latest}
        return self.done(notice, self.crumbs[1][1])


class Archive(Action):
    roles = ADMINS

    def load(self, prompt_id: UUID) -> None:
        self.prompt = Prompt.objects.get(id=prompt_id)

    def perform(self) -> HttpResponseBase:
        prompts.archive_prompt(self.actor, self.prompt)
        return self.done(_("The prompt is archived. Wherever it was bound, the next level applies."))


class Restore(Archive):
    def perform(self) -> HttpResponseBase:
        prompts.restore_prompt(self.actor, self.prompt)
        return self.done(_("The prompt is restored."))

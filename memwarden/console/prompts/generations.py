from typing import Any
from uuid import UUID

from django.contrib.admin import SimpleListFilter, display
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.feedback.models import Feedback
from governance.personas.models import PersonaVersion
from governance.rules.models import RuleVersion
from memwarden.console.prompts.lineage import KIND_LABELS, address_of
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge, page_of
from memwarden.console.shell.pages import Page
from memwarden.workflows.provenance import load
from prompts_registry.chatting import PLAYGROUND
from prompts_registry.models import BUILTIN_ENGINE, Generation
from prompts_registry.outdated import is_outdated
from prompts_registry.refs import Ref
from prompts_registry.stages import all_stages

_MOST_REFS_SHOWN = 100
_RECENT = 1000
# What a generation may read or make besides a subject's memory.
_GOVERNED: dict[str, Any] = {"persona": PersonaVersion, "rule": RuleVersion, "feedback": Feedback}


def stage_labels() -> dict[str, StrOrPromise]:
    return {stage.name: stage.label for stage in all_stages()} | {PLAYGROUND: _("Playground")}


def _engine_name(model: str) -> str:
    return str(_("Built-in engine")) if model == BUILTIN_ENGINE else model


class StageFilter(SimpleListFilter):
    title = _("stage")
    parameter_name = "stage"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(stage_labels().items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        value = self.value()
        return queryset.filter(**{self.parameter_name: value.replace("\0", "")}) if value else queryset


class ModelFilter(StageFilter):
    title = _("model")
    parameter_name = "model"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        """The models of the latest generations, since reading them all would grow with the table."""
        latest = Generation.objects.order_by("-created_at").values_list("model", flat=True)[:_RECENT]
        return [(model, _engine_name(model)) for model in sorted({BUILTIN_ENGINE, *filter(None, latest)})]


class GenerationList(ReadOnlyList):
    intro = _("Every attempt to produce a memory, a topic, a profile or other derived text, failed ones too.")
    empty_text = _("Nothing has been generated yet.")
    list_display = (
        "stage_label",
        "outcome",
        "owner",
        "subject",
        "prompt_used",
        "engine",
        "tokens",
        "created_at",
    )
    list_filter = (StageFilter, "status", "agent", "prompt", ModelFilter, "created_at")
    list_select_related = ("agent", "team", "prompt", "space")
    ordering = ("-created_at",)
    grows_with_traffic = True
    sortable_by = ()

    @display(description=_("stage"))
    def stage_label(self, generation: Generation) -> str:
        return str(stage_labels()[generation.stage])

    @display(description=_("status"))
    def outcome(self, generation: Generation) -> str:
        shown = badge(generation.get_status_display(), generation.status)
        return shown + badge(_("Trial")) if generation.trial else shown

    @display(description=_("for"))
    def owner(self, generation: Generation) -> str:
        return str(generation.agent or generation.team)

    @display(description=_("subject"))
    def subject(self, generation: Generation) -> str:
        return (generation.space.subject if generation.space_id else "") or "–"

    @display(description=_("prompt"))
    def prompt_used(self, generation: Generation) -> str:
        if not generation.prompt:
            return generation.get_prompt_source_display()
        return _("%(name)s, version %(number)d") % {
            "name": generation.prompt,
            "number": generation.prompt_version,
        }

    @display(description=_("model"))
    def engine(self, generation: Generation) -> str:
        return _engine_name(generation.model)

    @display(description=_("tokens"))
    def tokens(self, generation: Generation) -> int | None:
        return generation.input_tokens + generation.output_tokens or None


class GenerationPage(Page):
    template_name = "console/prompts/generation.html"
    crumbs = [(_("Generations"), reverse_lazy("admin:prompts_registry_generation_changelist"))]  # type: ignore[list-item]

    def load(self, generation_id: UUID) -> None:
        self.generation = Generation.objects.select_related("agent", "team", "prompt").get(id=generation_id)
        self.title = _("Generation: %(stage)s") % {"stage": stage_labels()[self.generation.stage]}

    def context(self) -> dict[str, Any]:
        generation = self.generation
        return {
            "generation": generation,
            "engine": _engine_name(generation.model),
            "is_outdated": is_outdated(generation),
            "sides": [
                (_("What it read"), *_listed(generation.input_refs)),
                (_("What it made"), *_listed(generation.output_refs)),
            ],
        }


def _listed(stored: list[dict[str, str]]) -> tuple[list[tuple[Any, str, str]], int]:
    """The label, text and address of the first few, and how many more there are."""
    refs = [Ref.from_json(ref) for ref in stored[:_MOST_REFS_SHOWN]]
    found = {ref: (node.text, address_of(node)) for ref, node in load(refs).items()}
    for kind, model in _GOVERNED.items():
        for row in model.objects.filter(id__in=[ref.id for ref in refs if ref.kind == kind]):
            text = row.comment or row.draft if model is Feedback else row.text
            found[Ref(kind, row.id)] = (text, page_of(model, row.id))
    rows = [(KIND_LABELS.get(ref.kind, ref.kind), *found.get(ref, ("", ""))) for ref in refs]
    return rows, len(stored) - len(refs)

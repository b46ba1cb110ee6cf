"""A memory's page, and what can be done from it."""

from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from foundation.errors import Invalid
from foundation.spaces.models import Space
from foundation.spaces.scope import Scope, Subject
from foundation.tenants.models import Key
from memory_core.memories import decisions
from memory_core.memories.forgetting import forget_memory
from memory_core.memories.models import LONGEST_KEY, LONGEST_MEMORY, Memory
from memory_core.memories.reading import history_of, runs_serving, spans_behind, use_of
from memory_core.memories.writing import write_memory
from memwarden.console.shell.forms import Form
from memwarden.console.shell.markup import page_of
from memwarden.console.shell.pages import Action, ConsoleView, Crumb, FormPage, Page
from memwarden.console.shell.queue import next_in_queue
from prompts_registry.models import Generation

_SOURCES_SHOWN, _RUNS_SHOWN, _AROUND_A_SOURCE = 20, 5, 160


def _crumbs(space: Space) -> list[Crumb]:
    return [
        (_("Memories"), reverse("admin:memories_memory_changelist")),
        (space.subject, reverse("admin:subject_memories", args=[space.id])),
    ]


class OfMemory(ConsoleView):
    def load(self, memory_id: UUID) -> None:
        related = ("space__agent", "conflicts_with", "superseded_by", "creator", "reviewer")
        self.memory = Memory.objects.select_related(*related).get(id=memory_id)
        self.crumbs: Any = _crumbs(self.memory.space)


class MemoryPage(OfMemory, Page):
    template_name = "console/memories/memory.html"

    def context(self) -> dict[str, Any]:
        memory = self.memory
        self.title = memory.get_kind_display()
        sources = spans_behind([memory.id]).get(memory.id, [])
        return {
            "memory": memory,
            "sources": [
                (
                    source.message,
                    source.message.text[max(0, source.start - _AROUND_A_SOURCE) : source.start],
                    source.message.text[source.start : source.end],
                    source.message.text[source.end :],
                )
                for source in sources[::-1][:_SOURCES_SHOWN]
            ],
            "earlier_sources": max(0, len(sources) - _SOURCES_SHOWN),
            "history": history_of(memory),
            "use": use_of([memory])[memory.id],
            "runs": runs_serving([memory]).only("created_at", "query").order_by("-created_at")[:_RUNS_SHOWN],
            "generation": memory.generation_id and Generation.objects.filter(id=memory.generation_id).first(),
            "key": memory.creator_key_id and Key.objects.filter(id=memory.creator_key_id).first(),
        }


_STEPS: dict[str, tuple[Callable[..., Memory], StrOrPromise]] = {
    "approve": (decisions.approve_memory, _("The memory is approved.")),
    "keep_both": (partial(decisions.approve_memory, keep_both=True), _("Both memories are active.")),
    "reject": (decisions.reject_memory, _("The memory is rejected.")),
    "retire": (decisions.retire_memory, _("The memory is retired, and kept as history.")),
    "pin": (decisions.pin_memory, _("The memory is pinned.")),
    "unpin": (partial(decisions.pin_memory, pinned=False), _("The memory is no longer pinned.")),
}


class DecideOnMemory(OfMemory, Action):
    def perform(self) -> HttpResponseBase:
        step = self.request.POST.get("step", "")
        if step not in _STEPS:
            raise Invalid(str(_("Choose what to do with the memory.")))
        decide, notice = _STEPS[step]
        was_waiting = self.memory.status == Memory.Status.CANDIDATE
        decide(self.actor, self.memory)
        return self.done(
            notice, next_in_queue(self.request) if was_waiting else page_of(Memory, self.memory.id)
        )


class ForgetMemory(OfMemory, Action):
    def perform(self) -> HttpResponseBase:
        forget_memory(self.actor, self.memory)
        return self.done(_("The memory is forgotten, with the words that it came from."), self.crumbs[-1][1])


class Wording(Form):
    text = forms.CharField(label=_("Memory"), max_length=LONGEST_MEMORY, widget=forms.Textarea)


class CorrectMemory(OfMemory, FormPage):
    title = _("Correct a memory")
    intro = _("The old wording stays as history. Topics and the profile stop using it at once.")
    form_class = Wording
    submit_label = _("Correct")

    def load(self, memory_id: UUID) -> None:
        super().load(memory_id)
        self.crumbs.append((self.memory.text, page_of(Memory, memory_id)))

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": {"text": self.memory.text}}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        correction = decisions.correct_memory(self.actor, self.memory, data["text"])
        return self.done(_("The memory is corrected."), page_of(Memory, correction.id))


class NewMemory(Wording):
    kind = forms.ChoiceField(label=_("Kind"), choices=Memory.Kind.choices)
    key = forms.CharField(
        label=_("Profile field"),
        required=False,
        max_length=LONGEST_KEY,
        help_text=_("Such as “employer”. A new value for a field replaces the old one."),
    )
    expires_at = forms.DateTimeField(label=_("Expires"), required=False)


class AddMemory(FormPage):
    title = _("Add a memory")
    form_class = NewMemory
    submit_label = _("Add")

    def load(self, space_id: UUID) -> None:
        self.space = Space.objects.exclude(agent=None).exclude(subject="").get(id=space_id)
        self.crumbs = _crumbs(self.space)

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        assert self.space.agent is not None
        memory = write_memory(self.actor, Scope(self.space.agent, Subject.of(self.space)), **data)
        return self.done(_("The memory is saved."), page_of(Memory, memory.id))

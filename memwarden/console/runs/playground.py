"""Assembling a context by hand, and asking the model with it where one is set."""

from typing import Any

from django import forms
from django.http import HttpResponseBase
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import REVIEWERS
from foundation.errors import Invalid
from foundation.spaces.models import Space
from foundation.spaces.scope import Scope, Subject
from memwarden.console.runs.snapshot import served_context
from memwarden.console.shell.forms import Form, Narrowing, agent_field
from memwarden.console.shell.pages import FormPage
from memwarden.serving.context import assemble_context
from prompts_registry.endpoint import ModelError, client, model_is_set, model_settings
from prompts_registry.pacing import require_allowance

PATIENCE_SECONDS = 60


class Start(Narrowing):
    space = forms.ModelChoiceField(Space.objects.all(), required=False)


class Question(Form):
    agent = agent_field()
    subject = forms.CharField(
        label=_("Subject"), required=False, help_text=_("Leave it empty for the agent's own account.")
    )
    subject_type = forms.CharField(label=_("Type of subject"), initial="user", max_length=32)
    thread = forms.CharField(label=_("Thread"), required=False, max_length=256)
    scene = forms.CharField(label=_("Scene"), required=False, max_length=64)
    budget = forms.IntegerField(label=_("Budget in tokens"), required=False, min_value=1, max_value=10**7)
    query = forms.CharField(label=_("Question"), max_length=20_000, widget=forms.Textarea)


class Playground(FormPage):
    template_name = "console/runs/playground.html"
    roles = REVIEWERS
    title = _("Playground")
    form_class = Question

    def form_arguments(self) -> dict[str, Any]:
        space = Start(self.request.GET).chosen("space")
        if not space:
            return {}
        return {
            "initial": {"agent": space.agent, "subject": space.subject, "subject_type": space.subject_type}
        }

    def context(self) -> dict[str, Any]:
        return {"has_model": model_is_set()}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        agent, name, kind = data["agent"], data["subject"], data["subject_type"]
        if name and not Space.objects.filter(subject=name, subject_type=kind).exists():
            raise Invalid(gettext("No agent knows this subject."), field="subject")
        context = assemble_context(
            self.actor,
            Scope(agent, Subject(name, kind) if name else Subject.account_of(agent), data["scene"]),
            query=data["query"],
            thread=data["thread"] or None,
            budget=data["budget"],
            caller_versions={"workflow": "playground"},
        )
        # The reply is no outcome: it must not be served back, nor count in a rollout's figures.
        reply = _ask(context.messages) if self.pressed == "chat" and model_is_set() else {}
        return self.render(**served_context(context.run), **reply)


def _ask(messages: Any) -> dict[str, Any]:
    import openai  # Slow to import, and most installations never need it.

    try:
        settings = model_settings()
        require_allowance(settings)
        completion = client(settings).chat.completions.create(
            model=settings.model, messages=messages, extra_body=settings.params, timeout=PATIENCE_SECONDS
        )
        return {"reply": completion.choices[0].message.content}
    except ModelError as error:
        return {"failure": str(error)}
    except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
        return {"failure": gettext("The model's endpoint gave no answer.")}

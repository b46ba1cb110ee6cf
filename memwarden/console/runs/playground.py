"""Assembling a context by hand, and chatting with the model on it where one is set."""

from typing import Annotated, Any
from uuid import UUID

from django import forms
from django.http import HttpResponseBase
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, Field, ValidationError

from foundation.access.actors import REVIEWERS
from foundation.errors import Invalid
from foundation.jobs.queue import TryAgain
from foundation.spaces.models import Space
from foundation.spaces.scope import Scope, Subject
from memwarden.console.runs.snapshot import served_context
from memwarden.console.shell.forms import Form, Narrowing, agent_field
from memwarden.console.shell.pages import FormPage
from memwarden.serving.context import assemble_context
from prompts_registry.chatting import chat
from prompts_registry.endpoint import model_is_set
from prompts_registry.refs import Ref

MOST_TURNS = 20
LONGEST_TURN = 20_000

Said = Annotated[str, Field(max_length=2 * LONGEST_TURN)]  # Redaction can lengthen a question.


class Chat(BaseModel):
    space: UUID | None = None
    turns: list[tuple[Said, Said]] = Field([], max_length=MOST_TURNS)

    def messages(self) -> list[dict[str, Any]]:
        roles = ("user", "assistant")
        return [{"role": roles[side], "content": turn[side]} for turn in self.turns for side in (0, 1)]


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
    query = forms.CharField(
        label=_("Question"), max_length=LONGEST_TURN, widget=forms.Textarea({"data-key": "/"})
    )
    # The chat so far travels with the form, so that none of it is stored.
    earlier = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean_earlier(self) -> Chat:
        try:
            return Chat.model_validate_json(self.cleaned_data["earlier"] or "{}")
        except ValidationError:
            raise forms.ValidationError(_("This chat cannot be continued. Start a new one.")) from None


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
        run, failure = context.run, ""
        # What was said about one subject must not be carried into another's context.
        so_far = data["earlier"] if data["earlier"].space == run.space_id else Chat(space=run.space_id)
        if self.pressed == "chat" and model_is_set():
            messages = [*context.messages[:-1], *so_far.messages(), context.messages[-1]]
            try:
                # The reply is no outcome: it must not be served back, nor count in a rollout's figures.
                reply = chat(messages, space=run.space, inputs=[Ref("run", run.id)])
                so_far.turns = [*so_far.turns, (run.query, reply[:LONGEST_TURN])][-MOST_TURNS:]
                cleared = {"query": "", "earlier": so_far.model_dump_json()}
                self.form = Question(initial=self.request.POST.dict() | cleared)
            except TryAgain as error:
                failure = str(error)
        return self.render(**served_context(run), turns=so_far.turns, failure=failure)

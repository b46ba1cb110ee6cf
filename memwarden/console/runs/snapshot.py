"""One run: the context as it was served, what it was made of, and what came of it."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from foundation.errors import Invalid
from foundation.spaces.scope import SpaceErased
from governance.feedback.models import ActorRole, Feedback, Verdict
from governance.feedback.recording import LONGEST_COMMENT, record_feedback
from governance.rules.models import Rule, RuleVersion, readable_rules
from governance.runs.models import Outcome, Run
from memory_core.threads.models import Message, Thread
from memwarden.console.runs.reasons import Reasons
from memwarden.console.shell.forms import Form
from memwarden.console.shell.items import Item
from memwarden.console.shell.markup import label_for, page_of
from memwarden.console.shell.pages import ConsoleView, FormPage
from memwarden.serving.pieces import Piece
from memwarden.serving.rebuild import find_run, rebuild

RUNS: Any = reverse_lazy("admin:runs")
SLOTS = {
    "policy": _("Policy"),
    "persona": _("Persona"),
    "rules": _("Rules"),
    "profile": _("Profile"),
    "recent_turns": _("Recent turns"),
    "tool_results": _("Tool results"),
    "memories": _("Recalled"),
    "documents": _("Documents"),
    "episodes": _("Recent outputs"),
    "query": _("Query"),
    "framing": _("Framing"),
}


def served_context(run: Run) -> dict[str, Any]:
    """What `console/runs/served.html` shows."""
    snapshot = rebuild(run)
    roles, reasons = dict(Message.Role.choices), Reasons(snapshot)
    return {
        "run": run,
        "redacted": snapshot.redacted,
        "chat": [(roles[message["role"]], message.get("content") or "") for message in snapshot.messages],
        "slots": [(label, run.slot_tokens.get(slot, 0)) for slot, label in SLOTS.items()],
        "chosen": [_explained(piece, reasons) for piece in sorted(snapshot.served, key=_by_slot_and_score)],
        "cut": [_explained(piece, reasons) for piece in sorted(snapshot.cut, key=_by_slot_and_score)],
    }


def _by_slot_and_score(piece: Piece) -> tuple[int, float]:
    """What was recalled comes first, since it is what differs from run to run."""
    return (list(SLOTS).index(piece.slot), 0) if piece.score is None else (-1, -piece.score)


def _explained(piece: Piece, reasons: Reasons) -> tuple[Item, Piece, StrOrPromise]:
    text = None if piece.text is None else piece.excerpt
    said_at = piece.shown.said_at if piece.shown else None
    item = Item(piece.kind, piece.id, text, said_at, piece.score, reasons.signals(piece))
    return item, piece, reasons.sentence(piece)


class FeedbackForm(Form):
    verdict = forms.ChoiceField(label=_("Verdict"), choices=Verdict.choices, widget=forms.RadioSelect)
    final = forms.CharField(
        label=_("As it should have been"), required=False, max_length=200_000, widget=forms.Textarea
    )
    comment = forms.CharField(
        label=_("Comment"),
        required=False,
        max_length=LONGEST_COMMENT,
        widget=forms.Textarea,
        help_text=_("An instruction, such as “Never use emojis”, proposes a rule."),
    )


class RunPage(FormPage):
    template_name = "console/runs/run.html"
    crumbs = [(_("Runs"), RUNS)]
    form_class = FeedbackForm

    def load(self, run_id: UUID) -> None:
        self.run = find_run(self.actor, run_id)
        self.outcome = Outcome.objects.filter(run=self.run).first()
        self.title = _("A run of an erased subject") if self.run.space.erased_at else self.run.query[:100]

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": {"final": self.outcome and self.outcome.output}}

    def context(self) -> dict[str, Any]:
        return served_context(self.run) | {
            "outcome": self.outcome,
            "violations": self._violations(),
            "thread": Thread.objects.filter(id=self.run.thread_id).first() if self.run.thread_id else None,
            "feedback": Feedback.objects.filter(run=self.run).order_by("id")[:50],
        }

    def _violations(self) -> list[tuple[Any, str]]:
        found = self.outcome.violations if self.outcome else []
        rules = readable_rules().filter(
            id__in=[each["reference"] for each in found if each["source"] == "rule"]
        )
        of_policy = [label_for(each["reference"]) for each in found if each["source"] == "policy"]
        return [*((rule, str(rule)) for rule in rules), *((None, name) for name in dict.fromkeys(of_policy))]

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        if self.run.space.erased_at:
            raise SpaceErased
        output = self.outcome.output.replace("\r\n", "\n").strip() if self.outcome else ""
        is_edited = data["final"] not in ("", output)
        if data["verdict"] == Verdict.EDITED and not is_edited:
            raise Invalid(str(_("Change the text, or choose another verdict.")), field="final")
        if data["verdict"] != Verdict.EDITED and is_edited:
            raise Invalid(str(_("You changed the text, so the verdict is “Edited”.")), field="verdict")
        record_feedback(
            self.actor,
            self.run,
            person=self.request.user.get_username(),
            role=ActorRole.REVIEWER,
            verdict=data["verdict"],
            final=data["final"] if is_edited else "",
            comment=data["comment"],
        )
        return self.done(_("Your feedback is recorded."), self.request.path)


class RuleOfVersion(ConsoleView):
    def get(self, request: HttpRequest, version_id: UUID) -> HttpResponseBase:
        return HttpResponseRedirect(page_of(Rule, RuleVersion.objects.get(id=version_id).head_id))

"""Finding runs by agent, subject, thread, time or words."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from foundation.spaces.word_search import containing
from governance.runs.models import Run
from memory_core.threads.models import Thread
from memwarden.console.shell.forms import Narrowing, agent_field
from memwarden.console.shell.pages import Page
from memwarden.console.shell.paging import paged
from memwarden.console.shell.stretch import Stretch

# Negated, because PostgreSQL takes an equality within JSON to be rare, and would then sort every match.
RECALLED_NOTHING = ~(Q(slot_tokens__memories__gt=0) | Q(slot_tokens__documents__gt=0))
ONLY = {
    "cut": (_("Cut to fit the budget"), Q(cut_count__gt=0)),
    "empty": (_("Recalled nothing"), RECALLED_NOTHING),
    "judged": (_("With feedback"), Q(id__in=Run.objects.filter(feedback__isnull=False).values("id"))),
    "failed": (_("Failed"), Q(outcome__status="failed")),
    "violating": (_("Broke a rule or the policy"), Q(outcome__violations__gt=[])),
}


def unerased_runs() -> QuerySet[Run]:
    # Not as a join on the live spaces: with stale statistics, each run is then compared with each space.
    erased = Space.across_tenants.filter(id=OuterRef("space"), erased_at__isnull=False)
    return Run.objects.exclude(Exists(erased))


class RunFilter(Narrowing):
    q = forms.CharField(
        label=_("Words"),
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": _("Query or output"), "data-key": "/"}),
    )
    agent = agent_field(required=False)
    subject = forms.CharField(label=_("Subject"), required=False)
    thread_name = forms.CharField(label=_("Thread"), required=False)
    since = forms.DateTimeField(label=_("From"), required=False, widget=forms.DateInput)
    until = forms.DateTimeField(label=_("Until"), required=False, widget=forms.DateInput)
    only = forms.ChoiceField(
        label=_("Show"),
        required=False,
        choices=[("", _("All runs")), *((name, label) for name, (label, _test) in ONLY.items())],
    )
    space = forms.UUIDField(required=False, widget=forms.HiddenInput)
    thread = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def runs(self) -> QuerySet[Run]:
        runs = unerased_runs().filter(self.chosen_days())
        for name, lookup in [("agent", "agent"), ("space", "space"), ("thread", "thread_id")]:
            if value := self.chosen(name):
                runs = runs.filter(**{lookup: value})
        if subject := self.chosen("subject"):
            runs = runs.filter(space__in=Space.objects.filter(subject=subject))
        if name := self.chosen("thread_name"):
            named = Thread.objects.filter(name=name)
            runs = runs.filter(space__in=named.values("space"), thread_id__in=named.values("id"))
        if only := self.chosen("only"):
            runs = runs.filter(ONLY[only][1])
        # Both are newest first; each is the order that an index already has.
        return runs.order_by("-created_at" if self.chosen("agent") or self.chosen("space") else "-id")

    def found(self, runs: QuerySet[Run]) -> tuple[Any, int | None]:
        """Those of one stretch that have the words, to be read by slicing, and the stretch's end."""
        words = self.chosen("q").split()
        runs, searched = Stretch(self.data).of(runs) if words else (runs, None)
        return containing(runs, words, ["query", "outcome__output"]), searched


class RunList(Page):
    template_name = "console/runs/list.html"
    title = _("Runs")

    def context(self) -> dict[str, Any]:
        narrowing = RunFilter(self.request.GET)
        rows = narrowing.runs().select_related("agent", "space", "outcome").defer("manifest")
        found, searched = narrowing.found(rows)
        return {"narrowing": narrowing, "sheet": paged(self.request, found), "searched": searched}

"""Finding runs by agent, subject, thread, time or words."""

from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from foundation.spaces.word_search import containing
from governance.runs.models import Run
from memory_core.threads.models import Thread
from memwarden.console.shell.forms import Narrowing, agent_field
from memwarden.console.shell.pages import Page
from memwarden.console.shell.paging import paged

# Words are in no index, which would slow every context and could not be encrypted.
SEARCHED_AT_ONCE = 2000

# Negated, because PostgreSQL takes an equality within JSON to be rare, and would then sort every match.
RECALLED_NOTHING = ~(Q(slot_tokens__memories__gt=0) | Q(slot_tokens__documents__gt=0))
ONLY = {
    "cut": (_("Cut to fit the budget"), Q(cut_count__gt=0)),
    "empty": (_("Recalled nothing"), RECALLED_NOTHING),
    "judged": (_("With feedback"), Q(id__in=Run.objects.filter(feedback__isnull=False).values("id"))),
    "failed": (_("Failed"), Q(outcome__status="failed")),
    "violating": (_("Broke a rule or the policy"), Q(outcome__violations__0__isnull=False)),
}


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
        runs = Run.objects.filter(space__erased_at=None)
        for name, lookup in [("agent", "agent"), ("space", "space"), ("thread", "thread_id")]:
            if value := self.chosen(name):
                runs = runs.filter(**{lookup: value})
        if subject := self.chosen("subject"):
            runs = runs.filter(space__in=Space.objects.filter(subject=subject))
        if name := self.chosen("thread_name"):
            named = Thread.objects.filter(name=name)
            runs = runs.filter(space__in=named.values("space"), thread_id__in=named.values("id"))
        if since := self.chosen("since"):
            runs = runs.filter(created_at__gte=since)
        if (until := self.chosen("until")) and until.year < until.max.year:
            runs = runs.filter(created_at__lt=until + timedelta(days=1))
        if only := self.chosen("only"):
            runs = runs.filter(ONLY[only][1])
        # Both are newest first; each is the order that an index already has.
        return runs.order_by("-created_at" if self.chosen("agent") or self.chosen("space") else "-id")

    def with_words(self, runs: QuerySet[Run]) -> Any:
        """Read it by slicing."""
        return containing(runs, self.chosen("q").split(), ["query", "outcome__output"])


class Stretch(Narrowing):
    """Apart from the filters, so that a new search starts at the newest run."""

    skip = forms.IntegerField(label=_("Runs"), required=False, min_value=0, max_value=10**12)

    def of(self, runs: QuerySet[Run]) -> tuple[QuerySet[Run], int | None]:
        """The runs to search; and how many will then have been searched, if earlier ones are left."""
        column = str(runs.query.order_by[0]).removeprefix("-")
        places, start = runs.values_list(column, flat=True), self.chosen("skip") or 0
        end = start + SEARCHED_AT_ONCE
        if start:
            first = places[start : start + 1].first()
            runs = runs.filter(**{f"{column}__lte": first}) if first else runs.none()
        if beyond := places[end : end + 1].first():
            return runs.filter(**{f"{column}__gt": beyond}), end
        return runs, None


class RunList(Page):
    template_name = "console/runs/list.html"
    title = _("Runs")

    def context(self) -> dict[str, Any]:
        narrowing = RunFilter(self.request.GET)
        runs, searched = narrowing.runs(), None
        if narrowing.chosen("q"):
            runs, searched = Stretch(self.request.GET).of(runs)
        rows = runs.select_related("agent", "space", "outcome").defer("manifest")
        sheet = paged(self.request, narrowing.with_words(rows))
        return {"narrowing": narrowing, "sheet": sheet, "searched": searched}

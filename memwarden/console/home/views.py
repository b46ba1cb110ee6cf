from typing import Any

from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import Role
from foundation.spaces.models import Space
from foundation.tenants.models import Agent, Key, Team
from memory_core.memories.models import Memory
from memwarden.console.home import governing, health, recalling
from memwarden.console.home.period import PeriodFilter
from memwarden.console.home.sampling import Sample
from memwarden.console.shell.pages import Page
from memwarden.console.shell.paging import paged
from memwarden.console.shell.queue import described, tickets

FEW = 4


class Home(Page):
    template_name = "console/home/home.html"
    title = _("Home")

    def context(self) -> dict[str, Any]:
        narrowing = PeriodFilter(self.request.GET)
        period = narrowing.period()
        line = tickets(period.agent)
        is_reviewer = self.actor.role == Role.REVIEWER
        mine_first = sorted(line, key=lambda ticket: is_reviewer and ticket.risk == "high")
        waiting = {
            "waiting": described(mine_first[:FEW]),
            "waiting_count": len(line),
            "queue_url": reverse("admin:queue", query={"agent": period.agent.slug} if period.agent else None),
        }
        if not Space.objects.exists():
            return waiting | {"first_steps": _first_steps()}
        sample = Sample(period)
        return waiting | {
            "narrowing": narrowing,
            "sample": sample,
            "sections": [
                (_("Outputs and recall"), governing.verdicts(period) + recalling.recall(sample)),
                (_("Rules"), governing.decisions(period)),
                (_("Contexts"), recalling.contexts(sample)),
                (_("Health"), [recalling.runs_by_agent(sample), *health.health(period)]),
            ],
        }


class StaleHits(Page):
    template_name = "console/home/stale_hits.html"
    title = _("Stale hits")
    crumbs: Any = [(_("Home"), reverse_lazy("admin:index"))]

    def context(self) -> dict[str, Any]:
        narrowing = PeriodFilter(self.request.GET)
        sample = Sample(narrowing.period())
        stale = [
            served
            for served, _times in sample.servings.most_common()
            if sample.holds_today.get(served) is False
        ]
        sheet = paged(self.request, stale)
        memories = Memory.objects.filter(id__in=sheet.rows).select_related("space__agent")
        rows = [(memory, sample.servings[str(memory.id)]) for memory in memories]
        return {
            "narrowing": narrowing,
            "sample": sample,
            "sheet": sheet,
            "rows": sorted(rows, key=lambda row: -row[1]),
        }


def _first_steps() -> dict[str, bool]:
    return {
        "team": Team.objects.exists(),
        "agent": Agent.objects.exists(),
        "key": Key.objects.filter(revoked_at=None).exclude(agent=None).exists(),
    }

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from foundation.tenants.models import Agent, Key, Team
from memwarden.console.home import governing, health, recalling
from memwarden.console.home.period import Period
from memwarden.console.shell.forms import Narrowing, agent_field
from memwarden.console.shell.pages import Page
from memwarden.console.shell.queue import waiting_for

USUAL_DAYS = 30


class HomeFilter(Narrowing):
    agent = agent_field(required=False)
    days = forms.TypedChoiceField(
        label=_("Period"),
        required=False,
        coerce=int,
        choices=[("", _("Last 30 days")), ("7", _("Last 7 days")), ("90", _("Last 90 days"))],
    )


class Home(Page):
    template_name = "console/home/home.html"
    title = _("Home")

    def context(self) -> dict[str, Any]:
        narrowing = HomeFilter(self.request.GET)
        period = Period(narrowing.chosen("days") or USUAL_DAYS, narrowing.chosen("agent"))
        waiting = [pair for pair in waiting_for(self.actor) if period.agent in (None, pair[1].agent)]
        if not Space.objects.exists():
            return {"waiting": waiting, "first_steps": _first_steps()}
        decided, decisions = governing.decisions(period)
        judged, verdicts = governing.verdicts(period)
        recalled, token_mix = recalling.recall(period)
        watched, spend = health.health(period)
        return {
            "narrowing": narrowing,
            "waiting": waiting,
            "queue_url": period.link("admin:queue"),
            "learning": {"figures": decided + judged, "plots": [verdicts, decisions]},
            "recall": {"figures": recalled, "plots": [recalling.runs_by_day(period)], "mix": token_mix},
            "health": {"figures": watched, "plots": [spend] if spend.chart.series else []},
        }


def _first_steps() -> dict[str, bool]:
    return {
        "team": Team.objects.exists(),
        "agent": Agent.objects.exists(),
        "key": Key.objects.filter(revoked_at=None).exclude(agent=None).exists(),
    }

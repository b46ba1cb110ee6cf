"""`{% load rollouts %}`: a rollout's effect and its phases, for the page of whatever is rolled out."""

from typing import Any

from django import template
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from foundation.tenants.models import Agent
from governance.rollouts.comparison import Comparison, Verdict
from governance.rollouts.effect import effect_of
from governance.rollouts.models import Rollout
from governance.rollouts.rates import Rate
from governance.rollouts.wording import METRICS, VERDICTS
from memwarden.console.shell.charts import Interval
from memwarden.console.shell.markup import badge

register = template.Library()

TONES = {Verdict.WORSE: "bad", Verdict.SUSPECT: "warn", Verdict.BETTER: "good"}


@register.inclusion_tag("console/personas/effect.html")
def rollout_effect(rollout: Rollout) -> dict[str, Any]:
    effect = effect_of(rollout)
    comparisons = [each for each in effect.comparisons if each.after.total or each.control.total]
    return {
        "rollout": rollout,
        "as_of": effect.as_of,
        "metrics": [
            (METRICS[each.metric], badge(VERDICTS[each.verdict], TONES.get(each.verdict, "")), _rows(each))
            for each in comparisons
        ],
    }


@register.inclusion_tag("console/personas/phases.html")
def rollout_phases(rollout: Rollout) -> dict[str, Any]:
    phases, names = rollout.phases.select_related("user"), dict(Agent.objects.values_list("id", "slug"))
    return {
        "rollout": rollout,
        "phases": [(phase, ", ".join(names[agent_id] for agent_id in phase.agent_ids)) for phase in phases],
    }


def _rows(comparison: Comparison) -> list[Interval]:
    rows = []
    if comparison.exposed.total or comparison.control.total:
        rows += [_interval(_("Control"), comparison.control), _interval(_("Served"), comparison.exposed)]
    if comparison.before.total or not rows:
        rows += [_interval(_("Before"), comparison.before), _interval(_("After"), comparison.after)]
    return rows


def _interval(label: str, rate: Rate) -> Interval:
    counts = _("%(hits)d of %(total)d") % vars(rate)
    if not rate.interval:
        return Interval(
            label, None, note=_("%s: too few to say") % counts if rate.total else _("Nothing reported")
        )
    if rate.units < rate.total:
        counts += ngettext(", from %d unit", ", from %d units", rate.units) % rate.units
    return Interval(label, rate.value, *rate.interval, note=counts)

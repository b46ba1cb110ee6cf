"""Scores against reviewers' decisions, and today's candidates under other thresholds."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import Agent
from governance.authored.standing import waiting_drafts
from governance.policies.models import PolicyVersion
from governance.policies.sections.rules import RuleThresholds
from governance.policies.serving import policy_in_force, policy_of
from governance.rules.calibration import agreement, what_if
from memwarden.console.rules.listing import RULES
from memwarden.console.shell.charts import Chart, Series
from memwarden.console.shell.forms import Narrowing, agent_field
from memwarden.console.shell.pages import Page

_TRIED = ("min_score", "min_drafts", "min_people", "evidence_days")


class AgentChoice(Narrowing):
    agent = agent_field(required=False)


class Supposition(Narrowing):
    """Its fields are the policy's own, with their bounds."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        described = RuleThresholds.model_json_schema()["properties"]
        for name in _TRIED:
            setting = described[name]
            kind = forms.FloatField if setting["type"] == "number" else forms.IntegerField
            self.fields[name] = kind(
                label=_(setting["title"]), min_value=setting["minimum"], max_value=setting["maximum"]
            )


class CalibrationPage(Page):
    template_name = "console/rules/calibration.html"
    title = _("Calibration")
    crumbs = [RULES]

    def context(self) -> dict[str, Any]:
        narrowing = AgentChoice(self.request.GET)
        agent = narrowing.chosen("agent")
        in_force = policy_in_force(agent).document.rules if agent else RuleThresholds()
        table = agreement(agent, also_at=in_force.min_score)
        errors = [
            Series(_("Ready, yet rejected"), [row.false_positives for row in table]),
            Series(_("Not ready, yet approved"), [row.false_negatives for row in table]),
        ]
        return {
            "narrowing": narrowing,
            "agent": agent,
            "in_force": in_force,
            "table": table,
            "has_decisions": any(row.decisions for row in table),
            "chart": Chart([f"{row.threshold:.2f}" for row in table], errors),
        } | (self._what_if(agent, in_force) if agent else {})

    def _what_if(self, agent: Agent, in_force: RuleThresholds) -> dict[str, Any]:
        """Starts from the agent's draft policy, if one waits for approval."""
        draft = waiting_drafts(PolicyVersion).filter(head__agent=agent).first()
        floor = policy_in_force(agent).version_ids[1:]
        start = policy_of([draft.id, *floor]).document.rules if draft else in_force
        typed = {name: self.request.GET[name] for name in _TRIED if name in self.request.GET}
        form = Supposition(start.model_dump() | typed)
        results = what_if(agent, start.model_copy(update=form.cleaned_data)) if form.is_valid() else []
        return {
            "draft": draft,
            "supposition": form,
            "results": sorted(results, key=lambda result: not result.changes),
            "changing": sum(result.changes for result in results),
        }

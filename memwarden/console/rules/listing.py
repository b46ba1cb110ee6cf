"""The list of rules, and the words for a rule's scope."""

from typing import Any

from django.contrib.admin import display
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse_lazy
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.access.actors import PEOPLE, REVIEWERS
from governance.reviews.models import Risk
from governance.rules.models import Rule, Status, described_rules
from governance.rules.reach import Level
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge, user_text

RULES: Any = (gettext_lazy("Rules"), reverse_lazy("admin:rules_rule_changelist"))


def scope_in_words(rule: Any) -> str:
    """Takes a row of `described_rules`."""
    names = {"agent": rule.agent, "subject": rule.subject, "team": rule.team_name}
    whom = {
        Level.SUBJECT: _("%(agent)s, for %(subject)s only"),
        Level.AGENT: "%(agent)s",
        Level.TEAM: _("Team %(team)s"),
        Level.TENANT: _("Every agent"),
    }[rule.current.level] % names
    if scene := rule.current.scene:
        return _("%(whom)s, in the scene “%(scene)s”") % {"whom": whom, "scene": scene}
    return whom


def state_badges(rule: Any) -> str:
    if rule.status == Status.CANDIDATE:
        state = badge(_("Ready"), "good") if rule.ready else badge(rule.get_status_display(), rule.status)
    elif rule.status == Status.ACTIVE:
        state = badge(_("Active at %(percent)d%%") % {"percent": rule.percent or 0}, rule.status)
    else:
        state = badge(rule.get_status_display(), rule.status)
    risk = badge(_("High risk"), "bad") if rule.current.risk == Risk.HIGH else ""
    return format_html("{} {}", state, risk)


class RuleList(ReadOnlyList):
    intro = gettext_lazy("Feedback proposes rules. None is served until a person approves and activates it.")
    empty_text = gettext_lazy("No rules yet. They appear as your agents report comments and edits.")
    list_display = ("wording", "state", "scope", "shown_score", "support", "oppose", "created_at")
    list_filter = ("status", "ready", "current__risk", "origin", "agent")
    search_fields = ("current__text",)
    buttons = [
        (gettext_lazy("Propose a rule"), "admin:propose_rule", REVIEWERS),
        (gettext_lazy("Calibration"), "admin:rule_calibration", PEOPLE),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rule]:
        return described_rules()

    @display(description=gettext_lazy("rule"))
    def wording(self, rule: Rule) -> str:
        return user_text(rule, 160)

    @display(description=gettext_lazy("status"), ordering="status")
    def state(self, rule: Rule) -> str:
        return state_badges(rule)

    @display(description=gettext_lazy("applies to"))
    def scope(self, rule: Rule) -> str:
        return scope_in_words(rule)

    @display(description=gettext_lazy("score"), ordering="score")
    def shown_score(self, rule: Rule) -> str:
        return f"{rule.score:.2f}"

"""A rule's page. For a candidate it is the review screen; for a live rule, the rollout's control."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.errors import Conflict, Invalid, Refusal
from foundation.tenants.models import Agent
from governance.reviews.decisions import LONGEST_REASON
from governance.rollouts.models import Rollout
from governance.rules import decisions
from governance.rules.explanations import score_in_words, still_needed
from governance.rules.models import CLOSED, LIVE, Status, described_rules, readable_rules
from governance.rules.neighbours import clashes_of, conflicts_of, merge_offers
from governance.rules.proposals import merge_rule
from governance.rules.replay import Replay, replay, shadowing
from governance.rules.risk import concerns_in
from governance.rules.voting import votes_on
from memwarden.console.rules.listing import RULES, scope_in_words, state_badges
from memwarden.console.rules.timeline import changes_in_words, timeline_of
from memwarden.console.shell.forms import Form
from memwarden.console.shell.pages import FormPage
from memwarden.console.shell.paging import paged
from memwarden.console.shell.queue import next_in_queue

_VOTES_PER_PAGE = 10
_RULES_AROUND = 8


class DecisionForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    reason = forms.CharField(
        label=gettext_lazy("Reason"),
        required=False,
        max_length=LONGEST_REASON,
        widget=forms.Textarea({"rows": 2, "data-key": "w"}),
    )
    percent = forms.IntegerField(
        label=gettext_lazy("Share served (%)"),
        required=False,
        min_value=1,
        max_value=100,
        help_text=gettext_lazy("Below 100, the rest is a control group and the effect can be measured."),
    )
    agents = forms.ModelMultipleChoiceField(
        Agent.objects.order_by("slug"),
        label=gettext_lazy("Only these agents"),
        required=False,
        to_field_name="slug",
        widget=forms.CheckboxSelectMultiple,
        help_text=gettext_lazy("With none ticked, all of them."),
    )

    def __init__(self, *args: Any, reached: list[Agent], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["agents"]
        field.queryset = field.queryset.filter(id__in=[agent.id for agent in reached])
        self.has_choice_of_agents = len(reached) > 1


def _what_people_did(past: Replay) -> list[tuple[str, int]]:
    return [
        (_("Edited, and fixed"), past.fixed),
        (_("Edited otherwise"), past.edited - past.fixed),
        (_("Rejected"), past.rejected),
        (_("Approved unchanged"), past.approved),
    ]


class RulePage(FormPage):
    template_name = "console/rules/rule.html"
    crumbs = [RULES]
    form_class = DecisionForm

    def load(self, rule_id: UUID) -> None:
        self.rule = described_rules().get(id=rule_id)
        self.rollout = Rollout.objects.filter(target_id=rule_id).order_by("-created_at").first()
        self.title = _("Review a rule") if self.rule.status == Status.CANDIDATE else _("Rule")

    def form_arguments(self) -> dict[str, Any]:
        reached = self.rule.current.reach.agents
        initial: dict[str, Any] = {"revision": self.rule.latest, "percent": 100}
        if self.rollout and self.rule.status == Status.ACTIVE:
            chosen = [agent.slug for agent in reached if agent.id in self.rollout.agent_ids]
            initial |= {"percent": self.rollout.percent, "agents": chosen}
        return {"reached": reached, "initial": initial}

    def context(self) -> dict[str, Any]:
        rule = self.rule
        votes = votes_on(rule).select_related("feedback__space", "feedback__agent")
        is_open, was_served = rule.status not in CLOSED, self.rollout and self.rollout.percent
        past = replay(rule) if is_open else None
        return {
            "rule": rule,
            "version": rule.current,
            "is_live": rule.status in LIVE,
            "state": state_badges(rule),
            "scope": scope_in_words(rule),
            "score": score_in_words(rule),
            "needs": still_needed(rule),
            "concerns": concerns_in(rule.current.text),
            "bar": decisions.why_not_approve(self.actor, rule),
            "votes": paged(
                self.request, votes.order_by("supports", "-feedback__created_at"), _VOTES_PER_PAGE
            ),
            "replay": past,
            "replay_parts": past and _what_people_did(past),
            "shadow": shadowing(rule) if rule.status == Status.APPROVED else None,
            "conflicts": conflicts_of(rule) if is_open else [],
            "clashes": clashes_of(rule) if is_open else [],
            "offers": merge_offers(rule),
            "served_beside": self._served_beside(),
            "replacements": readable_rules().filter(replaces=rule).exclude(status__in=CLOSED),
            "measured": self.rollout if was_served else None,
            "timeline": timeline_of(rule),
        }

    def _served_beside(self) -> list[Any]:
        active = readable_rules().filter(self.rule.current.reach.overlapping(), status=Status.ACTIVE)
        others = active.exclude(id__in={self.rule.id, self.rule.replaces_id or self.rule.id})
        return list(others.order_by("-id")[:_RULES_AROUND])[::-1]

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        actor, rule, revision, reason = self.actor, self.rule, data["revision"], data["reason"]
        step, _colon, other_id = self.pressed.partition(":")
        if step in ("approve_and_activate", "activate") and not data["percent"]:
            raise Invalid(_("Give a percentage from 1 to 100."), field="percent")
        rollout = {"percent": data["percent"], "agents": list(data["agents"])}
        match step:
            case "approve":
                decisions.approve_rule(actor, rule, revision, reason=reason)
                return self._advance(_("The rule is approved, and runs in shadow."))
            case "approve_and_activate":
                decisions.approve_rule(actor, rule, revision, reason=reason, **rollout)
                return self._advance(_("The rule is approved, and active at %(percent)d%%.") % rollout)
            case "reject":
                decisions.reject_rule(actor, rule, revision, reason=reason)
                return self._advance(_("The rule is rejected."))
            case "keep":
                decisions.keep_rule(actor, rule, revision)
                return self._advance(_("The rule stays as it is."))
            case "merge":
                into = next((offer for offer in merge_offers(rule) if str(offer.id) == other_id), None)
                if into is None:
                    raise Conflict(_("That merge is not on offer any more."))
                merge_rule(actor, rule, revision, into=into)
                return self.done(_("The two rules are merged."), reverse("admin:rule", args=[into.id]))
            case "activate":
                decisions.activate_rule(actor, rule, revision, **rollout)
                return self.done(_("The rule is active at %(percent)d%%.") % rollout, self.request.path)
            case "retire":
                decisions.retire_rule(actor, rule, revision, reason=reason or _("Retired from its page."))
                return self.done(_("The rule is retired."), self.request.path)
            case "reopen":
                decisions.reopen_rule(actor, rule, revision, reason=reason)
                return self.done(_("The rule is a candidate again."), self.request.path)
        raise Invalid(_("Choose a decision."))

    def _advance(self, notice: str) -> HttpResponseBase:
        return self.done(notice, next_in_queue(self.request))

    def refused(self, refusal: Refusal) -> HttpResponseBase:
        """After a stale decision the page shows what changed, so the form now names the latest revision."""
        self.load(**self.kwargs)
        for rival in conflicts_of(self.rule):
            refusal.detail = refusal.detail.replace(str(rival.id), f"“{rival}”")
        seen = self.rule.versions.filter(number=self.form.cleaned_data["revision"]).first()
        if refusal.field != "revision" or seen is None:
            return super().refused(refusal)
        typed = self.request.POST.copy()
        typed["revision"] = str(self.rule.latest)
        self.form = DecisionForm(data=typed, **self.form_arguments())
        return self.render(changed_meanwhile=changes_in_words(seen, self.rule.current), is_stale=True)

"""Writing a rule: proposing one, editing one, or proposing its replacement."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.access.actors import REVIEWERS
from foundation.errors import Invalid
from foundation.spaces.models import Space
from foundation.spaces.scope import Subject
from governance.reviews.models import Risk
from governance.rules.checks import FEATURE_NAMES, LONGEST_PHRASE, Check
from governance.rules.instructions import LONGEST_WORDING
from governance.rules.models import LIVE, Rule, readable_rules
from governance.rules.proposals import edit_rule, propose_rule
from governance.rules.reach import Level
from memwarden.console.rules.listing import RULES
from memwarden.console.shell.forms import Form, agent_field
from memwarden.console.shell.pages import FormPage


class WordingForm(Form):
    text = forms.CharField(
        label=gettext_lazy("Wording"),
        max_length=LONGEST_WORDING,
        widget=forms.Textarea,
        help_text=gettext_lazy("The agent reads this as it stands."),
    )
    level = forms.ChoiceField(label=gettext_lazy("Applies to"), choices=Level.choices[1:])
    scene = forms.CharField(
        label=gettext_lazy("Scene"),
        required=False,
        max_length=64,
        help_text=gettext_lazy("Empty for every scene."),
    )
    risk = forms.ChoiceField(
        label=gettext_lazy("Risk"),
        required=False,
        choices=[("", gettext_lazy("Judge by the wording")), *Risk.choices],
        help_text=gettext_lazy("Authority, publishing, money and personal data are high, and need an admin."),
    )
    expires_at = forms.DateTimeField(label=gettext_lazy("Expires"), required=False)
    feature = forms.ChoiceField(
        label=gettext_lazy("Count"),
        required=False,
        choices=[("", gettext_lazy("No check")), *FEATURE_NAMES.items()],
    )
    phrase = forms.CharField(label=gettext_lazy("Phrase"), required=False, max_length=LONGEST_PHRASE)
    at_least = forms.IntegerField(label=gettext_lazy("At least"), required=False, min_value=0)
    at_most = forms.IntegerField(
        label=gettext_lazy("At most"), required=False, min_value=0, help_text=gettext_lazy("0 forbids it.")
    )

    def __init__(self, *args: Any, for_subject: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if for_subject:
            self.fields["level"] = forms.ChoiceField(label=self.fields["level"].label, choices=Level.choices)


class ReplacementForm(WordingForm):
    new_from_today = forms.BooleanField(
        label=gettext_lazy("New from today"),
        required=False,
        help_text=gettext_lazy("Older feedback does not vote against it."),
    )


class ProposalForm(ReplacementForm):
    agent = agent_field()


class EditForm(WordingForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)


def _content(data: dict[str, Any]) -> dict[str, Any]:
    """The form's values as the arguments that proposing and editing share."""
    check = {
        name: data[name]
        for name in ("feature", "phrase", "at_least", "at_most")
        if data[name] not in ("", None)
    }
    if check and not data["feature"]:
        raise Invalid(_("Choose what to count, or leave the check empty."), field="feature")
    shared = {name: data[name] for name in ("text", "level", "scene", "expires_at")}
    return shared | {"risk": data["risk"] or None, "check": Check.parse(check) if check else None}


def _page_of(rule: Rule) -> str:
    return reverse("admin:rule", args=[rule.id])


class ProposeRule(FormPage):
    roles = REVIEWERS
    template_name = "console/rules/wording.html"
    title = submit_label = gettext_lazy("Propose a rule")
    intro = gettext_lazy("It is a candidate like any other: it needs evidence, and someone else's approval.")
    crumbs = [RULES]
    form_class: type[Form] = ProposalForm

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        rule = propose_rule(
            self.actor, data["agent"], new_from_today=data["new_from_today"], **_content(data)
        )
        return self.done(_("The rule is proposed."), _page_of(rule))


class FromRule(FormPage):
    """A form that starts from a rule as it stands."""

    roles = REVIEWERS
    template_name = "console/rules/wording.html"

    def load(self, rule_id: UUID) -> None:
        self.rule = readable_rules().get(id=rule_id)
        self.crumbs = [RULES, (str(self.rule), _page_of(self.rule))]

    def form_arguments(self) -> dict[str, Any]:
        version = self.rule.current
        shown = {"text": version.text, "level": version.level, "scene": version.scene}
        kept = {"revision": version.number, "expires_at": self.rule.expires_at}
        return {
            "initial": shown | kept | (version.machine_check or {}),
            "for_subject": version.level == Level.SUBJECT,
        }


class EditRule(FromRule):
    title = gettext_lazy("Edit a rule")
    form_class = EditForm

    def context(self) -> dict[str, Any]:
        return {"live_rule": self.rule if self.rule.status in LIVE else None}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        content = _content(data)
        if "expires_at" not in self.form.changed_data:
            del content["expires_at"]
        edit_rule(self.actor, self.rule, data["revision"], **content)
        return self.done(_("The rule is saved."), _page_of(self.rule))


class ReplaceRule(FromRule):
    title = submit_label = gettext_lazy("Propose a replacement")
    intro = gettext_lazy("The present rule stays in service until its replacement is active for everyone.")
    form_class = ReplacementForm

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        is_about_subject = data["level"] == Level.SUBJECT
        rule = propose_rule(
            self.actor,
            self.rule.agent,
            subject=Subject.of(Space.objects.get(id=self.rule.current.target_id))
            if is_about_subject
            else None,
            new_from_today=data["new_from_today"],
            replaces=self.rule,
            **_content(data),
        )
        return self.done(_("The replacement is proposed."), _page_of(rule))

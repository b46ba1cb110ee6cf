from django.urls import path
from django.utils.translation import gettext_lazy as _

from governance.feedback.models import Feedback
from governance.rules.models import Rule
from memwarden.console.rules import calibration, feedback, listing, queue, review, subject, wording
from memwarden.console.shell.areas import Area, Group, MenuEntry, Queue, SubjectTab

AREA = Area(
    urls=[
        path("rules/new/", wording.ProposeRule.as_view(), name="propose_rule"),
        path("rules/calibration/", calibration.CalibrationPage.as_view(), name="rule_calibration"),
        path("rules/<uuid:rule_id>/", review.RulePage.as_view(), name="rule"),
        path("rules/<uuid:rule_id>/edit/", wording.EditRule.as_view(), name="edit_rule"),
        path("rules/<uuid:rule_id>/replace/", wording.ReplaceRule.as_view(), name="replace_rule"),
        path("feedback/<uuid:feedback_id>/", feedback.FeedbackPage.as_view(), name="feedback"),
        path("subjects/<uuid:space_id>/rules/", subject.SubjectRules.as_view(), name="subject_rules"),
        path("subjects/<uuid:space_id>/rules/reset/", subject.ResetRules.as_view(), name="reset_rules"),
    ],
    menu=[
        MenuEntry(Group.BEHAVIOUR, _("Rules"), "rule", "admin:rules_rule_changelist", order=10),
        MenuEntry(
            Group.ACTIVITY, _("Feedback"), "rate_review", "admin:feedback_feedback_changelist", order=20
        ),
    ],
    lists={Rule: listing.RuleList, Feedback: feedback.FeedbackList},
    pages={Rule: "admin:rule", Feedback: "admin:feedback"},
    queues=[Queue("rules", _("Rule"), queue.waiting_rules, queue.describe_rule, queue.decide_rule)],
    subject_tabs=[SubjectTab(_("Rules"), "admin:subject_rules", order=70)],
)

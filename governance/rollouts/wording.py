"""A rollout's figures in words."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from governance.rollouts.comparison import Comparison, Metric, Verdict

METRICS = {
    Metric.EDIT: _("Edit rate"),
    Metric.APPROVAL: _("Approval rate"),
    Metric.VIOLATION: _("Violation rate"),
    Metric.FAILURE: _("Publish-failure rate"),
}
VERDICTS = {
    Verdict.WORSE: _("Worse"),
    Verdict.SUSPECT: _("Looks worse, unproven"),
    Verdict.BETTER: _("Better"),
    Verdict.NO_DIFFERENCE: _("No difference shown"),
    Verdict.NO_CONTROL: _("No control group"),
    Verdict.TOO_FEW: _("Too few to say"),
}


def figures(comparison: Comparison) -> str:
    exposed, control = comparison.exposed, comparison.control
    return gettext(
        "%(metric)s: %(exposed)s where served (%(exposed_hits)d of %(exposed_total)d), against %(control)s "
        "in the control (%(control_hits)d of %(control_total)d)."
    ) % {
        "metric": METRICS[comparison.metric],
        "exposed": f"{exposed.value:.0%}",
        "exposed_hits": exposed.hits,
        "exposed_total": exposed.total,
        "control": f"{control.value:.0%}",
        "control_hits": control.hits,
        "control_total": control.total,
    }

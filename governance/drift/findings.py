"""What an alert says moved, in words."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from governance.drift.models import Alert
from governance.drift.style import Finding
from governance.rollouts.comparison import Metric
from governance.rollouts.wording import METRICS

_MEANS = {
    "length": _("Characters in an output"),
    "sentence_length": _("Words in a sentence"),
    "word_length": _("Letters in a word"),
}
_SHARES = {
    "exclamations": _("Outputs with an exclamation mark"),
    "questions": _("Outputs with a question"),
    "commas": _("Outputs with a comma"),
    "dashes": _("Outputs with a dash"),
    "ellipses": _("Outputs with an ellipsis"),
    "contractions": _("Outputs with a contraction"),
    "emoji": _("Outputs with an emoji"),
    "digits": _("Outputs with a number"),
    "links": _("Outputs with a link"),
    "hashtags": _("Outputs with a hashtag"),
    "markup": _("Outputs with lists or Markdown"),
    "chinese": _("Outputs with Chinese"),
    "capitals": _("Outputs with a word in capitals"),
    "lower_case_start": _("Outputs that start in lower case"),
    "avoided_phrases": _("Outputs with a phrase that the persona avoids"),
    "most_characters": _("Outputs longer than the persona allows"),
    "no_emoji": _("Outputs with an emoji, which the persona forbids"),
    "judge": _("Outputs that the judge found out of character"),
    **{metric.value: METRICS[metric] for metric in Metric},
}


def described(alert: Alert) -> list[tuple[str, str, str]]:
    """For each finding: what was measured, and its value before and after."""
    return [_describe(Finding(**finding)) for finding in alert.findings]


def summary(alert: Alert) -> str:
    return "; ".join(
        f"{what}: {before} → {after}" if before else f"{what}: {after}"
        for what, before, after in described(alert)
    )


def _describe(finding: Finding) -> tuple[str, str, str]:
    kind, _colon, word = finding.measure.partition(":")
    what = gettext("Outputs with “%s”") % word if word else str((_MEANS | _SHARES)[kind])
    style = ".1f" if kind in _MEANS else ".0%"
    return what, "" if finding.before is None else format(finding.before, style), format(finding.after, style)

"""A rule's standing in plain words."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance.rules.models import Rule
from governance.rules.voting import standing_of, thresholds_of


def still_needed(rule: Rule) -> list[str]:
    """Empty for a rule that is ready."""
    stands = standing_of(rule)
    votes, drafts, people = stands.votes_needed, stands.drafts_needed, stands.people_needed
    needs = {
        ngettext("%d more supporting vote", "%d more supporting votes", votes): votes,
        ngettext("support on %d more draft", "support on %d more drafts", drafts): drafts,
        ngettext("support from %d more person", "support from %d more people", people): people,
    }
    wording = [] if rule.current.text else [_("a new wording")]
    return wording + [need % count for need, count in needs.items() if count]


def score_in_words(rule: Rule) -> str:
    if not rule.support:
        return _("No feedback supports it yet.")
    thresholds = thresholds_of(rule)
    return ngettext(
        "The only vote supports it, so we can be %(sure)d%% sure that at least %(score)d%% "
        "of such feedback would agree. The policy asks for %(needed)d%%.",
        "%(support)d of %(votes)d votes support it, so we can be %(sure)d%% sure that at least %(score)d%% "
        "of such feedback would agree. The policy asks for %(needed)d%%.",
        rule.support + rule.oppose,
    ) % {
        "support": rule.support,
        "votes": rule.support + rule.oppose,
        "sure": round(100 * thresholds.confidence),
        "score": round(100 * rule.score),
        "needed": round(100 * thresholds.min_score),
    }

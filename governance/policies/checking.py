"""Judging a text or an action by a policy."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from governance.policies.document import PolicyDocument
from governance.policies.phrases import Wording
from governance.runs.violations import Violation

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SEPARATOR = re.compile(r"[.:]")


@dataclass(frozen=True, slots=True)
class Judgement:
    violations: list[Violation]
    needs_approval: bool


def judge(document: PolicyDocument, *, text: str = "", action: str = "") -> Judgement:
    conduct, violations = document.conduct, []
    if text and (conduct.forbidden_topics or conduct.forbidden_claims):
        wording = Wording(text)
        violations += [
            Violation("policy", "forbidden_topics", _("Mentions the forbidden topic “%s”.") % topic)
            for topic in conduct.forbidden_topics
            if wording.mentions(topic)
        ]
        violations += [
            Violation("policy", "forbidden_claims", _("Makes the forbidden claim “%s”.") % claim)
            for claim in conduct.forbidden_claims
            if wording.claims(claim)
        ]
    return Judgement(violations, bool(action) and _needs_approval(conduct.actions_needing_approval, action))


def _needs_approval(listed: list[str], action: str) -> bool:
    spellings = [Wording(_SEPARATOR.sub(" ", action)), Wording(_in_words(action))]
    return any(
        name == "*" or any(each.mentions(_in_words(name)) or each.mentions(name) for each in spellings)
        for name in listed
    )


def _in_words(name: str) -> str:
    return _SEPARATOR.sub(" ", _CAMEL_HUMP.sub(" ", name))

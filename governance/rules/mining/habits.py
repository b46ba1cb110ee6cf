"""Finds the habits in a set of edits.

Editors change many words for reasons of their own, and among thousands of words some are cut four times
out of four by luck. So a habit must be likelier than ordinary editing by more than the number of things
that had the chance. The strongest is taken first and accounts for its words, so that it is found once.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import regex

from governance.rules.checks import Check
from governance.rules.features import Features, is_unspaced
from governance.rules.mining.edits import Edit, Span, group_into_families
from governance.rules.mining.suspects import (
    Suspect,
    feature_suspects,
    is_recurring,
    phrase_suspects,
)

_MOST_SUSPECTS = 300
_NEARLY_ALL = 0.75
_LENGTH_LIMITS = (
    *(20, 30, 50, 80, 100, 120, 140, 160, 200, 240),
    *(280, 350, 400, 500, 600, 800, 1000, 1500, 2000),
)
_A_REAL_CUT = 0.7
# Characters of a cut that other habits can account for; more is a matter of length as well.
_STOCK_PHRASES = 150
_CLAUSE_END = regex.compile(r"[,.:!?] |[，。：！？]")
_TRAILING_MARKS = regex.compile(r"[!！]*")


@dataclass(frozen=True, slots=True)
class Habit:
    check: Check
    replacement: str = ""
    in_chinese: bool = False


def mine(edits: Sequence[Edit]) -> list[Habit]:
    group_into_families(edits)
    possible = [*phrase_suspects(edits, added=False), *phrase_suspects(edits, added=True)]
    possible += [suspect for suspect in feature_suspects(edits) if len(suspect.shown) > len(suspect.against)]
    suspects = sorted(filter(Suspect.stands_out, possible), key=_strength, reverse=True)
    del suspects[_MOST_SUSPECTS:]
    suspects = [suspect for suspect in suspects if not _is_two_habits(suspect, suspects)]
    in_chinese = 2 * sum(is_chinese(edit.draft) for edit in edits) > len(edits)
    habits = []
    for suspect in suspects:
        if suspect.stands_out():
            whole = _whole_of(suspect, [other for other in suspects if other.added == suspect.added])
            replacement = _replacement(whole) if whole.check.phrase and not whole.added else ""
            _account_for(suspect)
            _account_for(whole)
            habits.append(Habit(whole.check, replacement, in_chinese))
        elif suspect.check.phrase and not suspect.unexplained():
            _account_for(suspect)
    if length := _length_limit(edits):
        habits.append(Habit(length, in_chinese=in_chinese))
    return habits


def _strength(suspect: Suspect) -> tuple[bool, int, bool, float, str]:
    """Exclamation marks wait for the phrases that they may belong to.

    Removals go before additions of equal support, so that a replacement is found as one habit.
    """
    net, is_mark = len(suspect.shown) - len(suspect.against), suspect.check.feature == "exclamation"
    return not is_mark, net, not suspect.added, _width(suspect), suspect.check.wording


def _width(suspect: Suspect) -> float:
    return fmean(end - start for spans in suspect.shown.values() for start, end in spans)


def _is_two_habits(whole: Suspect, suspects: list[Suspect]) -> bool:
    """Two phrases may stand side by side in every draft. Editors then often keep one and cut the other."""
    phrase = whole.check.phrase
    breaks = [] if whole.added else [match.end() for match in _CLAUSE_END.finditer(phrase)]
    halves = {Features(half).wording for at in breaks for half in (phrase[:at], phrase[at:])}
    for part in suspects:
        if not part.added and part.check.phrase and part.check.wording in halves:
            kept_alone = sum(
                whole.check.count_in(edit.draft) == part.check.count_in(edit.draft) == 1
                and not whole.check.count_in(edit.final)
                for edit in part.against
            )
            if kept_alone >= max(2, len(whole.shown) / 20):
                return True
    return False


def _whole_of(part: Suspect, suspects: list[Suspect]) -> Suspect:
    """The widest habit that covers this one in nearly all its edits: "it is worth noting", not "noting".

    A sign-off or greeting that is always in the same words is better stated as those words.
    """

    def covers(whole: Suspect) -> bool:
        open_spans = whole.unexplained()
        meets = [_overlap(spans, open_spans.get(edit, [])) for edit, spans in part.shown.items()]
        more_words = len(whole.check.wording.split()) - len(part.check.wording.split())
        if whole.check.phrase and (more_words == 1 or not part.check.phrase) and 2 * sum(meets) > len(meets):
            # Where one of its words also stands next to it, the alignment may have kept the wrong one.
            meets = [bool(whole.check.count_in(edit.sides(added=part.added)[0])) for edit in part.shown]
        most_against = len(part.against) + max(1, len(part.shown) // 8)
        return sum(meets) >= _NEARLY_ALL * len(meets) and len(whole.against) <= most_against

    def merit(each: Suspect) -> float:
        return _width(each) * (1 if each.check.phrase else _NEARLY_ALL)

    return max([part, *filter(covers, suspects)], key=merit)


def _overlap(some: list[Span], others: list[Span]) -> bool:
    return any(start < to and since < end for start, end in some[:20] for since, to in others[:20])


def _account_for(suspect: Suspect) -> None:
    for edit, spans in suspect.shown.items():
        side = edit.sides(added=suspect.added)[0]
        for start, end in spans:
            marks = _TRAILING_MARKS.match(side.text, end)
            side.explain(start, marks.end() if marks else end, by_phrase=bool(suspect.check.phrase))


def _replacement(suspect: Suspect) -> str:
    """What most editors wrote in the phrase's place, if they agree."""
    written: Counter[str] = Counter()
    places = []
    for edit, spans in suspect.shown.items():
        for old, (start, end) in edit.changes:
            if start < end and _overlap(spans, [old]):
                text = edit.final.text[start:end]
                written[text] += 1
                places.append((edit, text, start, end))
                break
    replacement, count = max(written.items(), key=lambda item: item[1], default=("", 0))
    if 2 * count <= len(suspect.shown):
        return ""
    for edit, text, start, end in places:
        if replacement.lower() in text.lower():
            edit.final.explain(start, end)
    return " ".join(replacement.split())


def _length_limit(edits: Sequence[Edit]) -> Check | None:
    """A length that long drafts are cut down to, by more than the other habits account for."""
    best, best_net = None, 0
    for limit in _LENGTH_LIMITS:
        cut, trimmed, against = [], 0, 0
        for edit in edits:
            before, after = len(edit.draft.text.strip()), len(edit.final.text.strip())
            left = before - min(edit.draft.explained.count(1), _STOCK_PHRASES)
            if after > limit:
                against += 1
            elif left > limit and after <= _A_REAL_CUT * left:
                cut.append(edit)
            elif left > limit:
                trimmed += 1
        if is_recurring(cut) and len(cut) > trimmed and (net := len(cut) - 3 * against) > best_net:
            best, best_net = Check(feature="characters", at_most=limit), net
    return best


def is_chinese(text: Features) -> bool:
    return 2 * sum(is_unspaced(word.text) for word in text.words) > len(text.words)

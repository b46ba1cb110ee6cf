"""Everything that could be a habit, with the edits for and against it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import log, sqrt

from governance.rules.checks import LONGEST_PHRASE, Check, Feature
from governance.rules.mining.edits import Edit, Side, Span

# What we suppose of a habit: that editors follow it this often.
FOLLOWED = 0.9
LEAST_DRAFTS = 2
_MOST_WORDS = 30
_MARKS: tuple[Feature, ...] = ("emoji", "hashtag", "link", "exclamation")
_FRAMES: tuple[Feature, ...] = ("greeting", "sign_off")


@dataclass
class Suspect:
    check: Check
    added: bool
    # Where it is, in each edit that removed (or added) it.
    shown: dict[Edit, list[Span]] = field(default_factory=dict)
    against: list[Edit] = field(default_factory=list)

    def unexplained(self) -> dict[Edit, list[Span]]:
        """The supporting edits that no habit found so far accounts for."""
        return {
            edit: spans
            for edit, spans in self.shown.items()
            if not all(edit.sides(added=self.added)[0].is_explained(*span) for span in spans)
        }

    def weight(self, shown: dict[Edit, list[Span]]) -> float:
        """The log of how much likelier these edits are with the habit than by ordinary editing alone."""
        size = len(self.check.wording.split())
        ratios = defaultdict(list)
        for edit, spans in shown.items():
            chance = edit.sides(added=self.added)[0].chance_of_change(besides=size * len(spans))
            ratios[edit.family].append(log(FOLLOWED / min(chance, FOLLOWED)))
        for edit in self.against:
            chance = edit.sides(added=self.added)[0].chance_of_change()
            ratios[edit.family].append(log((1 - FOLLOWED) / (1 - min(chance, FOLLOWED))))
        return sum(sum(family) / sqrt(len(family)) for family in ratios.values())


def is_recurring(shown: Sequence[Edit] | dict[Edit, list[Span]]) -> bool:
    return len({edit.draft.text for edit in shown}) >= LEAST_DRAFTS


def feature_suspects(edits: Sequence[Edit]) -> Iterator[Suspect]:
    for feature in _MARKS + _FRAMES:
        yield _tried(Check(feature=feature, at_least=1), edits)
        limits = range(4) if feature in _MARKS else [0]
        capped = (_tried(Check(feature=feature, at_most=limit), edits) for limit in limits)
        yield max(capped, key=lambda suspect: len(suspect.shown) - len(suspect.against))


def _tried(check: Check, edits: Sequence[Edit]) -> Suspect:
    suspect = Suspect(check, added=check.at_least > 0)
    for edit in edits:
        if check.is_broken_by(edit.final):
            suspect.against.append(edit)
        elif check.is_broken_by(edit.draft):
            suspect.shown[edit] = edit.sides(added=suspect.added)[0].spans_of(check.feature)
    return suspect


def phrase_suspects(edits: Sequence[Edit], *, added: bool) -> tuple[list[Suspect], int]:
    """The phrases that mostly went (or came), and how many different words had the chance to."""
    holders = defaultdict(list)
    for edit in edits:
        for word in set(edit.final.texts):
            holders[word].append(edit)
    suspects = []
    for words, places in _recurring_changes(edits, added=added):
        wording = "".join(f" {word} " for word in words)
        shown = {edit: at for edit, at in places.items() if wording not in edit.sides(added=added)[1].wording}
        if not is_recurring(shown) or (added and 2 * len(shown) <= len(holders[words[0]]) - len(shown)):
            continue
        if added:
            against = [edit for edit in edits if wording not in edit.final.wording]
        else:
            rarest = min((holders[word] for word in words), key=len)
            against = [edit for edit in rarest if wording in edit.final.wording]
        edit, [(start, end), *_] = next(iter(shown.items()))
        phrase = " ".join(edit.sides(added=added)[0].text[start:end].split())
        if len(shown) > len(against) and len(phrase) <= LONGEST_PHRASE:
            bounds = {"at_least": 1} if added else {"at_most": 0}
            check = Check.model_validate({"feature": "phrase", "phrase": phrase, **bounds})
            if check.wording == wording:
                suspects.append(Suspect(check, added, shown, against))
    # Words that changed in just the same edits had one chance between them.
    changed_in = defaultdict(set)
    for edit in edits:
        side = edit.sides(added=added)[0]
        for word in filter(side.is_changed, side.words):
            changed_in[word.text].add(edit)
    return suspects, len({frozenset(each) for each in changed_in.values() if len(each) >= LEAST_DRAFTS})


def _recurring_changes(
    edits: Sequence[Edit], *, added: bool
) -> Iterator[tuple[tuple[str, ...], dict[Edit, list[Span]]]]:
    """Each run of changed words that recurs, grown a word at a time from the shorter ones that do."""
    starts: list[tuple[Edit, Side, int]] = [
        (edit, side, start)
        for edit in edits
        for side in edit.sides(added=added)[:1]
        for start in range(len(side.words))
    ]
    for length in range(1, _MOST_WORDS + 1):
        grouped = defaultdict(list)
        for edit, side, start in starts:
            if start + length <= len(side.words) and side.is_changed(side.words[start + length - 1]):
                grouped[side.texts[start : start + length]].append((edit, side, start))
        starts = []
        for words, found in grouped.items():
            if len(found) >= LEAST_DRAFTS and is_recurring([edit for edit, _, _ in found]):
                starts += found
                places = defaultdict(list)
                for edit, side, start in found:
                    places[edit].append((side.words[start].start, side.words[start + length - 1].end))
                yield words, places

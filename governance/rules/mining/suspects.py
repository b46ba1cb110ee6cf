"""Everything that could be a habit, with the edits for and against it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import log, sqrt
from typing import NamedTuple

from governance.rules.checks import LONGEST_PHRASE, Check, Feature
from governance.rules.features import Features
from governance.rules.mining.edits import Edit, Side, Span

# What we suppose of a habit: that editors follow it this often.
FOLLOWED = 0.9
LEAST_DRAFTS = 2
_MARGIN = 0.5
_MOST_WORDS = 24
# Of one word in one edit.
_MOST_PLACES = 20
_MARKS: tuple[Feature, ...] = ("emoji", "hashtag", "link", "exclamation")
_FRAMES: tuple[Feature, ...] = ("greeting", "sign_off")


@dataclass
class Suspect:
    check: Check
    added: bool
    # Where it is, in each edit that removed (or added) it.
    shown: dict[Edit, list[Span]] = field(default_factory=dict)
    against: list[Edit] = field(default_factory=list)
    # How many things like it had the chance to look like a habit.
    chances: int = 1

    def unexplained(self) -> dict[Edit, list[Span]]:
        """The supporting edits that no habit found so far accounts for."""
        is_phrase, allowed = bool(self.check.phrase), self.check.at_most or 0

        def left_over(side: Side, spans: list[Span]) -> int:
            return sum(not side.is_explained(*span, is_phrase=is_phrase) for span in spans)

        shown = self.shown.items()
        return {edit: at for edit, at in shown if left_over(edit.sides(added=self.added)[0], at) > allowed}

    def stands_out(self) -> bool:
        shown, words = self.unexplained(), len(self.check.wording.split())
        return is_recurring(shown) and _is_beyond_luck(shown, self.against, words, self.added, self.chances)


def _is_beyond_luck(
    shown: dict[Edit, list[Span]], against: Sequence[Edit], words: int, added: bool, chances: int
) -> bool:
    """Whether a habit makes these edits likelier than ordinary editing does, by more than `chances` times."""
    ratios = defaultdict(list)
    for edit, spans in shown.items():
        chance = edit.sides(added=added)[0].chance_of_change(besides=words * len(spans))
        ratios[edit.family].append(log(FOLLOWED / min(chance, FOLLOWED)))
    for edit in against:
        chance = edit.sides(added=added)[0].chance_of_change()
        ratios[edit.family].append(log((1 - FOLLOWED) / (1 - min(chance, FOLLOWED))))
    return sum(sum(family) / sqrt(len(family)) for family in ratios.values()) > log(chances) + _MARGIN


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


def phrase_suspects(edits: Sequence[Edit], *, added: bool) -> Iterator[Suspect]:
    """The phrases that mostly went, or mostly came."""
    holders, chances = defaultdict(list), _chances(edits, added=added)
    for edit in edits:
        for word in set(edit.final.texts):
            holders[word].append(edit)
    for words, places in _recurring_changes(edits, added=added):
        if not _is_beyond_luck(places, (), len(words), added, chances):  # Even with nothing against it.
            continue
        wording = "".join(f" {word} " for word in words)
        shown = {edit: at for edit, at in places.items() if wording not in edit.sides(added=added)[1].wording}
        if added:
            keeping = (edit for edit in edits if wording not in edit.final.wording)
        else:
            rarest = min((holders[word] for word in words), key=len)
            keeping = (edit for edit in rarest if wording in edit.final.wording)
        against = list(islice(keeping, len(shown)))
        if len(shown) > len(against):
            edit, [(start, end), *_] = next(iter(shown.items()))
            phrase = " ".join(edit.sides(added=added)[0].text[start:end].split())
            if len(phrase) <= LONGEST_PHRASE and Features(phrase).wording == wording:
                check = Check(
                    feature="phrase", phrase=phrase, at_least=int(added), at_most=None if added else 0
                )
                yield Suspect(check, added, shown, against, chances)


def _chances(edits: Sequence[Edit], *, added: bool) -> int:
    """Words that changed in just the same edits had one chance between them."""
    changed_in = defaultdict(set)
    for edit in edits:
        side = edit.sides(added=added)[0]
        for word in filter(side.is_changed, side.words):
            changed_in[word.text].add(edit)
    return len({frozenset(each) for each in changed_in.values() if len(each) >= LEAST_DRAFTS}) or 1


class _Place(NamedTuple):
    edit: Edit
    side: Side
    start: int

    def changed_word(self, offset: int) -> str | None:
        number = self.start + offset
        is_changed = 0 <= number < len(self.side.words) and self.side.is_changed(self.side.words[number])
        return self.side.texts[number] if is_changed else None


def _recurring_changes(
    edits: Sequence[Edit], *, added: bool
) -> Iterator[tuple[tuple[str, ...], dict[Edit, list[Span]]]]:
    """Each run of changed words that recurs, unless a longer one recurs in all the same places."""
    growing = _by_next_word(list(_changed_places(edits, added=added)), 0)
    for length in range(1, _MOST_WORDS + 1):
        longer = []
        for places in growing:
            before = {place.changed_word(-1) for place in places}
            if len(before) == 1 and None not in before:
                continue
            extended = _by_next_word(places, length) if length < _MOST_WORDS else []
            longer += extended
            if all(len(each) < len(places) for each in extended):
                spans = defaultdict(list)
                for edit, side, start in places:
                    spans[edit].append((side.words[start].start, side.words[start + length - 1].end))
                _, side, start = places[0]
                yield side.texts[start : start + length], spans
        growing = longer


def _changed_places(edits: Sequence[Edit], *, added: bool) -> Iterator[_Place]:
    for edit in edits:
        side, seen = edit.sides(added=added)[0], Counter[str]()
        for start, word in enumerate(side.words):
            if side.is_changed(word) and seen[word.text] < _MOST_PLACES:
                seen[word.text] += 1
                yield _Place(edit, side, start)


def _by_next_word(places: list[_Place], offset: int) -> list[list[_Place]]:
    grouped = defaultdict(list)
    for place in places:
        if word := place.changed_word(offset):
            grouped[word].append(place)
    return [group for group in grouped.values() if is_recurring([place.edit for place in group])]

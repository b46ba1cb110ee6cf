"""Whether two sets of outputs differ in style. Every measure is a count, so a finding quotes nobody."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from foundation.text.sentences import sentence_spans
from foundation.text.terms import UNSPACED

BASELINE_OUTPUTS = 100
# The short window catches a gross change soon, and the long one a slight change at all.
WINDOWS = (30, 100)
_SHUFFLES = 3999
_MOST_SHUFFLES_AS_FAR = 1
_CHARACTERS_READ = 4000
_NOTABLE_Z = 2.5
_MOST_FINDINGS = 5

EMOJI = regex.compile(r"\p{Emoji_Presentation}|\p{Extended_Pictographic}\uFE0F")
_WORD = regex.compile(rf"(?V1)[{UNSPACED}]|[[\p{{L}}']--[{UNSPACED}]]+")
MARKS = {
    "exclamations": regex.compile("[!！]"),
    "questions": regex.compile("[?？]"),
    "commas": regex.compile("[,，]"),
    "dashes": regex.compile(r"[—–]|\s-\s"),
    "ellipses": regex.compile(r"\.\.\.|…"),
    "contractions": regex.compile(r"\p{L}['’]\p{L}"),
    "emoji": EMOJI,
    "digits": regex.compile(r"\d"),
    "links": regex.compile("https?://"),
    "hashtags": regex.compile(r"#\p{L}"),
    "markup": regex.compile(r"(?m)^ {0,8}(?:[-*#]|\d{1,3}\.) |\*\*|```"),
    "chinese": regex.compile(r"\p{Han}"),
    "capitals": regex.compile(r"\b\p{Lu}{3}"),
    "lower_case_start": regex.compile(r"\A\p{Ll}"),
}
# Words that tell how someone speaks and not what of: pronouns, links, hedges, courtesies, interjections.
_MANNER_WORDS = """
    i me my i'm i've i'll i'd we our us you your you're you've it it's that that's this they them there
    a an the and but or so because if when as also too then though however of to in for with on at about
    is are was be been have had do did can could will would should must might may not no don't can't
    what how why any some all just really very super totally definitely absolutely actually maybe perhaps
    always never still even much lot more like sure sounds glad hope please thanks thank sorry apologize
    yes yeah yep ok okay oh wow hey hi hello dear great awesome cool amazing nice good love gonna wanna let's
    我 你 您 们 的 了 吗 呢 吧 啊 呀 哦 啦 嘛 哈 请 谢 歉 很 太 不 也 就 但 亲
""".split()  # noqa: SIM905
_SIZES = ("length", "sentence_length", "word_length")
MEASURES = (*_SIZES, *MARKS, *(f"word:{word}" for word in _MANNER_WORDS))


@dataclass(frozen=True, slots=True)
class Finding:
    """A mean for the three sizes; for any other measure, the share of outputs that show it."""

    measure: str
    before: float | None
    after: float


def style_shift(baseline: Sequence[str], later: Sequence[str]) -> list[Finding]:
    """What has moved most by the end of `later`, or nothing if chance explains it."""
    if len(later) < min(WINDOWS):
        return []
    before, after = ([_measure(text) for text in texts] for texts in (baseline, later[-max(WINDOWS) :]))
    shifts = (_shift(before, after[-size:]) for size in WINDOWS if len(after) >= size)
    return next(filter(None, shifts), [])


def _shift(baseline: list[list[float]], recent: list[list[float]]) -> list[Finding]:
    """A permutation test: shuffling the outputs between the two sets must almost never move them as far."""
    raw = np.array(baseline + recent)
    scaled = raw.copy()
    scaled[:, : len(_SIZES)] = np.log1p(scaled[:, : len(_SIZES)])
    scaled -= scaled.mean(axis=0)
    scaled /= np.maximum(scaled.std(axis=0), 1e-9) * np.sqrt(len(baseline) * len(recent) / len(raw))

    is_recent = np.arange(len(raw)) >= len(baseline)
    shuffled = np.random.default_rng(0).permuted(np.tile(is_recent, (_SHUFFLES, 1)), axis=1)
    z = is_recent @ scaled
    if (_distance(shuffled @ scaled) >= _distance(z)).sum() > _MOST_SHUFFLES_AS_FAR:
        return []
    first, *others = np.argsort(-np.abs(z), kind="stable")[:_MOST_FINDINGS]
    before, after = raw[~is_recent].mean(axis=0), raw[is_recent].mean(axis=0)
    moved = [first, *(index for index in others if abs(z[index]) >= _NOTABLE_Z)]
    return [Finding(MEASURES[index], float(before[index]), float(after[index])) for index in moved]


def _distance(z: NDArray[np.float64]) -> NDArray[np.float64]:
    """Small moves count for nothing, so that one changed habit is not lost among many steady ones."""
    return np.asarray((np.maximum(np.abs(z) - 1, 0) ** 2).sum(axis=-1))


def _measure(text: str) -> list[float]:
    head = text[:_CHARACTERS_READ]
    words = Counter(_WORD.findall(head.lower().replace("’", "'")))
    count = max(words.total(), 1)
    letters = sum(len(word) * times for word, times in words.items())
    return [
        len(text),
        count / max(len(sentence_spans(head)), 1),
        letters / count,
        *(bool(mark.search(head)) for mark in MARKS.values()),
        *(word in words for word in _MANNER_WORDS),
    ]

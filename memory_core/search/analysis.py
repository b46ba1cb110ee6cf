"""What the index keeps of a text: hashes of its terms and a few traits, never the words."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntFlag, auto
from hashlib import blake2b
from typing import NamedTuple

from foundation.text.embedder import EmbedderSettings, OnnxEmbedder, Vectors, current_embedder
from foundation.text.hashing import hashed_number
from foundation.text.terms import gist, terms, words

# Raise this when terms, traits or gists change: stored passages are then analysed again in the background.
ANALYZER = 1


class Trait(IntFlag):
    ASKS = auto()
    ENDS_ASKING = auto()
    TELLS_EVENT = auto()
    STATES_PREFERENCE = auto()
    GIVES_TIME = auto()
    GIVES_NUMBER = auto()
    GIVES_NAME = auto()


def _vocabulary(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_TRAIT_WORDS = {
    Trait.STATES_PREFERENCE: _vocabulary(
        """prefer prefers preferred preference dislike dislikes hate hates detest loathe avoid avoids refuse
        refuses allergic allergy allergies intolerant intolerance aversion averse never only strict strictly
        cannot can't vegan vegetarian pescatarian halal kosher diabetic afraid fear phobia favorite
        favourite wheelchair disabled disability pregnant asthma coeliac celiac epilepsy"""
    ),
    Trait.GIVES_TIME: _vocabulary(
        """yesterday today tonight tomorrow ago last next recently lately since soon upcoming day days week
        weeks weekend weekends month months year years hour hours minutes monday tuesday wednesday thursday
        friday saturday sunday january february march april june july august september october november
        december"""
    ),
    Trait.GIVES_NUMBER: _vocabulary(
        "two three four five six seven eight nine ten once twice few couple first second third"
    ),
}
_TRAIT_PATTERNS = {
    Trait.ASKS: re.compile(r"[?？]"),
    Trait.TELLS_EVENT: re.compile(
        r"(?:I|[Ww]e)(?:['’]ve| have| had)?(?: \w+ly| just| also| even)? "
        r"(?:\w+ed|went|got|took|made|had|bought|saw|met|found|began|ran|won|lost|did|was|were|been|gave|wrote)\b"
        r"|我.{0,6}[了过]"
    ),
    Trait.STATES_PREFERENCE: re.compile(
        r"n(?:ot|['’]t) (?:like|enjoy|want|eat|use|drink|interested)|喜欢|讨厌|过敏|不吃|吃素"
    ),
    Trait.GIVES_TIME: re.compile(r"[年月周]|[昨今明前]天|最近"),
    Trait.GIVES_NUMBER: re.compile(r"[0-9]"),
    Trait.GIVES_NAME: re.compile(r" (?<=[a-z] )[A-Z][a-z]|[\"“《]"),
}
_TRAIT_HEAD = 600
_SMALL_TALK = _vocabulary(
    """hi hello hey ok okay yes yeah yep no nope sure thanks thank lot much great good nice cool fine got
    noted welcome bye goodbye morning evening please sounds right alright understood"""
)
_FILLERS = _vocabulary("a an the really very just so please also well oh um indeed actually")


class Analysis(NamedTuple):
    terms: bytes
    traits: int
    wording: int
    """Equal for texts that differ only in case, punctuation and fillers; so never for opposites."""


def analyse(text: str) -> Analysis:
    written = words(text)
    head, distinct = text[:_TRAIT_HEAD], set(written)
    found = {trait for trait, listed in _TRAIT_WORDS.items() if not listed.isdisjoint(distinct)}
    found.update(trait for trait, pattern in _TRAIT_PATTERNS.items() if pattern.search(head))
    if text.rstrip().endswith(("?", "？")):
        found.add(Trait.ENDS_ASKING)
    # Signs and symbols are kept: "-5" is not "5", nor "C++" "C".
    plain = [word for word in written if word not in _FILLERS] + re.findall(r"[-+<>=#%$€£¥]", text)
    return Analysis(hash_terms(terms(text)), sum(found), hashed_number(" ".join(plain) or text))


def embed(texts: Sequence[str], *, timeout: float = 30.0) -> Vectors:
    """A local model finds as much from a text's gist, in half the time. Raises EmbedderUnavailable."""
    embedder = current_embedder()
    gists = [gist(text) for text in texts]
    vectors = embedder.embed(gists if isinstance(embedder, OnnxEmbedder) else texts, timeout=timeout)
    # "Thanks" and "hello" are about nothing, yet a model puts them near everything.
    vectors[[_SMALL_TALK.issuperset(words(each)) for each in gists]] = 0
    return vectors


def vector_maker() -> str:
    """Names what `embed` does now. Vectors of two makers are never compared."""
    return f"{EmbedderSettings.from_environment().name}#{ANALYZER}"


def hash_terms(found: Iterable[str]) -> bytes:
    """Four bytes a term."""
    return b"".join([blake2b(term.encode(), digest_size=4).digest() for term in found])


def hash_labels(metadata: Mapping[str, object]) -> bytes:
    """Metadata as terms. Each pair gives two, so that a filter is exact; a list gives a pair per item."""
    pairs = [
        json.dumps([key, item], sort_keys=True)
        for key, value in metadata.items()
        for item in (value if isinstance(value, list) else [value])
    ]
    return hash_terms(f"{half}{pair}" for pair in pairs for half in "<>")


def hash_speaker(name: str) -> int:
    """People are asked about by their first name. Nobody is 0."""
    written = words(name)
    return hashed_number(written[0], size=4) if written else 0


def hash_scene(scene: str) -> int:
    """No scene is 0."""
    return hashed_number(scene) if scene else 0

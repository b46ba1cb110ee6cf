"""What a statement asserts, where its form makes that certain: enough to tell repeats from corrections.

Similarity plays no part. "I love sushi" and "I hate sushi" are alike, and opposite.
"""

import re
from dataclasses import dataclass, replace

from foundation.text.terms import terms
from memory_core.memories.extractive.clauses import Clause, clause_of
from memory_core.memories.extractive.fields import Filled, field_of, named_thing_of
from memory_core.memories.extractive.figures import BECAME, FIGURE
from memory_core.memories.extractive.vocabulary import KINDS_OF_PERSON
from memory_core.memories.extractive.wording import SIGNS, plain, telling_words, wording_of


@dataclass(frozen=True, slots=True)
class Claim:
    slot: str
    """What it is about, such as `home`, `like sushi` or `ann use postgres`."""
    value: frozenset[str]
    affirmed: bool = True
    is_whole: bool = True
    """The statement says nothing else."""
    key: str = ""
    """The profile field that it fills, if any."""
    who: str = ""
    """Blank for the speaker."""
    verb: str | None = None
    """None for a field."""
    head: str = ""
    """The term that names its object: `tea` in "I drink green tea at night"."""
    limits: tuple[str, ...] = ()
    """When, where or with what it holds."""
    is_sole: bool = False
    """It leaves room for no other value in its slot."""
    is_list: bool = False
    has_ended: bool = False
    instead_of: frozenset[str] = frozenset()

    def agrees_with(self, other: "Claim") -> bool:
        is_alike = (self.slot, self.affirmed, self.limits) == (other.slot, other.affirmed, other.limits)
        return is_alike and (self._shares_value(other) if self.verb is None else self.value == other.value)

    def contradicts(self, other: "Claim") -> bool:
        if self.slot != other.slot:
            return False
        if self.affirmed == other.affirmed:
            return self.affirmed and (self.is_sole or other.is_sole) and not self._shares_value(other)
        return other._denies(self) if self.affirmed else self._denies(other)

    @property
    def reaches_other_slots(self) -> bool:
        return bool(self.instead_of) or self.has_ended

    @property
    def is_change(self) -> bool:
        return self.has_ended or (self.verb in _SWITCHED and bool(self.instead_of))

    def ends(self, old: "Claim") -> bool:
        """From another slot, as "I quit coffee" and "I use Zed instead of Vim" do."""
        if self.who != old.who or not old.affirmed or old.is_list:
            return False
        if old.verb is None:
            return self.verb == "" and old.key == "employer" and self.value == old.value
        if self.instead_of:
            if self.verb in _SWITCHED:
                return old.verb not in _NO_HABITS and self.instead_of == old.value
            return self.verb == old.verb and self.instead_of in (old.value, frozenset(old.limits[1:]))
        if not self.has_ended or not set(self.limits) <= set(old.limits):
            return False
        if not self.head:  # Who does not drink any more still drinks tea.
            return self.verb == old.verb and self.verb not in {"drink", "eat", *_NO_HABITS}
        # 爱喝咖啡 tells of a habit as much as of a liking.
        deeds = {self.verb, "like"} if self.verb in {"吃", "喝"} else {self.verb}
        is_same_deed = old.verb in deeds if self.verb else old.verb not in _NO_HABITS
        return is_same_deed and self.head == old.head and (self.value <= old.value or old.is_sole)

    def _denies(self, affirmed: "Claim") -> bool:
        """To hate tea with milk is not to hate tea, and to drop one of a list leaves the others true."""
        if self.verb is None:
            return self._shares_value(affirmed)
        is_as_wide = self.value <= affirmed.value if self.has_ended else self.value == affirmed.value
        return is_as_wide and set(self.limits) <= set(affirmed.limits) and self.is_list >= affirmed.is_list

    def _shares_value(self, other: "Claim") -> bool:
        return self.value <= other.value or other.value <= self.value


_SWITCHED = frozenset(["switched", "moved", "migrated", "changed"])
_NO_HABITS = frozenset(["be", "like", "have", "有"])
_LONG_AGO = re.compile(
    r"\b(?:in (?:19|20)\d\d|years ago|when i was|as a (?:kid|child))\b|小时候|年前", re.IGNORECASE
)
_NOW = re.compile(r"\b(?:now|nowadays|these days|my new)\b|现在|如今|我的新|换成", re.IGNORECASE)
_IDLE = re.compile(
    r"\b(?:now|any ?more|any longer|these days|nowadays|again|a lot|(?:very|so) much|at all|instead|too)\b",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r" (?=(?:on|in|at|to|for|with|without|of|from|after|before|during|when|while|if|unless|except|every|each"
    r"|most|once|twice|daily|weekly|regularly|named|called|who|that|which|an? (?:day|week|month))\b)",
    re.IGNORECASE,
)
_INSTEAD_OF = re.compile(r"(?:,? (?:and )?not |,? instead of |，而?不是)(?P<old>[^,;.!，。]+)[.!。]*$")
_FROM = re.compile(r"from (?P<old>.+?)(?: to |$)")
_RATHER = re.compile(r"(.+?) (?:to|over) (.+)")
_LIST = re.compile(r"\b(?:and|or)\b|[、和]|,(?! (?:but|so|because|especially|though|it|they|which|not|i)\b)")
_COUNTED = re.compile(
    r"(?:my|(?:the )?user's|our|the) (?:[\w'-]+ ){1,4}(?:is|are|starts|ends|costs)\b|i (?:now )?have "
    r"(?!an? )|我们?的|我有",
    re.IGNORECASE,
)
# One may have several, so "My son is 3" need not correct "My son is 5".
_ONE_OF_SEVERAL = re.compile(
    r"(?:my|our) (?:new )?(?:grand)?(?:son|daughter|child|kid|brother|sister|cousin|niece|nephew|friend"
    r"|colleague|dog|cat)\b|我们?的(?:儿子|女儿|孩子|哥哥|弟弟|姐姐|妹妹|朋友|同事|狗|猫)",
    re.IGNORECASE,
)
_KIND_OF_PERSON = {terms(word)[-1]: kind for kind, each in KINDS_OF_PERSON.items() for word in each.split()}
_LONGEST_CLAIM = 300


def claim_of(text: str) -> Claim | None:
    if len(text) > _LONGEST_CLAIM or _LONG_AGO.search(text):
        return None
    body, is_change = plain(text), _NOW.search(text) is not None
    if body.lower().startswith(("my ", "our ", "the ")) and FIGURE.search(body):
        body = BECAME.sub("is", body)
    clause, is_one_of_several = clause_of(body), _ONE_OF_SEVERAL.match(body) is not None
    if filled := field_of(body, clause):
        claim = _of_field(filled, is_change)
        return replace(claim, is_sole=is_change) if is_one_of_several else claim
    relation = _of_relation(clause, is_change) if clause else None
    if _COUNTED.match(body) and FIGURE.search(body) and not is_one_of_several:
        # The figures stay in order, as one value: "3 to 5" is not "5 to 3".
        frame, value = wording_of(FIGURE.sub(" ", body)), frozenset([" ".join(FIGURE.findall(body)).lower()])
        return replace(
            relation or Claim(frame, value),
            slot=frame,
            value=value,
            affirmed=True,
            is_whole=True,
            is_sole=True,
        )
    if not is_one_of_several and (filled := named_thing_of(body)):
        return _of_field(filled, is_change)
    return relation


def _of_field(filled: Filled, is_change: bool) -> Claim:
    is_own = filled.affirmed and filled.is_sole and not filled.who
    return Claim(
        slot=f"{filled.who} {filled.field}".strip(),
        value=_value(filled.value),
        affirmed=filled.affirmed,
        is_whole=filled.is_whole,
        key=filled.field.replace("'s", "").replace(" ", "_") if is_own else "",
        who=filled.who,
        is_sole=filled.is_sole or is_change,
    )


def _of_relation(clause: Clause, is_change: bool) -> Claim:
    rest, tail = clause.rest, clause.tail
    dropped = _FROM.search(rest) if clause.verb in _SWITCHED else _INSTEAD_OF.search(rest + tail)
    if dropped and clause.verb not in _SWITCHED:
        rest = rest[: dropped.start()]
    rest = " ".join(_IDLE.sub(" ", rest).split())
    core, *limits = _LIMIT.split(rest, maxsplit=1)
    head = _head(core)
    kind = _KIND_OF_PERSON.get(head) or _KIND_OF_PERSON.get(core[-2:]) if clause.verb == "be" else None
    topic = kind or f"{clause.verb} {head}"
    is_sole = (
        bool(kind) and (is_change or kind == "marriage") and not re.search(r"\b(?:too|also)\b", rest + tail)
    )
    if clause.verb == "prefer" and (rather := _RATHER.fullmatch(rest)):
        core, limits, is_sole = rather[1], [], True
        topic = " ".join(["prefer", *sorted(_value(rather[1]) | _value(rather[2]))])
    return Claim(
        slot=f"{clause.who} {topic}".strip(),
        value=_value(core),
        affirmed=clause.affirmed,
        is_whole=not tail.strip(".!。！ "),
        who=clause.who,
        verb=clause.verb,
        head=head,
        limits=tuple(" ".join(terms(word)) or word for each in limits for word in telling_words(each)),
        is_sole=is_sole,
        is_list=_LIST.search(rest + tail[:20] * tail.startswith(",")) is not None,
        has_ended=clause.has_ended,
        instead_of=_value(dropped["old"]) - {"to"} if dropped and clause.affirmed else frozenset(),
    )


def _head(core: str) -> str:
    """Its last word; in Chinese, its last character."""
    return "".join(terms(core[-1:] if core[-1:] >= "\u3400" else core)[-1:])


def _value(words: str) -> frozenset[str]:
    return frozenset(terms(words) or words.lower().split()) | set(SIGNS.findall(words))

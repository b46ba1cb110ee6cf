"""Reads a plain statement as who does, or does not do, what."""

import re
from typing import NamedTuple

from foundation.text.terms import terms
from memory_core.memories.extractive import chinese
from memory_core.memories.extractive.english import PAST


class Clause(NamedTuple):
    who: str
    """Blank for the speaker."""
    affirmed: bool
    verb: str
    """A stem such as `live`, but a past such as `moved` as written. Blank in "I quit coffee"."""
    rest: str
    tail: str = ""
    """What follows the clause."""
    has_ended: bool = False
    """It says that something was once so: "no longer", "stopped"."""


_ADVERBS = r"(?:(?:[a-z]{3,}ly|now|still|just|also|always|often|sometimes|even|since) )*+"
_CLAUSE = re.compile(
    r"(?:(?:i|we|(?:the )?user|(?P<who>my (?:[\w'-]+ ){0,2}?[\w'-]+|(?-i:[A-Z][a-z]+))) "
    r"|(?=(?:like|love|enjoy|hate|dislike|use|eat|drink|play|own|live|work)s? |(?:is|does|no longer|never) ))"
    rf"{_ADVERBS}(?(who)(?=(?:\w+s|are|do|can|no longer|never|{PAST}|quit)\b))"
    rf"(?:(?:do(?:es)?|can|will(?= not| never)|ha(?:ve|s)(?= {_ADVERBS}(?:been|{PAST}|given|gone)\b)) )?"
    rf"{_ADVERBS}(?P<be>(?:am|is|are|been) )?{_ADVERBS}"
    rf"(?:(?P<no>not|never|(?P<ended>no longer|used to|stopped|quit|g[ai]ven? up)) |started (?=\w+ing ))?"
    rf"{_ADVERBS}(?P<said>[^,;!?]+?)"
    r"(?P<tail>[.! ]*$|[,;!].*| (?:because|since|but|due to|though|so(?! much)|-)(?!\w).*)",
    re.IGNORECASE,
)
_CHINESE_CLAUSE = re.compile(
    rf"(?:我|用户){chinese.ADVERBS}(?:每[天周晚]|经常)?(?:(?P<no>不再?太?|没)?"
    r"(?P<verb>(?:喜欢|爱|讨厌)[吃喝]?|使用|拥有|[是吃喝用玩养学抽打有戒])[了掉]?(?:[一两][只个条台辆])?"
    r"(?P<rest>[^，；。！,]+?)|对(?P<allergen>[^，；。！,]+?)(?P<immune>不再?)?过敏)"
    r"(?P<now>[了啦])?(?P<tail>[。！]*$|[，；,].*)"
)
_CHINESE_VERBS = {"喜": "like", "爱": "like", "讨": "like", "是": "be", "使": "用", "拥": "有", "戒": ""}
_LIKES = re.compile(
    r"(?:(?:like|love|enjoy|adore)s?|(?:an? )?(?:\w+ )?fan of|into|fond of|keen on"
    r"|(?P<no>(?:hate|dislike|detest|loathe|despise)s?|(?P<ended>gone off|went off))|(?P<stand>stand)) ",
    re.IGNORECASE,
)
_NO_VERB = re.compile(r"(?:would|should|could|might|may|must|will|shall|was|were|did|and|or)$")
_IRREGULAR = {"being": "be", "has": "have", "having": "have", "doing": "do", "does": "do"}
_ANY_MORE = re.compile(r"\bany ?(?:more|longer)\b", re.IGNORECASE)


def clause_of(plain: str) -> Clause | None:
    if match := _CHINESE_CLAUSE.match(plain):
        return _chinese(match)
    if not (match := _CLAUSE.match(plain)):
        return None
    said, affirmed = match["said"], not match["no"]
    has_ended = bool(match["ended"] or (not affirmed and _ANY_MORE.search(said)))
    first, _, rest = said.partition(" ")
    first = first.lower()
    if liking := _LIKES.match(said):
        if liking["no"] and not affirmed:  # Not to hate is not to like.
            verb = "hate"
        else:
            verb, affirmed = "like", affirmed and not liking["no"]
        rest, has_ended = said[liking.end() :], has_ended or bool(liking["ended"])
    elif first.endswith("ing") and len(first) > len("king"):
        verb = _stem(first)
    elif match["be"]:
        verb, rest = "be", said
    elif match["ended"] and match["ended"].lower() not in {"no longer", "used to"}:
        verb, rest = "", said
    elif _NO_VERB.match(first):
        return None
    else:
        verb = first if re.fullmatch(PAST, first) else _stem(first)
    if rest.lower().startswith("no "):
        affirmed, rest = not affirmed, rest[len("no ") :]
    return Clause((match["who"] or "").lower(), affirmed, verb, rest, match["tail"], has_ended)


def _stem(verb: str) -> str:
    return _IRREGULAR.get(verb) or next(iter(terms(verb)), verb)


def _chinese(match: re.Match[str]) -> Clause:
    written = (match["verb"] or "过敏")[0]
    affirmed = bool(match["no"] or match["immune"]) == (written in "讨戒")
    has_ended = not affirmed and bool(match["now"] or written == "戒" or "不再" in match[0])
    verb = _CHINESE_VERBS.get(written, written)
    return Clause("", affirmed, verb, match["rest"] or match["allergen"], match["tail"], has_ended)

"""What a statement asserts, where its form makes that certain: enough to tell repeats from corrections.

Similarity plays no part. "I love sushi" and "I hate sushi" are alike, and opposite.
"""

import re
from dataclasses import dataclass

from foundation.text.terms import terms, words
from memory_core.memories.extractive.chinese import ADVERBS as _CHINESE_ADVERBS
from memory_core.memories.extractive.places import CHINESE_PLACES, is_known_place


@dataclass(frozen=True, slots=True)
class Claim:
    slot: str
    """What it is about, such as `home`, `likes sushi` or `ann uses postgres`."""
    value: frozenset[str]
    affirmed: bool
    key: str
    """The profile field that it fills, if any."""
    is_whole: bool
    """The statement says nothing else."""
    who: str = ""
    """Blank for the speaker."""

    def agrees_with(self, other: "Claim") -> bool:
        return self.slot == other.slot and self.affirmed == other.affirmed and self._shares_value(other)

    def contradicts(self, other: "Claim") -> bool:
        if self.slot != other.slot:
            return False
        if self._shares_value(other):
            return self.affirmed != other.affirmed
        return self.affirmed and other.affirmed

    def _shares_value(self, other: "Claim") -> bool:
        return self.value <= other.value or other.value <= self.value


_LEAD_IN = re.compile(
    r"(?:(?:actually|well|oh|hi|hello|hey|so|but|and|now|no|sorry|correction|update|btw|by the way|fyi"
    r"|these days|note|remember"
    r"|nowadays|currently|honestly|其实|不过|对了|你好|您好|更正|现在)(?:[,:!，：！] ?| |(?=我)))*+",
    re.IGNORECASE,
)
_ADVERBS = (
    r"(?:(?:now|really|currently|actually|still|just|recently|absolutely|strongly|truly|do|have|has) )*"
)
_WHO = rf"(?:(?:i|(?:the )?user|(?P<who>(?-i:[A-Z][a-z]+)))(?:'ve)? )??{_ADVERBS}"
_IS = rf"(?:i'm|i am|(?:the )?user is|is) {_ADVERBS}"
_MY = r"(?:my|(?:the )?user's)"
_NOT = rf"(?P<no>(?:no longer|don't|do not|doesn't|does not|never) {_ADVERBS})?"
_VALUE = r"(?P<value>[^,;!?，；。！]{1,80}?)"
# "My address is wrong" remarks on a field, and gives it no value.
_NO_REMARK = (
    r"(?!(?:wrong|incorrect|invalid|missing|outdated|different|the same|too|tight|coming|approaching|soon"
    r"|(?:mis)?spel(?:t|led))\b)"
)
_NAME = (
    r"(?!(?:an?|the|my|our|this|that|home|night|work|fear|peace|least|myself|weekends|hours|free)\b"
    rf"|\d+ |(?:on|in|at) ){_NO_REMARK}{_VALUE}"
)
_END = (
    r"(?: (?:now|anymore|any more|these days|nowadays|a lot|very much|so much|instead)|了|啦)*"
    r"(?:(?P<whole>[.!。！ ]*$)|[,;，；]| (?:because|since|but|due to|though|so)\b{more})"
)
_AFTER_NAME = r"| (?:and|with|as|in|on|for|near|last|this|yesterday|today)\b"
_WO = rf"(?:我|用户){_CHINESE_ADVERBS}"


def _form(pattern: str, *, more: str = "") -> re.Pattern[str]:
    return re.compile(pattern + _END.format(more=more), re.IGNORECASE)


# One value at a time: a new one replaces the old.
_FIELDS = {
    "name": [
        _form(
            rf"(?:{_MY} name(?: is|'s)(?: now| actually)?|(?:the )?user is (?:named|called)) {_NAME}",
            more=_AFTER_NAME,
        ),
        _form(rf"(?:{_WO}叫(?![了个过你他她])|我的名字[是叫]){_VALUE}"),
    ],
    "employer": [
        _form(rf"i [^,;]{{1,60}} (?:and|but) now work (?:at|for) {_NAME}", more=_AFTER_NAME),
        _form(rf"i {_ADVERBS}(?P<no>left|quit) (?-i:(?=[A-Z])){_NAME}", more=_AFTER_NAME),
        _form(rf"{_WHO}{_NOT}(?:works?|started working) (?:at|for) {_NAME}", more=_AFTER_NAME),
        _form(rf"{_IS}(?P<no>no longer |not )?(?:working|employed) (?:at|for|by) {_NAME}", more=_AFTER_NAME),
        _form(
            rf"{_WHO}(?:(?:started|got|took) a (?:new )?job at|(?P<no>quit my job at)) {_NAME}",
            more=_AFTER_NAME,
        ),
        _form(rf"{_WO}(?:跳槽[到去]了?|入职了?){_VALUE}(?:工作|上班)?"),
        _form(rf"{_WO}(?P<no>从){_VALUE}(?:离职|辞职)"),
        _form(rf"{_WO}(?P<no>不再?)?在(?!家){_VALUE}(?:工作|上班|任职)"),
    ],
    "home": [
        _form(rf"we(?:'ve)? {_ADVERBS}(?P<vague>live in|moved(?: back)? to) {_NAME}", more=_AFTER_NAME),
        _form(
            rf"{_WHO}{_NOT}(?:lives? in|(?:(?P<vague>moved)|relocated)(?: from \w+)?(?: back)? to) {_NAME}",
            more=_AFTER_NAME,
        ),
        _form(rf"{_IS}(?P<no>no longer |not )?(?:living|based) in {_NAME}", more=_AFTER_NAME),
        _form(rf"{_WO}(?P<no>不再?)?(?:住在|搬到了?|搬去了?|定居在){_VALUE}"),
        _form(rf"(?:我们{_CHINESE_ADVERBS}(?:住在|搬[到去]了?)|住在)(?P<value>{CHINESE_PLACES})"),
    ],
    "occupation": [_form(rf"{_WHO}{_NOT}works? as an? {_VALUE}", more=r"| (?:and|at|in|for)\b")],
    "age": [
        _form(rf"{_IS}(?P<value>\d{{1,3}}) years old"),
        _form(rf"i(?:'ve)? {_ADVERBS}turned (?P<value>\d{{1,3}})", more=_AFTER_NAME),
        _form(rf"{_WO}(?:今年)?(?P<value>[\d一二三四五六七八九十]{{1,3}})岁"),
    ],
}
PROFILE_FIELDS = frozenset(_FIELDS)
_ONE_OF = (
    r"favou?rite [a-z]+(?: [a-z]+)?|(?:[a-z]+ ){0,2}"
    r"(?:birthday|address|email|number|time ?zone|budget|deadline|date"
    r"|size|title|salary|discount)|(?:wife|husband|partner|manager|boss)'s name"
)
_ATTRIBUTES = [
    _form(
        rf"{_MY} (?:(?:new|current) )?(?P<field>{_ONE_OF}) is (?>{_ADVERBS}(?P<no>not |no longer )?)"
        rf"{_NO_REMARK}{_VALUE}"
    ),
    _form(
        rf"我的?新?(?P<field>最喜欢的[^是，]{{1,6}}|生日|地址|邮箱|电话|手机号|预算){_CHINESE_ADVERBS}是{_VALUE}"
    ),
]
# Many at a time: only its own denial replaces one.
_RELATIONS = {
    "likes": [
        _form(rf"{_WHO}{_NOT}(?:like|love|enjoy|adore)s? {_VALUE}"),
        _form(rf"{_WHO}(?P<no>(?:hate|dislike|detest|loathe|despise)s?|(?:can't|cannot) stand) {_VALUE}"),
        _form(rf"{_WO}(?:(?P<no>不再?太?(?:喜欢|爱)|讨厌|不再?(?=[吃喝].+了))|喜欢|爱)[吃喝]?{_VALUE}"),
    ],
    "is": [
        _form(rf"{_IS}(?P<no>no longer |not )?(?:an? )?{_VALUE}"),
        _form(rf"{_WO}(?P<no>不再?)?是{_VALUE}"),
    ],
    **{
        verb: [
            _form(rf"{_WHO}{_NOT}{verb}s? {_VALUE}"),
            _form(rf"{_WHO}(?:(?P<no>stopped|quit|gave up)|started) {verb.removesuffix('e')}ing {_VALUE}"),
            _form(rf"{_WO}(?P<no>不再?)?{chinese}{_VALUE}"),
        ]
        for verb, chinese in {"use": "使?用", "eat": "吃", "drink": "喝", "play": "玩", "own": "拥有"}.items()
    },
}
_LONG_AGO = re.compile(
    r"\b(?:in (?:19|20)\d\d|years ago|when i|as a (?:kid|child))\b|小时候|年前", re.IGNORECASE
)
_FIGURE = re.compile(
    r"\d+(?:[.:,]\d+)*|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|january|february|march|april"
    r"|(?-i:May)"
    r"|june|july|august|september|october|november|december|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.IGNORECASE,
)
_CORRECTING = re.compile(
    r"^(?:(?:oh|and|sorry),? )*(?:actually|correction|update|sorry|i meant|make that|scratch that)\b"
    r"|\b(?:is|are) (?:now|actually)\b|\b(?:changed|rescheduled|postponed|moved) to\b|, not \W?\d|更正|说错了"
    r"|改[成为到]",
    re.IGNORECASE,
)
_COUNTED = re.compile(
    rf"(?:{_MY}|our|the) (?:[\w'-]+ ){{1,4}}(?:is|are|starts|ends|costs)\b|i (?:now )?have "
    r"(?!an? )|我们?的|我有",
    re.IGNORECASE,
)
# One may have several, so "My son is 3" need not correct "My son is 5".
_ONE_OF_SEVERAL = re.compile(
    r"(?:my|our) (?:grand)?(?:son|daughter|child|kid|brother|sister|cousin|niece|nephew|friend|dog|cat)\b"
    r"|我们?的(?:儿子|女儿|孩子|哥哥|弟弟|姐姐|妹妹|朋友|狗|猫)",
    re.IGNORECASE,
)
_FILLERS = frozenset(
    ["a", "an", "the", "really", "very", "just", "also", "actually", "now", "still", "currently"]
)
_SIGNS = re.compile(r"[+<>=#%$€£¥\u2600-\u27bf\U0001f300-\U0001faff]|-(?=\d)")
_LONGEST_CLAIM = 300


def wording_of(text: str) -> str:
    """Equal for statements that differ only in case, punctuation, lead-in and fillers."""
    body = _body(text)
    return " ".join([word for word in words(body) if word not in _FILLERS] + _SIGNS.findall(body)) or text


def corrects_a_figure(text: str) -> bool:
    return _CORRECTING.search(text) is not None and _FIGURE.search(text) is not None


def may_correct(new: str, old: str) -> bool:
    """Whether `new` gives another figure for something that `old` speaks of. It is never certain."""
    about = set(terms(_CORRECTING.sub(" ", _FIGURE.sub(" ", new))))
    shared = about & set(terms(old))
    old_figures = _figures(old)
    return bool(old_figures and _figures(new) != old_figures and shared) and 3 * len(shared) >= len(about)


def _figures(text: str) -> frozenset[str]:
    """Its numbers, months and weekdays."""
    return frozenset(figure.lower() for figure in _FIGURE.findall(text))


def claim_of(text: str) -> Claim | None:
    body = _body(text)
    if len(body) > _LONGEST_CLAIM or _LONG_AGO.search(body):
        return None
    for field, forms in _FIELDS.items():
        if match := _first_match(forms, body):
            return None if _may_be_no_name(match) else _claim(match, field, key=field)
    if match := _first_match(_ATTRIBUTES, body):
        field = match["field"].lower().replace("favourite", "favorite").replace("colour", "color")
        return _claim(match, field, key=field.replace("'s", "").replace(" ", "_"))
    for relation, forms in _RELATIONS.items():
        if match := _first_match(forms, body):
            return _claim(match, f"{relation} {' '.join(sorted(_value(match)))}")
    if _COUNTED.match(body) and _FIGURE.search(body) and not _ONE_OF_SEVERAL.match(body):
        frame = wording_of(_FIGURE.sub(" ", body))
        # The figures stay in order, as one value: "3 to 5" is not "5 to 3".
        value = " ".join(_FIGURE.findall(body)).lower()
        return Claim(frame, frozenset([value]), affirmed=True, key="", is_whole=True)
    return None


def _may_be_no_name(match: re.Match[str]) -> bool:
    """ "I moved to Postgres", or "I live in pain" from someone who does use capitals."""
    before, value = match.string[: match.start("value")], match["value"]
    is_common_word = value.islower() and not before.islower() and before.endswith((" in ", " for "))
    return bool(match.groupdict().get("vague") or is_common_word) and not is_known_place(value)


def _body(text: str) -> str:
    return _LEAD_IN.sub("", text.replace("’", "'").strip(), count=1)


def _first_match(forms: list[re.Pattern[str]], body: str) -> re.Match[str] | None:
    return next(filter(None, (form.match(body) for form in forms)), None)


def _value(match: re.Match[str]) -> frozenset[str]:
    return frozenset(terms(match["value"]) or [match["value"].lower()]) | set(_SIGNS.findall(match["value"]))


def _claim(match: re.Match[str], slot: str, *, key: str = "") -> Claim:
    parts = match.groupdict()
    who, affirmed = (parts.get("who") or "").lower(), not parts.get("no")
    return Claim(
        slot=f"{who} {slot}".strip(),
        value=_value(match),
        affirmed=affirmed,
        key=key if affirmed and not who else "",
        is_whole=parts["whole"] is not None,
        who=who,
    )

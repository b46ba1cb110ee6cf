"""The statements that give a field, such as a home or an employer, its one value."""

import re
from typing import NamedTuple

from memory_core.memories.extractive.chinese import ADVERBS
from memory_core.memories.extractive.clauses import Clause
from memory_core.memories.extractive.vocabulary import (
    CHINESE_PLACES,
    is_known_place,
    is_no_place,
    may_name_a_place,
)

PROFILE_FIELDS = frozenset(["name", "employer", "home", "occupation", "age"])


class Filled(NamedTuple):
    field: str
    value: str
    affirmed: bool
    is_whole: bool
    who: str = ""
    is_sole: bool = True
    """False where one may have two, so that only a stated change replaces the value."""


_UNNAMED = frozenset(["there", "my job"])
_MY = r"(?:my|(?:the )?user's) (?:(?:new|current) )?"
_IS = r"(?: (?:is|are))(?>(?: (?:now|actually|still|currently))* (?P<no>not |no longer )?)"
_WO = rf"(?:我|用户){ADVERBS}"
_VALUE = r"(?P<value>[^,;!?，；。！]{1,80}?)"
# "My address is wrong" remarks on a field, and gives it no value.
_NO_REMARK = (
    r"(?!(?:wrong|incorrect|invalid|missing|outdated|different|the same|too|tight|coming|approaching|soon"
    r"|(?:mis)?spel(?:t|led))\b)"
)
_NAME = (
    r"(?!(?:an?|the(?! (?-i:[A-Z]))|my|our|this|that|another|some)\b|\d+ |(?:on|in|at) )"
    rf"{_NO_REMARK}{_VALUE}"
)
_END = (
    r"(?: (?:now|any ?more|these days|nowadays|instead|from now on)|了|啦)*(?:(?P<whole>[.!。！ ]*$)|[,;，；]"
    r"| (?:because|since|but|due to|though|so)\b{more})"
)
_AFTER_NAME = r"| (?:and|with|as|in|on|for|from|near|last|this|yesterday|today|recently|(?:\w+ ){1,3}ago)\b"


def _form(pattern: str, *, more: str = "") -> re.Pattern[str]:
    return re.compile(pattern + _END.replace("{more}", more), re.IGNORECASE)


def _named(pattern: str) -> re.Pattern[str]:
    return _form(f"(?:{pattern}) {_NAME}", more=_AFTER_NAME)


# Matched against a clause from its verb on. An event such as "moved to" leads to other things too.
_PREDICATES = [
    ("name", _named("be (?:named|called)")),
    ("employer", _named("work (?:at|for)|be employed (?:at|for|by)")),
    ("employer", _named("(?:started|got|took|accepted) a (?:new )?(?:job|role|position) (?:at|with)")),
    ("employer", _named("(?P<no>(?:got|be) (?:laid off|fired|let go) (?:from|by)|resigned from)")),
    ("employer", _named(" my job at|(?P<no>(?:left|lost) my job at)")),
    # People join clubs and sites too, but only a firm as something.
    ("employer", _named("(?P<event>joined(?= [^,]+ as (?!an? member))|started at|(?P<no>left))")),
    ("employer", _form("(?:work(?= there)|(?:(?P<no>left|lost)|)(?= my)) (?P<value>there|my job)")),
    ("home", _named("(?:live|resid) in|be based in|(?:relocated|emigrated)(?: from [^,]+?)? to")),
    ("home", _named("(?P<event>moved)(?: house| back| over)?(?: from [^,]+?)?(?: back)? to|settled in")),
    ("home", _named("(?P<no>moved (?:out of|away from))")),
    ("home", _form("live (?P<value>there)")),
    ("occupation", _form(f"work as an? (?!team\\b){_VALUE}", more=r"| (?:and|at|in|for)\b")),
    ("age", _form(r"be (?P<value>\d{1,3}(?= years old)|[1-9]\d)(?: years old)?")),
    ("age", _form(r"turned (?P<value>\d{1,3})", more=_AFTER_NAME)),
    ("car", _form(f"drive an? {_VALUE}")),
    ("school", _named("studi at")),
]
_ONE_OF = (
    r"favou?rite [a-z]+(?: [a-z]+)?|(?:[a-z]+ ){0,2}(?:birthday|address|email|number|time ?zone|budget"
    r"|deadline|date|size|title|salary|discount)|(?:wife|husband|partner|manager|boss)'s name"
)
# Matched against the whole statement. Those with no field name their own.
_STATEMENTS = [
    ("name", _form(f"{_MY}name{_IS}{_NAME}", more=_AFTER_NAME)),
    ("name", _form(rf"(?:{_WO}叫(?![了个过你他她])|我的名字[是叫]){_VALUE}")),
    (
        "nickname",
        _named("(?:please |just |you can )*call me(?! (?:back|later|when|if|tomorrow|after|before))"),
    ),
    ("employer", _form(f"{_MY}employer{_IS}{_NAME}", more=_AFTER_NAME)),
    ("employer", _named("i [^,;]{1,60} (?:and|but) now work (?:at|for)")),
    ("employer", _form(rf"{_WO}(?:跳槽[到去]了?|入职了?){_VALUE}(?:工作|上班)?")),
    ("employer", _form(rf"{_WO}(?P<no>从){_VALUE}(?:离职|辞职)")),
    ("employer", _form(rf"{_WO}(?P<no>不再?)?在(?!家){_VALUE}(?:工作|上班|任职)")),
    ("home", _form(f"{_MY}home{_IS}in {_NAME}", more=_AFTER_NAME)),
    ("home", _form(rf"我们?{ADVERBS}(?:上个?月|上周|刚刚?)?搬家?[到去]了?{_VALUE}")),
    ("home", _form(rf"{_WO}(?P<no>不再?)?(?:家?住在?|定居在)(?!院|过|了|[得的]){_VALUE}")),
    ("home", _form(rf"(?:我们{ADVERBS})?住在(?P<value>{CHINESE_PLACES})")),
    ("age", _form(rf"{_WO}(?:今年)?(?P<value>[\d一二三四五六七八九十]{{1,3}})岁")),
    ("", _form(rf"{_MY}(?P<field>{_ONE_OF}){_IS}{_NO_REMARK}{_VALUE}")),
    (
        "",
        _form(
            rf"我的?新?(?P<field>最喜欢的[^是，]{{1,6}}?|生日|地址|邮箱|电话|手机号|预算){ADVERBS}是{_VALUE}"
        ),
    ),
]
_NAMED_THINGS = [
    _form(rf"{_MY}(?P<field>[a-z]+(?: [a-z]+)?){_IS}(?=(?:an? |called |named )?\w?(?-i:[A-Z])){_VALUE}"),
    _form(rf"我的新?(?P<field>[^是，]{{1,6}}?){ADVERBS}(?:是|换成了?){_VALUE}"),
]
_PART_OF_THE_TIME = re.compile(
    r"\b(?:also|sometimes|too|as well|part[- ]time|on (?:the side|week\w+|\w+days)|during|(?:in|for) "
    r"(?:the )?"
    r"(?:summer|winter|evening|weekend)s?|for (?:lunch|dinner|(?:a|\w+) (?:day|week)s?)|right now)\b",
    re.IGNORECASE,
)


def field_of(plain: str, clause: Clause | None) -> Filled | None:
    if _PART_OF_THE_TIME.search(plain.partition(",")[0]):
        return None
    for field, form in _STATEMENTS:
        if match := form.match(plain):
            named = field or match["field"].lower().replace("favour", "favor").replace("colour", "color")
            return _filled(named, match)
    if clause:
        predicate = f"{clause.verb} {clause.rest}{clause.tail}"
        for field, form in _PREDICATES:
            if (match := form.match(predicate)) and _is_a_value(field, match, plain):
                filled = _filled(field, match)
                affirmed = filled.affirmed and clause.affirmed
                return filled._replace(affirmed=affirmed, who=clause.who, is_sole=field in PROFILE_FIELDS)
    return None


def named_thing_of(plain: str) -> Filled | None:
    """ "My dentist is Dr Lee", "My phone is a Pixel"."""
    match = next(filter(None, (form.match(plain) for form in _NAMED_THINGS)), None)
    return match and _filled(match["field"].lower(), match)._replace(is_sole=False)


def _filled(field: str, match: re.Match[str]) -> Filled:
    value = "" if match["value"] in _UNNAMED else match["value"]
    return Filled(field, value, not match.groupdict().get("no"), match["whole"] is not None)


def _is_a_value(field: str, match: re.Match[str], plain: str) -> bool:
    """Not in "I moved to Postgres", nor in "I live in squalor" from someone who does use capitals."""
    value, event = match["value"], match.groupdict().get("event")
    if field not in {"home", "employer"} or value in _UNNAMED:
        return True
    is_common_word = value.islower() and not plain[0].islower()
    if field == "home":
        if is_known_place(value):
            return True
        is_for_a_purpose = event and re.match(r" for (?!work|a job|good)", match.string[match.end("value") :])
        return not (is_common_word or is_for_a_purpose or is_no_place(value)) and (
            not event or may_name_a_place(value)
        )
    if event is not None:
        return not (value.islower() or is_no_place(value) or is_known_place(value))
    return not (value.islower() and is_no_place(value)) and not (is_common_word and " for " in match[0])

"""When two wordings are surely one instruction, and when they surely pull against each other.

This reads structure, never similarity: an embedding puts "Always use emojis" nearer to "Never use emojis"
than to its own paraphrase.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass

from foundation.text.terms import terms
from governance.rules.checks import Check
from governance.rules.features import Features, folded, is_unspaced
from governance.rules.instructions import instructing_sentences

_COURTESY = re.compile(
    r"\b(?:please|pls|kindly|thanks|thank you|from now on|going forward|in (?:the )?future|next time|ever"
    r"|at all"
    r"|any ?more|(?:make sure|be sure|remember|try)(?: to| that| you)?|always"
    r"|(?:can|could|would) you|should|must|needs? to"
    r"|^have to|in (?:your |our |the |any |all )?(?:replies|reply|responses?|answers?|messages?|drafts?))\b"
    r"|请|麻烦|以后|今后|一律|始终|总是|一定要|务必|必须|不?要忘记|别忘了|记得|应该|应当|谢谢|在?(?:回复"
    r"|回答)[里中]"
)
_SHORT_FORMS = {
    r"\b(?:do not|don'?t|never) forget(?: to)?\b|\b(?:you|we) (?=should|must|need|have to|never|do not"
    r"|don't)": "",
    r"\b(?:should|must)n't\b|\b(?:do not|don'?t)\b": "not",
    r"\bexclamation (?:marks?|points?)\b|感叹号|惊叹号|叹号": " exclamation ",
    r"\b(?:emojis?|emoticons?|smileys?)\b|表情符号|表情": " emoji ",
    r"\bhash ?tags?\b|话题标签": " hashtag ",
    r"\b(?:urls?|hyperlinks?|links)\b|链接": " link ",
    r"\b(?:brief|concise)\b": "short",
    r"\b(?:no more than|at most|less than|fewer than|within|below)\b": "under",
    r"is(e|ed|es|ing)\b": r"iz\1",
}
_FORBIDDING = re.compile(
    r"\W*(?:(?:not|never|no more|no|avoid|stop|quit|refrain from|drop|skip|omit|remove|leave out|cut out"
    r"|lose)\b"
    r"|(?:不要|不许|不准|不得|不能|不用|不可以?|禁止|避免|切勿|勿|别|去掉|删掉)再?)"
)
_LIGHT_VERB = re.compile(
    r"\W*(?:(?:use|using|include|including|add|adding|put|putting|insert)\b|要?(?:使用|添加|加上|用|加"
    r"|带上?))"
)
_NEGATION = re.compile(r"\b(?:not|never)\b|不要|不能|不许|别|禁止")
_IDLE = frozenset("a an the any some your our do 的 了 吧 啊".split())  # noqa: SIM905
_WHERE = frozenset("in for when on with to at if during".split())  # noqa: SIM905
_OPPOSITES = {
    frozenset(terms(word)[0] if terms(word) else word for word in pair.split())
    for pair in """formal informal, formal casual, short long, shorter longer, short detailed, more less,
    more fewer, before after, under over, metric imperial, british american, uppercase lowercase,
    active passive, with without, 短 长, 多 少""".split(",")  # noqa: SIM905
}
_FEATURES = {terms(name)[0]: name for name in ("emoji", "hashtag", "link", "exclamation")}
# Quoted words are meant as they stand, so this holds their place while the rest is simplified.
_QUOTE_MARK = "\ufffc"
_QUOTED = re.compile(r"""["“「]([^"”」]{1,150})["”」]|(?<!\w)['‘](.{1,150}?)'(?!\w)""")
_ONLY_A_QUOTE = re.compile(
    rf" ?(?:say|saying|write|writing|写|说)? ?(?:the (?:word|phrase) )?{_QUOTE_MARK}[ .!。！]*"
)
_LENGTH = re.compile(r"\W*(?:keep|stay)(?: \w+){0,2} under (\d{1,6}) (words|characters)\W*")


@dataclass(frozen=True, slots=True)
class Meaning:
    forbids: bool
    body: tuple[str, ...]
    # The check that says the same, where the wording is that plain.
    check: Check | None

    @property
    def keys(self) -> set[Hashable]:
        """Two wordings that share one of these are the same instruction."""
        by_words: set[Hashable] = {(self.forbids, self.body)} if self.body else set()
        return by_words | {self.check.identity} if self.check else by_words

    def is_same_as(self, other: "Meaning") -> bool:
        return bool(self.keys & other.keys)

    def contradicts(self, other: "Meaning") -> bool:
        if self.check and other.check and self.check.contradicts(other.check):
            return True
        if self.forbids == other.forbids:
            return not self.forbids and _differ_by_opposites(self.body, other.body)
        forbidden, asked = (self.body, other.body) if self.forbids else (other.body, self.body)
        if not forbidden or not asked:
            return False
        # "Never use emojis in apologies" is within "Always use emojis"; "Never apologise twice" is not.
        narrower = forbidden[: len(asked)] == asked and set(forbidden[len(asked) :][:1]) <= _WHERE
        return narrower or (_holds(asked, forbidden) and not {"not", "instead", "than", "no"} & set(asked))


def meaning_of(wording: str, check: Check | None = None) -> Meaning:
    """A rule's own check stands in where its wording is not plain enough to give one."""
    text = folded(" ".join(instructing_sentences(wording)) or wording).replace(_QUOTE_MARK, "")
    quotes = [match[1] or match[2] for match in _QUOTED.finditer(text)]
    text = _QUOTED.sub(f" {_QUOTE_MARK} ", text)
    for pattern, form in _SHORT_FORMS.items():
        text = re.sub(pattern, form, text)
    forbids, rest = _split(" ".join(_COURTESY.sub(" ", text).split()))
    quoted = (Features(quote).wording for quote in quotes)
    words = [token.text for token in Features(rest).tokens if token.kind != "exclamation"]
    body = tuple(next(quoted) if word == _QUOTE_MARK else _stem(word) for word in words if word not in _IDLE)
    bounds = {"at_most": 0} if forbids else {"at_least": 1}
    plain = None
    if _ONLY_A_QUOTE.fullmatch(rest) and Features(quotes[0]).wording:
        plain = {"feature": "phrase", "phrase": quotes[0], **bounds}
    elif len(body) == 1 and body[0] in _FEATURES:
        plain = {"feature": _FEATURES[body[0]], **bounds}
    elif not forbids and (length := _LENGTH.fullmatch(rest)):
        plain = {"feature": length[2], "at_most": int(length[1])}
    return Meaning(forbids, body, Check.model_validate(plain) if plain else check)


def _split(text: str) -> tuple[bool, str]:
    """Whether it forbids, and what: the rest, without a verb that adds nothing."""
    forbids = False
    while match := _FORBIDDING.match(text):  # "Never omit the date" asks for the date.
        forbids, text = not forbids, text[match.end() :]
    if not forbids and len(inner := _NEGATION.findall(text)) == 1 and not re.search(r"[,，;；.。] ?\w", text):
        forbids, text = True, text.replace(inner[0], "", 1)
    light = _LIGHT_VERB.match(text)
    return forbids, text[light.end() :] if light else text


def _stem(word: str) -> str:
    stems = [] if is_unspaced(word) else terms(word)
    return stems[0] if len(stems) == 1 else word


def _holds(whole: tuple[str, ...], part: tuple[str, ...]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(whole)} "


def _differ_by_opposites(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    if len(one) != len(other):
        return False
    differing = [frozenset(pair) for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    # "Use metric, not imperial" against "Use imperial, not metric".
    swapped = len(differing) == 2 and differing[0] == differing[1] and bool({"not", "instead"} & set(one))
    return swapped or (len(differing) == 1 and differing[0] in _OPPOSITES)

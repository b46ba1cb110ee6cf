"""What checks count and the miner compares in a text: words, emoji, hashtags, links, greetings."""

from functools import cached_property
from typing import NamedTuple

import regex

from foundation.text.terms import UNSPACED

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_]--[{UNSPACED}\ufe0f\u20e3]]"
_PICTURE = (
    r"(?:\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f|[\u2639\u263a\u2665\u270c\u2714\u2764])"
)
_TOKEN = regex.compile(
    rf"""(?V1xi)
    (?P<link>(?:https?://|www\.)(?:[.,;:!?'")\]]{{0,3}}[[!-~]--[.,;:!?'")\]<>]])++)
    |(?P<emoji>\p{{Regional_Indicator}}{{2}}|[0-9\#*]\ufe0f?\u20e3
        |{_PICTURE}(?:\p{{Emoji_Modifier}}|\ufe0f|\u200d\p{{Extended_Pictographic}})*+)
    |(?P<hashtag>(?<![a-z0-9&\#])[\#＃]\d*+\p{{L}}\w*+(?:[\#＃](?![a-z]))?)
    |(?P<exclamation>[!！])
    |(?P<word>{_LETTER}++(?:['’]{_LETTER}++)*+|[{UNSPACED}\p{{S}}%@&—;；…])
    """
)
# A text without its sign has no such token, and need not be split into tokens to show that.
_SIGNS = {
    "link": regex.compile(r"://|www\."),
    "emoji": regex.compile(r"[^\0-\x7f]"),
    "hashtag": regex.compile("[#＃]"),
    "exclamation": regex.compile("[!！]"),
}
_GREETING = regex.compile(
    r"(?i)\W{0,8}(?:(?:hi|hello|hey|dear|greetings|howdy|hiya|good (?:morning|afternoon|evening))\b"
    r"(?:[\w .]{0,30}(?=[,!:\n]))?|(?:亲爱的|尊敬的)\w{0,10}|\w{0,6}(?:你好|您好|大家好|早上好|下午好"
    r"|晚上好)|嗨|哈喽|亲(?=[，,]))"
)
_SIGN_OFF = regex.compile(
    r"(?i)(?<=(?:^|[\n.!?。！？])[^\w\n]{0,4})(?:(?:(?:best|kind|warm|warmest) (?:regards|wishes)|regards"
    r"|cheers"
    r"|(?:yours )?sincerely|yours (?:truly|faithfully)|warmly|all the best|take care|best|thanks|thank you)"
    r"(?:\W{0,3}$|[,，\n]\s{0,4}[^\n.!?]{0,40}\n?[^\n.!?]{0,40}\W{0,3}$)|(?:此致|祝好|顺祝|祝您"
    r"|祝你)[\s\S]{0,30}$)"
)
_SIGN_OFF_REACH = 130
_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED}]")


class Token(NamedTuple):
    kind: str
    text: str  # In lower case.
    start: int
    end: int


def folded(text: str) -> str:
    """Lower case with straight apostrophes, and as long as the text, so that offsets hold for both."""
    return text.replace("İ", "i").replace("’", "'").lower()


def is_unspaced(word: str) -> bool:
    return _UNSPACED_CHARACTER.match(word) is not None


class Features:
    """One text, read once however many checks ask about it."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def folded(self) -> str:
        return folded(self.text)

    @cached_property
    def tokens(self) -> list[Token]:
        found = _TOKEN.finditer(self.folded)
        return [Token(str(match.lastgroup), match.group(), *match.span()) for match in found]

    @cached_property
    def words(self) -> list[Token]:
        """What a phrase is made of: punctuation between its words does not matter."""
        return [token for token in self.tokens if token.kind == "word"]

    @cached_property
    def wording(self) -> str:
        """Each word between its own two spaces, so that a phrase is a substring only at word boundaries."""
        return "".join(f" {token.text} " for token in self.tokens if token.kind != "exclamation")

    def spans_of(self, feature: str) -> list[tuple[int, int]]:
        if feature == "greeting":
            match = _GREETING.match(self.text)
        elif feature == "sign_off":
            text = self.text.rstrip()
            match = _SIGN_OFF.search(text, max(0, len(text) - _SIGN_OFF_REACH))
        elif not _SIGNS[feature].search(self.folded):
            return []
        else:
            return [(token.start, token.end) for token in self.tokens if token.kind == feature]
        return [match.span()] if match else []

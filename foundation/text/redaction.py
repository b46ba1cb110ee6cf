"""Removes secrets and card numbers from text, and replaces contact details with stable aliases.

Every pattern runs only where a plain substring says it might match, and none backtracks over a run
of unbounded length, so ordinary text costs microseconds and any text costs linear time.
"""

import hmac
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

SECRET_MARK = "[secret removed]"
CARD_MARK = "[card number removed]"


class Redacted(NamedTuple):
    text: str
    removals: int


class _Secret(NamedTuple):
    cues: tuple[str, ...]
    """Lower-case substrings, one of which every match contains."""
    pattern: re.Pattern[str]
    """Its `value` group is removed."""
    is_secret: Callable[[re.Match[str]], bool] = lambda match: True


_START = r"(?<![A-Za-z0-9_-])"
_ISSUED = (
    r"[sr]k[-_][A-Za-z0-9_-]{16,}+|gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+|glpat-[\w-]{16,}+"
    r"|xox[a-z]-[\w-]{10,}+|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}+|(?:hf|npm|whsec|gsk|mw[a-z]?)_[\w-]{24,}+"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"
)
_PASSWORD_LABEL = (
    r"pass(?:word|wd|phrase|code)|pwd|(?<![a-z])(?:pin|cvv2?|cvc)(?: code| number)?|密码|口令|验证码"
)
_KEY_LABEL = r"(?:api|access|secret|private|license)[ _-]?key|secret|token|密钥|秘钥|令牌"
_LINK = (
    r"""(?:(?: (?:for|to|of|on)(?: [\w.@'-]{1,30}+){1,3}?)? (?P<verb>is|was)(?: now)?:? """
    r"""|(?: (?:has been |was )?(?:changed|set|reset))? (?P<change>to) |["']? ?[:=：] ?"""
    r"""|(?:就?是|为|改成了?|改为)[:：]? ?| )"""
)
_VALUE = r"""(?P<quote>["'“‘`])?(?P<value>(?(quote)[^"'”’`\n]{3,200}+|[!-~]{3,400}+))"""
_SENTENCE_END = re.compile(r"\s*(?:$|[\n，。])")
_TRAILING_PUNCTUATION = ".,;:)\"'"
_CODE = re.compile(r"[<{*]|\$[{A-Z]|[\w.]+[(\[]|[A-Za-z_]+\.[A-Za-z_.]+$")
# What people say about a password, as opposed to the password.
_REMARKS = frozenset(
    """wrong right correct incorrect invalid valid weak strong long short secure insecure safe unsafe secret
    private the not too very fine good bad okay empty blank missing lost gone stolen forgotten unknown set
    reset case-sensitive mandatory optional necessary important different same simple easy hard old new
    string str text none null true false yes password here there below above now what something""".split()  # noqa: SIM905
)


def _looks_generated(value: str) -> bool:
    return any(map(str.isdigit, value)) or not (value.islower() or value.isupper() or value.istitle())


def _is_password(match: re.Match[str]) -> bool:
    written = match["value"]
    value = written.rstrip(_TRAILING_PUNCTUATION)
    if value.lower() in _REMARKS or _CODE.match(value) or not any(map(str.isalnum, value)):
        return False
    if match["label"][:3].lower() in {"pin", "cvv", "cvc"}:
        return value.isdigit()
    word = value.rstrip("!?").replace("-", "").replace("'", "").replace("/", "")
    if match["quote"] or not word.isalpha():
        return match["link"] != " " or any(map(str.isdigit, value))
    if match["link"] == " " or match["change"] or word.endswith(("ed", "ing")):
        return False
    ends = written != value or _SENTENCE_END.match(match.string, match.end()) is not None
    return ends or "=" in match["link"] or _looks_generated(word)


def _is_key(match: re.Match[str]) -> bool:
    value = match["value"].rstrip(_TRAILING_PUNCTUATION)
    shortest = 20 if match["link"] == " " else 8
    return len(value) >= shortest and " " not in value and _looks_generated(value) and not _CODE.match(value)


def _labelled(label: str) -> re.Pattern[str]:
    # The value is looked at, not consumed, so that a refused one cannot hide the next label.
    return re.compile(rf"(?P<label>{label})(?=(?P<link>{_LINK}){_VALUE})", re.IGNORECASE)


_SECRETS = (
    _Secret(
        ("private key-----", "private key block-----"),
        re.compile(
            r"(?P<value>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----(?s:.*?)"
            r"(?:-----END [A-Z ]{0,50}-----|\Z))"
        ),
    ),
    _Secret(
        ("_", "sk-", "rk-", "glpat-", "xox", "akia", "asia", "aiza", "eyj"),
        re.compile(rf"{_START}(?P<value>{_ISSUED})", re.ASCII),
        lambda match: _looks_generated(match["value"]) or not set(match["value"][8:]) & {"-", "_"},
    ),
    _Secret(("://",), re.compile(r"://[^\s:/@]{0,100}+:(?P<value>[^\s/@]{1,200}+)@")),
    _Secret(
        ("bearer ", "basic "),
        re.compile(r"(?:[Bb]earer|: Basic) (?P<value>[\w.~+/=-]{12,}+)", re.ASCII),
        lambda match: _looks_generated(match["value"]),
    ),
    _Secret(
        ("passw", "passp", "passc", "pwd", "pin ", "pin:", "pin=", "cv", "密码", "口令", "验证码"),
        _labelled(_PASSWORD_LABEL),
        _is_password,
    ),
    _Secret(("key", "secret", "token", "钥", "令牌"), _labelled(_KEY_LABEL), _is_key),
)

_LONG_NUMBER = re.compile(r"\d(?:[ -]?\d){12,}+")
_DIGITS = re.compile(r"\d+")
_CARD_LENGTHS = range(13, 20)
_CARD_PREFIX = re.compile(r"4|5[0-8]|2[2-7]|3[04-8]|6")
_CARD_WORD = re.compile(r"card|visa|amex|卡", re.IGNORECASE)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}+@[a-z\d-]{1,63}+(?:\.[a-z\d-]{1,63}+){1,8}", re.ASCII | re.I)
_PHONE = re.compile(
    r"(?<![\w.+-])(?:\+\d(?:[ .()-]{0,2}\d){7,14}|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"
    r"|1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0\d{2,4}[ -]\d{3,4}[ -]?\d{3,4})(?!\w)",
    re.ASCII,
)


def redact(text: str) -> str:
    return redact_counting(text).text


def redact_counting(text: str) -> Redacted:
    lowered = text.lower()
    spans = [(start, end, CARD_MARK) for start, end in _cards(text)]
    for secret in _SECRETS:
        if any(cue in lowered for cue in secret.cues):
            found = filter(secret.is_secret, secret.pattern.finditer(text))
            spans += [(*_value_span(match), SECRET_MARK) for match in found]
    pieces, position = [], 0
    for start, end, mark in sorted(spans):
        if start >= position and not text.startswith((SECRET_MARK, CARD_MARK), start):
            pieces += [text[position:start], mark]
            position = end
        elif start < position:
            position = max(position, end)
    return Redacted("".join(pieces) + text[position:], len(pieces) // 2)


def pseudonymise_emails(text: str, key: bytes) -> Redacted:
    """The same address gets the same alias under the same key."""
    if "@" not in text:
        return Redacted(text, 0)
    return Redacted(*_EMAIL.subn(lambda match: _alias("email", match[0].lower(), key), text))


def pseudonymise_phones(text: str, key: bytes) -> Redacted:
    return Redacted(
        *_PHONE.subn(lambda match: _alias("phone", "".join(_DIGITS.findall(match[0])), key), text)
    )


def _alias(kind: str, value: str, key: bytes) -> str:
    return f"[{kind} {hmac.digest(key, value.encode(), 'sha256').hex()[:8]}]"


def _value_span(match: re.Match[str]) -> tuple[int, int]:
    start = match.start("value")
    return start, start + len(match["value"].rstrip(_TRAILING_PUNCTUATION))


def _cards(text: str) -> Iterator[tuple[int, int]]:
    """Whole groups of digits, so that a card is found beside its expiry date but not inside a longer id."""
    for run in _LONG_NUMBER.finditer(text):
        if text[run.start() - 1 : run.start()] == "." and text[run.start() - 2 : run.start() - 1].isdigit():
            continue
        named = _CARD_WORD.search(text, max(0, run.start() - 30), run.start()) is not None
        groups = list(_DIGITS.finditer(text, run.start(), run.end()))
        for index, first in enumerate(groups):
            digits = ""
            for last in groups[index : index + 5]:
                if len(last[0]) < 3 and len(digits) < 12:
                    break
                digits += last[0]
                if _is_card(digits) or (named and index == 0 and len(digits) == 16):
                    yield first.start(), last.end()


def _is_card(digits: str) -> bool:
    if len(digits) not in _CARD_LENGTHS:
        return False
    values = [int(digit) for digit in digits]
    luhn = sum(values[::-2]) + sum(sum(divmod(2 * value, 10)) for value in values[-2::-2])
    return luhn % 10 == 0 and _CARD_PREFIX.match(f"{values[0]}{values[1]}") is not None

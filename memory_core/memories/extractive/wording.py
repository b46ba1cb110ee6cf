"""One spelling for the many ways of writing the same thing."""

import re

from foundation.text.terms import words

SIGNS = re.compile(r"[+<>=#%$€£¥\u2600-\u27bf\U0001f300-\U0001faff]|-(?=\d)")

_LEAD_IN = re.compile(
    r"(?:(?:actually|well|oh|oops|wait|hi|hello|hey|so|but|and|now|no|sorry|correction|update|btw|by the way"
    r"|fyi|these days|note|remember|nowadays|currently|honestly|as i said|(?:it )?turns out(?: that)?"
    r"|其实|不过|对了|你好|您好|更正|现在|抱歉|不对|我?说错了)(?:[,:!，：！] ?| |(?=我)))*+",
    re.IGNORECASE,
)
_IN_FULL = [
    (re.compile(short, re.IGNORECASE), full)
    for short, full in {
        r"\b(i)'?m\b": r"\1 am",
        r"\b(i|we)'?ve\b": r"\1 have",
        r"\b(we)'re\b": r"\1 are",
        r"\b(name|it)'s\b": r"\1 is",
        r"\b(ha(?:ve|s)) got\b(?= (?:an?|no|\d+|two|three) )": r"\1",
        r"\b(can)(?:'?t|not)\b": r"\1 not",
        r"\bwon't\b": "will not",
        r"\b(do|does|is|are|have|has)n'?t\b": r"\1 not",
    }.items()
]
_FILLERS = frozenset(
    ["a", "an", "the", "really", "very", "just", "also", "actually", "now", "still", "currently"]
)


def plain(text: str) -> str:
    """Without its lead-in and its contractions. Capitals stay, since they tell names."""
    body = _LEAD_IN.sub("", text.replace("’", "'").strip(), count=1)
    for short, full in _IN_FULL:
        body = short.sub(full, body)
    return body


def telling_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _FILLERS] + SIGNS.findall(text)


def wording_of(text: str) -> str:
    """Equal for statements that differ only in case, punctuation, contractions, lead-in and fillers."""
    return " ".join(telling_words(plain(text))) or text

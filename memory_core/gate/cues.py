"""A pattern that is tried only near its cues, since a substring search is many times faster than a scan."""

import re
from dataclasses import dataclass

_REACH = 160


@dataclass(frozen=True)
class CuedPattern:
    cues: tuple[str, ...]
    pattern: re.Pattern[str]

    def found_in(self, folded: str) -> bool:
        for cue in self.cues:
            position = folded.find(cue)
            while position >= 0:
                # One window serves every cue in its first half, so a text full of cues is still read once.
                if self.pattern.search(folded, max(0, position - _REACH), position + 2 * _REACH):
                    return True
                position = folded.find(cue, position + _REACH)
        return False


def cued(cues: str, pattern: str) -> CuedPattern:
    """`cues` are separated by `|`; every match of the pattern must contain one."""
    return CuedPattern(tuple(cues.split("|")), re.compile(pattern))


_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


def fold(text: str) -> str:
    """Lower case, with straight apostrophes and without invisible characters."""
    return text.lower() if text.isascii() else _INVISIBLE.sub("", text).lower().replace("’", "'")

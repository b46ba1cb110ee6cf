"""The marks that forgotten words leave."""

import re

GAP = "[forgotten]"
_SHORT_GAP = "…"
_STOPS = ".!?。！？"
GAP_WITH_ITS_STOP = f"(?:{re.escape(GAP)}|{_SHORT_GAP})[{_STOPS}]?"

_ONLY_GAPS = re.compile(rf"(?:{GAP_WITH_ITS_STOP}|\s)*+")


def gap_in_place_of(words: str) -> str:
    """Just as long. It keeps their full stop, so that the next sentence stays one."""
    stop = words[-1] if len(words) > 1 and words[-1] in _STOPS else ""
    mark = GAP if len(words) >= len(GAP + stop) else _SHORT_GAP
    return (mark + stop).ljust(len(words))[: len(words)]


def has_words(text: str) -> bool:
    return not _ONLY_GAPS.fullmatch(text)

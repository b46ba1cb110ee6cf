"""The day on which a told event happened, counted from the speaker's own calendar."""

import re
from datetime import date, timedelta

from foundation.text.dates import named_periods
from memory_core.memories.extractive.english import tells_of_the_past

# Longer phrases come first, since the first that matches wins.
_DAYS_AHEAD = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "大前天": -3,
    "前天": -2,
    "昨": -1,
    "今天": 0,
    "今早": 0,
    "今晚": 0,
    "明天": 1,
    "后天": 2,
}
_COUNTS = {
    word: count
    for listed in ("one two three four five six seven eight nine ten", "一 两 三 四 五 六 七 八 九 十", "a")
    for count, word in enumerate(listed.split(), 1)
}
_AGO = re.compile(rf"(?<![a-z\d十])(\d{{1,3}}|{'|'.join(_COUNTS)}) ?(days? ago|weeks? ago|天前|周前)")
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_WEEKDAY = re.compile(rf"\b(last|next|on) ({'|'.join(_WEEKDAYS)})\b")
_CHINESE_WEEKDAY = re.compile(r"([上下])个?(?:周|星期)([一二三四五六日天])")
_HALF_A_YEAR = 183


def day_of_event(text: str, today: date) -> date | None:
    """None where the text names no single day: "last month" is not guessed at."""
    folded = text.lower()
    try:
        ahead = _days_ahead(folded, today)
        return _written_day(folded, today) if ahead is None else today + timedelta(ahead)
    except (OverflowError, ValueError):  # Off the calendar, or 29 February of a common year.
        return None


def _days_ahead(text: str, today: date) -> int | None:
    if ago := _AGO.search(text):
        return -(_COUNTS.get(ago[1]) or int(ago[1])) * (7 if ago[2][0] in "w周" else 1)
    # "On Friday 6 March" is left to its date.
    if (named := _WEEKDAY.search(text)) and (named[1] != "on" or not re.search(r"day,? (?:\w+ )?\d", text)):
        ahead = (_WEEKDAYS.index(named[2]) - today.weekday()) % 7
        is_past = named[1] == "last" or (named[1] == "on" and tells_of_the_past(text))
        return ahead - 7 if is_past else ahead or 7
    if named := _CHINESE_WEEKDAY.search(text):
        return min("一二三四五六日天".index(named[2]), 6) - today.weekday() + (-7 if named[1] == "上" else 7)
    return next((days for phrase, days in _DAYS_AHEAD.items() if phrase in text), None)


def _written_day(text: str, today: date) -> date | None:
    for period in named_periods(text, today):
        if period.first == period.last:
            if not period.yearly:
                return period.first
            day = period.first.replace(year=today.year)
            distance = (day - today).days
            return day.replace(year=today.year + (distance < -_HALF_A_YEAR) - (distance > _HALF_A_YEAR))
    return None

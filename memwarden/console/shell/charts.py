"""Geometry for charts drawn as SVG on the server. Positions are percentages, so text keeps its size."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from django.utils.html import escape
from django.utils.safestring import mark_safe
from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Series:
    name: StrOrPromise
    values: Sequence[float | None]  # None leaves a gap.


@dataclass(frozen=True)
class Chart:
    labels: Sequence[StrOrPromise]
    series: Sequence[Series]
    percent: bool = False  # The values are shares of 1.


@dataclass(frozen=True)
class Interval:
    """A share of 1 with its bounds. Without a value, only the note is shown."""

    label: StrOrPromise
    value: float | None
    low: float = 0
    high: float = 1
    note: StrOrPromise = ""


class Mark(NamedTuple):
    x: str
    y: str
    width: str
    height: str
    title: str  # Already escaped.


def _at(share: float) -> str:
    return f"{100 * share:.2f}%"


def figure(value: float | None, *, percent: bool = False) -> str:
    if value is None:
        return "–"
    return f"{value:.0%}" if percent else f"{value:,.2f}".rstrip("0").rstrip(".")


def _ceiling(highest: float) -> float:
    """A round number at or above the highest value, whose half is round too."""
    step = 10.0 ** math.floor(math.log10(highest))
    return next(step * factor for factor in (1, 2, 4, 6, 8, 10) if step * factor >= highest)


def plot(chart: Chart, *, bars: bool) -> dict[str, Any]:
    """Bars are stacked; lines are drawn over each other."""
    columns = list(zip(*(series.values for series in chart.series), strict=True))
    heights = [(sum if bars else max)([0.0, *filter(None, column)]) for column in columns]
    top = _ceiling(max([*heights, 0.1 if chart.percent else 2]))
    width, labels = 1 / max(len(columns), 1), [escape(label) for label in chart.labels]
    floors = [0.0] * len(columns)
    drawn, spoken = [], []
    for number, series in enumerate(chart.series, 1):
        name, marks = escape(series.name), []
        for place, value in enumerate(series.values):
            if value is None or (bars and not value):
                continue
            floors[place] = floors[place] + value if bars else value
            title = f"{labels[place]} · {name}: {figure(value, percent=chart.percent)}"
            x, y = _at((place + (0.15 if bars else 0.5)) * width), _at(1 - floors[place] / top)
            marks.append(Mark(x, y, _at(0.7 * width), _at(value / top), title))
            spoken.append(title)
        if marks:
            shapes = mark_safe("".join(_bars(marks) if bars else _line(marks)))
            drawn.append({"number": number, "name": series.name, "marks": marks, "shapes": shapes})
    return {
        "series": drawn,
        "spoken": mark_safe(". ".join(spoken)),
        "has_legend": len(chart.series) > 1,
        "ticks": [figure(top * share, percent=chart.percent) for share in (1, 0.5, 0)],
        "ends": [chart.labels[0], chart.labels[-1]] if chart.labels else [],
    }


# A template takes far longer than these over the few thousand marks that a busy Home has.
def _bars(marks: Sequence[Mark]) -> Iterator[str]:
    for x, y, width, height, title in marks:
        yield f'<rect x="{x}" y="{y}" width="{width}" height="{height}"><title>{title}</title></rect>'


def _line(marks: Sequence[Mark]) -> Iterator[str]:
    for start, end in pairwise(marks):
        yield f'<line x1="{start.x}" y1="{start.y}" x2="{end.x}" y2="{end.y}"/>'
    for mark in marks:
        yield f'<circle cx="{mark.x}" cy="{mark.y}" r="3"><title>{mark.title}</title></circle>'


def shares(parts: Sequence[tuple[StrOrPromise, float]], whole: float = 0) -> list[dict[str, Any]]:
    whole = max(whole, sum(value for _, value in parts)) or 1
    drawn, start = [], 0.0
    for name, value in parts:
        drawn.append({"name": name, "value": value, "x": _at(start / whole), "width": _at(value / whole)})
        start += value
    return drawn


def spans(intervals: Sequence[Interval]) -> list[dict[str, Any]]:
    return [
        {
            "interval": interval,
            "x": _at(interval.value or 0),
            "low": _at(interval.low),
            "high": _at(interval.high),
            "figures": [figure(v, percent=True) for v in (interval.value, interval.low, interval.high)],
        }
        for interval in intervals
    ]

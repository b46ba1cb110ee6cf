"""Small pieces of safe HTML, for templates and for the columns of lists."""

import unicodedata
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any
from uuid import UUID

import regex
from django.db.models import Model
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from foundation.text.diffs import word_diff
from memwarden.console.shell.areas import areas

# Joiners and selectors are left alone inside an emoji, where they show as the emoji.
_EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]"
UNSEEN = regex.compile(
    rf"(?V1)(?!(?<={_EMOJI}\ufe0f?)\u200d{_EMOJI}|(?<=\p{{Emoji}})\ufe0f)"
    r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}--[\n\t\r]]"
)

WEEK_MINUTES = 7 * 24 * 60
ANY_ID = str(UUID(int=0))

TONES = {
    "good": ("active", "live", "ok", "succeeded", "ready", "exposed", "done"),
    "info": ("approved", "running", "shadow", "admin"),
    "warn": ("candidate", "draft", "pending", "waiting", "medium", "held", "outdated"),
    "bad": ("failed", "rejected", "high", "revoked"),
}


def _revealed(text: str) -> SafeString:
    def marker(found: regex.Match[str]) -> str:
        name = unicodedata.name(found[0], "")
        return format_html('<span class="unseen" title="{}">U+{}</span>', name, f"{ord(found[0]):04X}")

    return mark_safe(UNSEEN.sub(marker, escape(text)))


def user_text(text: object, most: int | None = None) -> SafeString:
    """Anything that a person or a model wrote: escaped, with its line breaks, and nothing hidden in it."""
    shown = "" if text is None else str(text)
    if most and len(shown) > most:
        shown = shown[:most].rstrip() + "…"
    return format_html('<bdi class="said">{}</bdi>', _revealed(shown))


def outlined(text: str) -> SafeString:
    """User text whose Markdown headings and bullets read as such. No other markup is honoured."""
    shown = regex.sub(r"(?m)^#{1,6} (.*)$", r"<strong>\1</strong>", _revealed(text))
    return format_html('<bdi class="said">{}</bdi>', mark_safe(regex.sub(r"(?m)^- ", "• ", shown)))


def diff(before: str, after: str) -> SafeString:
    parts = []
    for piece in word_diff(before, after):
        if piece.kind == "same":
            parts.append(_revealed(piece.after))
            continue
        if piece.before:
            parts.append(format_html("<del>{}</del>", _revealed(piece.before)))
        if piece.after:
            parts.append(format_html("<ins>{}</ins>", _revealed(piece.after)))
    return format_html('<bdi class="said diff">{}</bdi>', format_html_join("", "{}", zip(parts)))


def in_words(value: Any) -> str:
    """A stored value as a person would write it: a list is lines, and a mapping is "name: value"."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, Mapping):
        return "; ".join(f"{label_for(name)}: {in_words(part)}" for name, part in value.items())
    if isinstance(value, list | tuple):
        return "\n".join(map(in_words, value))
    return str(value)


def label_for(path: object) -> str:
    return " › ".join(part.replace("_", " ").capitalize() for part in str(path).split("."))


def badge(text: object, tone: str = "") -> SafeString:
    """`tone` is good, info, warn or bad; a usual status such as "active" or "failed" picks its own."""
    tone = next((name for name, statuses in TONES.items() if tone == name or tone in statuses), "plain")
    return format_html('<span class="badge {}">{}</span>', tone, text)


def moment(when: datetime | None) -> SafeString:
    """Recent times read as "5 minutes ago"; the exact time is in the tooltip."""
    if not when:
        return mark_safe("–")
    minutes, local = (timezone.now() - when) // timedelta(minutes=1), timezone.localtime(when)
    is_recent = 0 <= minutes < WEEK_MINUTES
    words = _ago(minutes, get_language()) if is_recent else _day(local.date(), get_language())
    # Nothing here comes from a person, and a list has many of these.
    return mark_safe(
        f'<time datetime="{when.isoformat()}" title="{local:%Y-%m-%d %H:%M:%S %Z}">{words}</time>'
    )


@lru_cache(4096)
def _ago(minutes: int, language: str) -> str:
    now = timezone.now()
    lasting = timesince(now - timedelta(minutes=minutes), now, depth=1)
    return _("%(time)s ago") % {"time": lasting} if minutes else _("just now")


@lru_cache(4096)
def _day(day: date, language: str) -> str:
    return formats.date_format(day, "DATE_FORMAT")


def page_of(model: type[Model], row_id: object) -> str:
    """The address of the page that shows this row, if any area has one."""
    return _page_of_any(model).replace(ANY_ID, str(row_id))


@cache
def _page_of_any(model: type[Model]) -> str:
    names = (area.pages[model] for area in areas() if model in area.pages)
    return next((reverse(name, args=[ANY_ID]) for name in names), "")

"""Small pieces of safe HTML, for templates and for the columns of lists."""

import unicodedata
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import regex
from django.db.models import Model
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from foundation.text.diffs import word_diff
from memwarden.console.shell.areas import areas

# Joiners and selectors are left alone inside an emoji, where they show as the emoji.
_EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]"
UNSEEN = regex.compile(
    rf"(?V1)(?!(?<={_EMOJI}\ufe0f?)\u200d{_EMOJI}|(?<=\p{{Emoji}})\ufe0f)"
    r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}--[\n\t\r]]"
)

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
    age, local = timezone.now() - when, timezone.localtime(when)
    if timedelta() <= age < timedelta(minutes=1):
        words = _("just now")
    elif timedelta() <= age < timedelta(days=7):
        words = _("%(time)s ago") % {"time": timesince(when, depth=1)}
    else:
        words = formats.date_format(local, "DATE_FORMAT")
    exact = f"{local:%Y-%m-%d %H:%M:%S %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', when.isoformat(), exact, words)


def page_of(model: type[Model], row_id: object) -> str:
    """The address of the page that shows this row, if any area has one."""
    names = (area.pages[model] for area in areas() if model in area.pages)
    return next((reverse(name, args=[row_id]) for name in names), "")

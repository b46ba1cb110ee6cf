"""Topics and profiles as they read: their headings and lists, and no other Markdown."""

import re
from html import unescape
from itertools import groupby

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from memwarden.console.shell.markup import user_text

register = template.Library()

_LINE = re.compile(
    r"(?:(?P<heading>#{1,6} )|(?P<item>[-*] ))?(?P<text>.*?)(?: \((?P<day>\d{4}-\d\d-\d\d)\))?"
)


@register.filter
def as_note(text: str) -> SafeString:
    lines = filter(None, (_LINE.fullmatch(line) for line in unescape(text).splitlines() if line.strip()))
    blocks = []
    for is_list, run in groupby(lines, key=lambda line: bool(line["item"])):
        block = format_html_join("", "{}", zip(map(_line, run)))
        blocks.append(format_html('<ul class="bullets">{}</ul>', block) if is_list else block)
    return format_html('<div class="stack tight">{}</div>', format_html_join("", "{}", zip(blocks)))


@register.filter
def unwrapped(text: str) -> SafeString:
    """Prose of ours that was broken into lines to fit a source file."""
    return user_text(re.sub(r"(?<!\n)\n(?!\n|- |\d\. )", " ", text.strip()))


def _line(line: re.Match[str]) -> SafeString:
    tag = "h3" if line["heading"] else "li" if line["item"] else "p"
    day = format_html(' <time class="quiet">{}</time>', line["day"]) if line["day"] else ""
    return format_html("<{0}>{1}{2}</{0}>", tag, user_text(line["text"]), day)

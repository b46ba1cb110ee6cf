"""The manual, as text to check."""

import re

from benchmarks.server import CHECKOUT

PAGES = [
    str(path.relative_to(CHECKOUT))
    for pattern in ("README*.md", "client/README.md", "docs/*.md")
    for path in sorted(CHECKOUT.glob(pattern))
]


def text_of(page):
    return (CHECKOUT / page).read_text()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


def block(page, language, *, having=""):
    """The first code block of a page that has these words."""
    return next(code for code in blocks(page, language) if having in code)

"""The plain text of a file. Headings come out as Markdown's, so that chunks can carry them."""

import io
import re
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from foundation.errors import Invalid, TooLarge
from foundation.files import decoded

MOST_BYTES = 14_000_000
MOST_CHARACTERS = 2_000_000
MOST_PAGES = 2000

_BY_SUFFIX = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html", ".pdf": "pdf"}
_UNSEEN = ["script", "style", "template", "noscript", "head", "svg"]
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_PARAGRAPHS = ["p", "div", "section", "article", "table", "ul", "ol", "pre", "blockquote", *_HEADINGS]
_LINES = ["li", "tr", "br", "dt", "dd"]


def format_of(name: str) -> str:
    return _BY_SUFFIX.get(PurePosixPath(name).suffix.lower(), "text")


def read_text(content: str | bytes, format: str) -> str:
    if len(content) > MOST_BYTES:
        raise TooLarge(_("A file may have 14 MB at most."), field="file")
    if format == "pdf":
        text = _from_pdf(content)
    elif format == "html":
        text = _from_html(content)
    else:
        text = content if isinstance(content, str) else decoded(content)
    text = "\n".join(text.replace("\0", "").splitlines()).encode(errors="replace").decode().strip()
    if len(text) > MOST_CHARACTERS:
        raise TooLarge(_("A document may have 2,000,000 characters at most. Split it."), field="file")
    if not text:
        raise Invalid(_("It holds no text. A scanned page needs OCR first."), field="file")
    return text


def _from_html(content: str | bytes) -> str:
    from bs4 import BeautifulSoup  # Slow to import, and seldom needed.
    from bs4.element import NavigableString

    page = BeautifulSoup(content, "html.parser")
    for unseen in page.find_all(_UNSEEN):
        unseen.extract()
    for string in page.find_all(string=True):
        if type(string) is NavigableString and "\n" in string and not string.find_parent("pre"):
            string.replace_with(re.sub(r"\s+", " ", string))
    for tag in page.find_all([*_PARAGRAPHS, *_LINES, "td", "th"]):
        if tag.name in _PARAGRAPHS:
            tag.insert(0, "\n\n" + (f"{'#' * int(tag.name[1])} " if tag.name in _HEADINGS else ""))
        tag.append("\n\n" if tag.name in _PARAGRAPHS else "\n" if tag.name in _LINES else " | ")
    lines = (line.strip().removesuffix(" |") for line in page.get_text().splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def _from_pdf(content: str | bytes) -> str:
    from pypdf import PdfReader  # Slow to import, and seldom needed.

    if isinstance(content, str):
        raise Invalid(_("Send a PDF as a file, not as text."), field="file")
    try:
        pages = PdfReader(io.BytesIO(content)).pages
        texts = [page.extract_text() for page in pages] if len(pages) <= MOST_PAGES else None
    except Exception:  # A damaged file fails in many ways, few of them pypdf's own.
        raise Invalid(_("This PDF is damaged or needs a password."), field="file") from None
    if texts is None:
        raise TooLarge(_("A PDF may have 2,000 pages at most. Split it."), field="file")
    return "\n\n".join(texts)

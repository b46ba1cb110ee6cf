"""The plain text of a file. Headings come out as Markdown's, so that chunks can carry them."""

import subprocess
import sys
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from foundation.errors import Invalid, TooLarge
from foundation.files import decoded
from memory_core.documents import extracting
from memory_core.documents.extracting import MOST_CHARACTERS, Exit

MOST_BYTES = 14_000_000

_BY_SUFFIX = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html", ".pdf": "pdf"}


def format_of(name: str) -> str:
    return _BY_SUFFIX.get(PurePosixPath(name).suffix.lower(), "text")


def read_text(content: str | bytes, format: str) -> str:
    if len(content) > MOST_BYTES:
        raise TooLarge(_("A file may have 14 MB at most."), field="file")
    if format == "pdf":
        if isinstance(content, str):
            raise Invalid(_("Send a PDF as a file, not as text."), field="file")
        text = _extracted(content, format)
    elif format == "html":
        text = _extracted(_as_utf8(content), format)
    else:
        text = content if isinstance(content, str) else decoded(content)
    text = "\n".join(text.replace("\0", "").splitlines()).encode(errors="replace").decode().strip()
    if len(text) > MOST_CHARACTERS:
        raise _too_long()
    if not text:
        raise Invalid(_("It holds no text. A scanned page needs OCR first."), field="file")
    return text


def _as_utf8(page: str | bytes) -> bytes:
    from bs4.dammit import UnicodeDammit  # Slow to import, and seldom needed.

    if isinstance(page, bytes):
        page = UnicodeDammit(page, is_html=True, user_encodings=["utf-8"]).unicode_markup or ""
    return page.encode(errors="replace")


def _extracted(content: bytes, format: str) -> str:
    # -P keeps this folder's modules from hiding the library's. Its errors may quote the file.
    command = [sys.executable, "-P", extracting.__file__, format]
    finished = subprocess.run(command, input=content, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    match finished.returncode:
        case 0:
            return finished.stdout.decode()
        case Exit.TOO_MANY_CHARACTERS:
            raise _too_long()
        case Exit.TOO_MANY_PAGES:
            raise TooLarge(_("A PDF may have 2,000 pages at most. Split it."), field="file")
        case Exit.DAMAGED if format == "pdf":
            raise Invalid(_("This PDF is damaged or needs a password."), field="file")
        case Exit.DAMAGED:
            raise Invalid(_("This HTML is damaged."), field="file")
    raise TooLarge(_("This file is too complex to read. Split it, or send its text."), field="file")


def _too_long() -> TooLarge:
    return TooLarge(_("A document may have 2,000,000 characters at most. Split it."), field="file")

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from django.utils.translation import gettext as _

from foundation.errors import Invalid


def decoded(content: bytes, *, first_line: int = 1) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise Invalid(_("Line %d is not UTF-8. Save the file as UTF-8.") % line, field="file") from None


@contextmanager
def text_of(file: BinaryIO) -> Iterator[TextIO]:
    """For a file that is too large to decode at once."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    try:
        yield text
    except UnicodeDecodeError:
        file.seek(0)
        for number, line in enumerate(file, 1):
            decoded(line, first_line=number)
        raise
    finally:
        text.detach()

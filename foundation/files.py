from django.utils.translation import gettext as _

from foundation.errors import Invalid


def decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Invalid(_("Line %d is not UTF-8. Save the file as UTF-8.") % line, field="file") from None

"""Choosing the version that another is compared with."""

from typing import Any

from django.http import HttpRequest

MOST_VERSIONS_LISTED = 50


def comparison(request: HttpRequest, version: Any, *, default: int | None = None) -> dict[str, Any]:
    """For `console/prompts/comparison.html`: against the version in `?against=`, or the one before."""
    asked = request.GET.get("against", "")[:9]
    number = int(asked) if asked.isdecimal() else default or version.number - 1
    others = version.head.versions.exclude(id=version.id)
    return {
        "version": version,
        "against": others.filter(number=number).first(),
        "other_numbers": others.order_by("-number").values_list("number", flat=True)[:MOST_VERSIONS_LISTED],
    }

"""The console's components. `{% load console %}`; docs/developing.md lists them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import template
from django.forms import BaseForm, BoundField
from django.forms.utils import flatatt
from django.template import RequestContext
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from memwarden.console.shell import charts, markup
from memwarden.console.shell.paging import Sheet
from memwarden.console.shell.queue import place_in_queue

register = template.Library()

register.filter("user_text", markup.user_text)
register.filter("outlined", markup.outlined)
register.filter("moment", markup.moment)
register.filter("in_words", markup.in_words)
register.filter("label_for", markup.label_for)
register.simple_tag(markup.badge, name="badge")
register.simple_tag(markup.diff, name="word_diff")


def _component(component: str, /, **values: Any) -> SafeString:
    return render_to_string(f"console/components/{component}.html", values)


@register.filter
def percent(share: float | None) -> str:
    return charts.figure(share, percent=True)


@register.filter
def page_url(row: Any) -> str:
    return markup.page_of(type(row), row.pk)


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<span class="material-symbols-outlined" aria-hidden="true" data-icon="{}"></span>', name
    )


@register.simple_block_tag  # type: ignore[attr-defined,untyped-decorator,unused-ignore]
def card(content: str, title: str = "", *, note: str = "", href: str = "", link: str = "") -> SafeString:
    return _component("card", content=content, title=title, note=note, href=href, link=link)


@register.simple_block_tag  # type: ignore[attr-defined,untyped-decorator,unused-ignore]
def table(content: str, *headers: str) -> SafeString:
    return _component("table", content=content, headers=headers)


@register.simple_tag
def button(
    label: str,
    *,
    href: str = "",
    tone: str = "",
    icon: str = "",
    key: str = "",
    do: str = "",
    confirm: str = "",
    **attributes: Any,
) -> SafeString:
    """A link with `href`; otherwise it submits its form, and the view reads `do` as `self.pressed`."""
    attributes |= {"href": href, "data-key": key, "data-confirm": confirm}
    if do:
        attributes |= {"name": "do", "value": do}
    given = flatatt({name.replace("_", "-"): value for name, value in attributes.items() if value})
    return _component("button", label=label, href=href, tone=tone, symbol=icon, key=key, attributes=given)


@register.simple_tag(takes_context=True)
def post_button(
    context: RequestContext,
    label: str,
    url: str,
    *,
    tone: str = "",
    icon: str = "",
    key: str = "",
    confirm: str = "",
    **hidden: Any,
) -> SafeString:
    """A form of one button, for an `Action`. Further keywords are sent as hidden fields."""
    control = button(label, tone=tone, icon=icon, key=key, confirm=confirm)
    return _component(
        "post_button", url=url, control=control, hidden=hidden, csrf_token=context["csrf_token"]
    )


@register.simple_tag
def empty_state(title: str, text: str = "", *, icon: str = "inbox") -> SafeString:
    return _component("empty_state", title=title, text=text, symbol=icon)


@register.simple_tag
def stat(label: str, value: Any, *, note: str = "", href: str = "", tone: str = "") -> SafeString:
    return _component("stat", label=label, value=value, note=note, href=href, tone=tone)


@register.simple_tag
def field(bound: BoundField) -> SafeString:
    return _component("field", field=bound)


@register.simple_tag
def form_errors(form: BaseForm) -> SafeString:
    hidden = [error for bound in form.hidden_fields() for error in bound.errors]
    return _component("form_errors", errors=[*form.non_field_errors(), *hidden])


@register.simple_tag
def fields(form: BaseForm) -> SafeString:
    return _component("fields", form=form)


@register.simple_tag
def version_diff(
    changes: Mapping[str, tuple[Any, Any]], labels: Mapping[str, str] | None = None
) -> SafeString:
    """Takes what `Version.changes_from` gives."""
    rows = [
        ((labels or {}).get(path) or markup.label_for(path), markup.diff(*map(markup.in_words, pair)))
        for path, pair in changes.items()
    ]
    return _component("version_diff", rows=rows)


@register.inclusion_tag("console/components/pager.html", takes_context=True)
def pager(context: RequestContext, sheet: Sheet) -> dict[str, Any]:
    return {"request": context.request, "sheet": sheet}


@register.simple_tag(takes_context=True)
def tabs(context: RequestContext, links: Sequence[tuple[str, str]], current: str = "") -> SafeString:
    return _component("tabs", links=links, current=current or context.request.path)


@register.simple_tag(takes_context=True)
def queue_progress(context: RequestContext) -> str:
    """On the page of a waiting item: its place in the review queue, and keys to its neighbours."""
    place = place_in_queue(context.request)
    return _component("queue_progress", **place._asdict()) if place else ""


@register.simple_tag
def line_chart(chart: charts.Chart) -> SafeString:
    return _component("chart", **charts.plot(chart, bars=False))


@register.simple_tag
def bar_chart(chart: charts.Chart) -> SafeString:
    return _component("chart", **charts.plot(chart, bars=True))


@register.simple_tag
def share_bar(parts: Sequence[tuple[str, float]], whole: float = 0) -> SafeString:
    return _component("share_bar", parts=charts.shares(parts, whole))


@register.simple_tag
def interval_chart(intervals: Sequence[charts.Interval]) -> SafeString:
    return _component("interval_chart", rows=charts.spans(intervals))

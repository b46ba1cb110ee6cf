"""Lists of rows: the admin's change list with its search, filters and sorting, and nothing that writes."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, ClassVar

from django.contrib.admin import FieldListFilter, RelatedFieldListFilter
from django.contrib.admin.templatetags.admin_list import result_headers
from django.contrib.admin.utils import display_for_field, display_for_value, lookup_field
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.utils.html import format_html
from django.utils.text import capfirst, smart_split, unescape_string_literal
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin
from unfold.views import ChangeList

from foundation.access.actors import PEOPLE, Role
from foundation.spaces.word_search import containing, is_sealed
from foundation.tenants.models import Membership, User
from memwarden.console.shell.access import actor_of
from memwarden.console.shell.markup import moment, page_of, user_text
from memwarden.console.shell.paging import ROWS, paged
from memwarden.console.shell.stretch import Stretch


class MemberFilter(RelatedFieldListFilter):
    """People are shared between tenants, so a filter offers this tenant's members only."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(Membership.objects.order_by("user__username").values_list("user", "user__username"))


FieldListFilter.register(lambda field: field.related_model is User, MemberFilter, take_priority=True)


class UncountedList(ChangeList):  # type: ignore[misc]
    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> Any:
        """The stretch is no filter, and the links to other filters leave it behind."""
        for params in (self.params, self.filter_params):
            params.pop("skip", None)
        return super().get_queryset(request, exclude_parameters)

    def get_results(self, request: HttpRequest) -> None:
        words = [_unquoted(word) for word in smart_split(self.query)] if self.search_fields else []
        rows, self.searched = self.queryset, None
        if words and self.model_admin.grows_with_traffic:
            rows, self.searched = Stretch(request.GET).of(rows, self.model_admin.ordering[0])
        found = containing(rows, words, self.search_fields)
        self.sheet = paged(request, found, self.list_per_page)
        self.result_list = self.sheet.rows
        self.result_count = self.full_result_count = len(self.result_list)

    def get_ordering_field(self, field_name: str) -> Any:
        """Encrypted text has no order."""
        column = super().get_ordering_field(field_name)
        return None if isinstance(column, str) and is_sealed(self.model, column) else column


def _unquoted(word: str) -> str:
    return unescape_string_literal(word) if word[0] in "\"'" and word[0] == word[-1] else word


class ReadOnlyList(ModelAdmin):  # type: ignore[misc]
    """The first column links to the row's page, where an area's `pages` or `link` gives one."""

    roles: ClassVar[frozenset[Role]] = PEOPLE
    title: StrOrPromise = ""
    intro: StrOrPromise = ""
    empty_text: StrOrPromise = gettext_lazy("Nothing here yet.")
    # Buttons in the header: the label, the URL name, and who sees it.
    buttons: Sequence[tuple[StrOrPromise, str, frozenset[Role]]] = ()
    # Such a list keeps its `ordering`, which an index has, and is searched a stretch at a time.
    grows_with_traffic = False

    change_list_template = "console/list.html"
    actions = None
    list_per_page = ROWS
    ordering: Sequence[str] = ("-id",)
    show_facets = ModelAdmin.show_facets.NEVER

    def link(self, row: Any) -> str:
        return page_of(type(row), row.pk)

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return actor_of(request).role in self.roles

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        """Left to `UncountedList`, which can search encrypted text."""
        return queryset, False

    def get_sortable_by(self, request: HttpRequest) -> list[str]:
        columns = () if self.grows_with_traffic else super().get_sortable_by(request)
        return [column for column in columns if not is_sealed(self.model, column)]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[UncountedList]:
        return UncountedList

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponseBase:
        response: HttpResponseBase = super().changelist_view(request, extra_context)
        if isinstance(response, TemplateResponse) and response.context_data:
            if listing := response.context_data.get("cl"):
                response.context_data.update(self._table(request, listing))
            else:
                response.template_name = "console/refusal.html"
                response.context_data["detail"] = _("This list cannot be filtered that way.")
        return response

    def _table(self, request: HttpRequest, listing: UncountedList) -> dict[str, Any]:
        role = actor_of(request).role
        return {
            "title": self.title or capfirst(self.opts.verbose_name_plural),
            "buttons": [(label, url_name) for label, url_name, roles in self.buttons if role in roles],
            "filters": [(spec.title, list(spec.choices(listing))) for spec in listing.filter_specs],
            "headers": list(result_headers(listing)),
            "rows": [self._cells(row, listing.list_display) for row in listing.result_list],
        }

    def _cells(self, row: Model, columns: Sequence[str]) -> list[str]:
        first, *others = [self._cell(row, column) for column in columns]
        url = self.link(row)
        return [format_html('<a href="{}" data-row>{}</a>', url, first) if url else first, *others]

    def _cell(self, row: Model, column: str) -> str:
        field, _source, value = lookup_field(column, row, self)
        if isinstance(value, bool):
            return _("Yes") if value else _("No")
        if isinstance(value, datetime):
            return moment(value)
        if hasattr(value, "__html__"):
            return str(value)
        shown = display_for_field(value, field, "–") if field else display_for_value(value, "–")
        return user_text(shown, 160)

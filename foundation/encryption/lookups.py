"""What the database may be asked of a sealed column.

The rest is refused with or without a key, so that no query works in testing and is wrong on ciphertext.
"""

from typing import Any

from django.core.exceptions import FieldError, FullResultSet
from django.db.models import Func, Lookup, OrderBy, lookups
from django.db.models.functions import Cast

from foundation.compiled import AnyOf, Slot
from foundation.encryption.keyring import current_cipher


def refuse(field: Any, what: str) -> None:
    raise FieldError(f"{field} may be encrypted, so it cannot {what}. See docs/architecture.md.")


def check_expression(expression: Any) -> None:
    """No function but a cast to its own type can take a sealed column, and no order follows from one."""
    if not isinstance(expression, Func | OrderBy):
        return
    for source in filter(None, expression.get_source_expressions()):
        field = getattr(source, "target", None) or getattr(source, "_output_field_or_none", None)
        is_own_cast = isinstance(expression, Cast) and type(expression.output_field) is type(field)
        if not getattr(field, "is_hash", True) and not is_own_cast:
            refuse(field, f"be given to {type(expression).__name__}")


class _WithBlankOnly(Lookup):
    def get_prep_lookup(self) -> Any:
        if self.rhs is not None and (self.rhs != "" or not self.lhs.output_field.empty_strings_allowed):
            refuse(self.lhs.output_field, f"be compared by `{self.lookup_name}` with anything but a blank")
        return super().get_prep_lookup()


class _IsBlank(_WithBlankOnly, lookups.Exact):
    pass


class _IsNotBlank(_WithBlankOnly, lookups.GreaterThan):
    pass


class _OfStoredForms(Lookup):
    def process_rhs(self, compiler: Any, connection: Any) -> Any:
        field = self.lhs.output_field

        def stored(given: Any) -> Any:
            if isinstance(given, list):
                return list(map(stored, given))
            return field.to_stored(given, current_cipher())

        if isinstance(self.rhs, Slot):
            return "%s", [Slot(self.rhs.name, stored) if current_cipher() else self.rhs]
        if not self.rhs_is_direct_value() and type(self.rhs.output_field) is not type(field):
            refuse(field, "be compared with an expression of another type")
        if isinstance(self, AnyOf) and self.rhs_is_direct_value():
            return "%s", [stored(list(self.rhs))]
        return super().process_rhs(compiler, connection)


class _Equals(_OfStoredForms, lookups.Exact):
    pass


class _In(_OfStoredForms, lookups.In):
    pass


class _AnyOf(_OfStoredForms, AnyOf):
    pass


class _MayContain(Lookup):
    """Narrows like `icontains` where the database can read the text; else not at all. Check each row."""

    lookup_name = "may_contain"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if current_cipher():
            raise FullResultSet
        return compiler.compile(lookups.IContains(self.lhs, self.rhs))


OF_SECRETS = {"exact": _IsBlank, "gt": _IsNotBlank, "isnull": lookups.IsNull, "may_contain": _MayContain}
OF_NAMES = OF_SECRETS | {"exact": _Equals, "in": _In, "any": _AnyOf}

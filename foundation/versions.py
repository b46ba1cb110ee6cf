"""One head-and-version pair for everything that is revised, published, rolled back and compared.

A concrete version declares `head = ForeignKey(…, related_name="versions")`, inherits `Version.Meta`, and
names its `content_fields`. The caller checks permission, holds the lock and audits.
"""

from typing import Any, ClassVar

import pgtrigger
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.errors import Conflict, NotFound
from foundation.spaces.personal import personal_fields
from foundation.tenants.models import User

# Filters versions down to those being served.
IS_LIVE = Q(number=F("head__live"))


class Version(models.Model):
    """Mix into a TenantRecord or a SpaceRecord."""

    number = models.PositiveIntegerField(gettext_lazy("version"))
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    content_fields: ClassVar[tuple[str, ...]] = ()

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["head", "number"], name="one_%(class)s_per_number")]

    @property
    def content(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.content_fields}

    def changes_from(self, older: "Version") -> dict[str, tuple[Any, Any]]:
        """Old and new value of each field that differs; a JSON document's fields by their dotted path."""
        return differences(older.content, self.content)


class Head(models.Model):
    """Mix into a TenantRecord or a SpaceRecord."""

    latest = models.PositiveIntegerField(default=0, editable=False)
    live = models.PositiveIntegerField(null=True, editable=False)

    versions: Any

    class Meta:
        abstract = True

    def version(self, number: int) -> Any:
        if found := self.versions.filter(number=number).first():
            return found
        raise NotFound(_("There is no such version."), field="version")

    def expect(self, number: int, *, field: str = "version") -> None:
        """Refuses a change made by someone who saw an older version."""
        if number != self.latest:
            raise Conflict(
                _("This is now at %(latest)d; you saw %(seen)d. Read it again.")
                % {"latest": self.latest, "seen": number},
                field=field,
            )

    def revise(self, *, publish: bool = False, **fields: Any) -> Any:
        version = self.versions.create(number=self.latest + 1, **fields)
        self.latest = version.number
        if publish:
            self.live = version.number
        self.save(update_fields=["latest", "live"])
        return version

    def publish(self, number: int | None) -> None:
        """None serves nothing."""
        self.live = number
        self.save(update_fields=["live"])

    def roll_back(self, number: int, *, publish: bool = True, **fields: Any) -> Any:
        """History only grows: the old content comes back as a new version."""
        return self.revise(publish=publish, **self.version(number).content | fields)


def differences(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> dict[str, tuple[Any, Any]]:
    found: dict[str, tuple[Any, Any]] = {}
    for name in old | new:
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            found |= differences(before, after, f"{prefix}{name}.")
        elif before != after:
            found[prefix + name] = (before, after)
    return found


def unchangeable(model: type[models.Model]) -> pgtrigger.Trigger:
    """The one edit that a version allows is the blanking of its personal fields."""
    personal = personal_fields(model)
    edits = []
    for field in model._meta.concrete_fields:
        edit = f'OLD."{field.column}" IS DISTINCT FROM NEW."{field.column}"'
        edits.append(f"""({edit} AND NEW."{field.column}"::text <> '')""" if field in personal else edit)
    return pgtrigger.Protect(
        name="unchangeable", operation=pgtrigger.Update, condition=pgtrigger.Condition(" OR ".join(edits))
    )

"""What an area of the console declares. Each `memwarden.console.NAME.area` module has one `AREA`."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.db.models import Model, QuerySet, TextChoices
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

import memwarden.console
from foundation.access.actors import PEOPLE, Actor, Role


class Group(TextChoices):
    """The sidebar's sections, in order."""

    TOP = "top", ""
    BEHAVIOUR = "behaviour", _("Behaviour")
    MEMORY = "memory", _("Memory")
    ACTIVITY = "activity", _("Activity")
    SETTINGS = "settings", _("Settings")


@dataclass(frozen=True)
class MenuEntry:
    group: Group
    title: StrOrPromise
    icon: str  # A Material Symbols name.
    url_name: str
    order: int = 50
    roles: frozenset[Role] = PEOPLE


@dataclass(frozen=True)
class SubjectTab:
    title: StrOrPromise
    url_name: str  # Of a `SubjectPage`, whose only argument is `space_id`.
    order: int = 50


@dataclass(frozen=True)
class Waiting:
    """The words for one thing that waits for a person's decision."""

    title: str
    note: StrOrPromise = ""
    # What `Queue.decide` gets back: the id, then "/" and any revision. Empty keeps it out of bulk decisions.
    token: str = ""


@dataclass(frozen=True)
class Queue:
    """One kind of item in the review queue."""

    slug: str
    label: StrOrPromise
    # All that wait, passed through `shell.queue.lined_up`. Their model needs an entry in some `pages`.
    rows: Callable[[], QuerySet[Any]]
    describe: Callable[[Any], Waiting]
    # Takes the actor, an item's token, whether to approve, and the reason; refuses with a Refusal.
    decide: Callable[[Actor, str, bool, str], object] | None = None


@dataclass(frozen=True)
class Area:
    urls: Sequence[URLPattern] = ()
    menu: Sequence[MenuEntry] = ()
    lists: Mapping[type[Model], type[Any]] = field(default_factory=dict)
    queues: Sequence[Queue] = ()
    subject_tabs: Sequence[SubjectTab] = ()
    # The URL name of the page that shows a row, given its id. The audit log and timelines link with it.
    pages: Mapping[type[Model], str] = field(default_factory=dict)


@cache
def areas() -> list[Area]:
    packages = pkgutil.iter_modules(memwarden.console.__path__, "memwarden.console.")
    modules = [f"{package.name}.area" for package in packages if package.ispkg]
    return [import_module(module).AREA for module in modules if find_spec(module)]

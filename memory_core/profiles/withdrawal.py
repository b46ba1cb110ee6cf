"""Taking a profile out of service when what it rests on is gone. Each call joins its caller's transaction."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models import F, Q

from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space
from foundation.spaces.scope import SpaceErased, lock_space
from foundation.tenants.models import Team
from memory_core.profiles.jobs import refresh_profiles, write_profile
from memory_core.profiles.models import Checkpoint, Profile, ProfileVersion
from memory_core.topics.models import Topic, TopicVersion
from prompts_registry.models import Derivation

_ANY = Q()


def withdraw_topics(version_ids: Iterable[UUID], *, forget: bool, among: Q = _ANY) -> list[Profile]:
    """Withdraws every profile version that may carry words of these topic versions, and says whose."""
    # One step at a time: nested, and with the planner's statistics out of date, they multiply into minutes.
    derived = Derivation.objects.filter(source_id__in=list(version_ids), output_kind="profile")
    built = set(derived.values_list("output_id", flat=True))
    direct: dict[UUID, set[int]] = {}
    for profile_id, number in ProfileVersion.objects.filter(id__in=built).values_list("head", "number"):
        direct.setdefault(profile_id, set()).add(number)
    touched = []
    # Portraits before doctrines, so that all who lock several spaces do so in one order.
    for profile in Profile.objects.filter(among, id__in=direct).order_by("-kind", "id"):
        with suppress(SpaceErased):
            _withdraw(profile, direct[profile.id], forget)
            touched.append(profile)
    return touched


def start_afresh(profile: Profile) -> None:
    """The next version is written in first mode, from every topic. What is live stays until then."""
    lock_space(profile.space_id)
    Checkpoint.objects.filter(profile=profile).delete()
    Profile.objects.filter(id=profile.id).update(basis=None, epoch=F("epoch") + 1)


def _withdraw(profile: Profile, direct: Collection[int], forget: bool) -> None:
    lock_space(profile.space_id)
    profile.refresh_from_db()
    numbers = set(direct)
    for number, based_on in profile.versions.order_by("number").values_list("number", "based_on"):
        if based_on in numbers:
            numbers.add(number)
    profile.withdrawn = sorted({*profile.withdrawn, *numbers})
    profile.live = None if profile.live in numbers else profile.live
    profile.epoch += 1
    profile.save()
    if profile.basis in numbers:
        start_afresh(profile)
    if forget:
        profile.versions.filter(number__in=numbers).update(text="")


def withdraw_erased(space_ids: Collection[UUID]) -> None:
    """Empties the teams' profiles that the erased spaces fed, and has them written again."""
    _withdraw_spaces(space_ids, _ANY, forget=True)
    Checkpoint.objects.filter(source__in=space_ids).delete()


def on_sharing_changed(team: Team, **_: Any) -> None:
    """A team's profile is withdrawn when a source leaves; every space then feeds whichever is now its own."""
    read = Checkpoint.objects.filter(space__team=team)
    left = read.exclude(source__agent__team=team)
    _withdraw_spaces(left.values_list("source", flat=True), Q(space__team=team), forget=False)
    left.delete()
    if not team.shares_memory:
        portraits = Q(space__team=team, kind=Profile.Kind.PORTRAIT)
        _withdraw_spaces(read.values_list("source", flat=True), portraits, forget=False)
    for space in Space.objects.filter(agent__team=team, id__in=Topic.objects.values("space")):
        enqueue(refresh_profiles, space=space)


def _withdraw_spaces(space_ids: Iterable[UUID], profiles: Q, *, forget: bool) -> None:
    versions = TopicVersion.including_erased.filter(space__in=set(space_ids)).values_list("id", flat=True)
    for profile in withdraw_topics(versions, forget=forget, among=profiles):
        enqueue(write_profile, space=profile.space, profile=profile.id)

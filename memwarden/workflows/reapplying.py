"""Erasing again what the ledger says was erased, and a restore or an import has brought back."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import change
from foundation.spaces.models import Space
from foundation.spaces.scope import Subject
from foundation.tenants.current import current_tenant_id, use_tenant
from foundation.tenants.models import Agent, Tenant
from memwarden.workflows import ledger
from memwarden.workflows.erasure import lock_for_erasure, order
from memwarden.workflows.ledger import Entry, Line, Removal, names_hash
from memwarden.workflows.models import Erasure
from memwarden.workflows.removals import remove_again


class Erased:
    """Finds the entries that cover a space."""

    def __init__(self, tenant: str, lines: Sequence[Line]) -> None:
        self._tenant = tenant
        self._by_space: dict[UUID, Entry] = {}
        self._by_names: dict[str, list[Entry]] = defaultdict(list)
        for entry in (line for line in lines if isinstance(line, Entry)):
            self._by_space.update(dict.fromkeys(entry.space_ids, entry))
            self._by_names[entry.names].append(entry)

    def entry_for(self, space_id: UUID, began: datetime, agent: str | None, subject: Subject) -> Entry | None:
        """What is said after an erasure starts a new space, which that erasure does not cover."""
        hashes = [names_hash(self._tenant, who, whom) for who in (None, agent) for whom in (None, subject)]
        by_name = (entry for each in hashes for entry in self._by_names.get(each, ()) if began <= entry.at)
        return self._by_space.get(space_id) or next(by_name, None)


def reapply(lines: Sequence[Line]) -> int:
    """Carries out in the open tenant whatever it lacks of the ledger, and says how many lines that was."""
    erasures = _erase_again([line for line in lines if isinstance(line, Entry)])
    removals = [line for line in lines if isinstance(line, Removal) and line.tenant_id == current_tenant_id()]
    return erasures + remove_again(removals)


def _erase_again(entries: Sequence[Entry]) -> int:
    """Orders each erasure that has no receipt."""
    tenant = Tenant.objects.get(id=current_tenant_id())
    hashed = names_hash(tenant.slug)
    its_own = {entry.id: entry for entry in entries if entry.tenant_id == tenant.id or entry.tenant == hashed}
    if not its_own:
        return 0
    # An erasure under way holds this lock from before its entry is written until its receipt is.
    with change(system := Actor.system(), SYSTEM):
        receipts = set(Erasure.objects.values_list("id", flat=True))
        missing = [entry for entry in its_own.values() if entry.id not in receipts]
        covered = _covered(Erased(tenant.slug, missing)) if missing else {}
        due = [entry for entry in missing if entry.id in covered or entry.tenant_id == tenant.id]
        for entry in due:
            erasure = Erasure(
                id=entry.id,
                extent=entry.extent,
                agent=Agent.objects.filter(id=entry.agent_id).first() if entry.agent_id else None,
                held_by_other_agents=False,
            )
            order(system, erasure, lock_for_erasure(Space.objects.filter(id__in=covered.get(entry.id, ()))))
    return len(due)


def reapply_everywhere() -> int:
    entries, count = ledger.read(), 0
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        with use_tenant(tenant_id):
            count += reapply(entries)
    return count


def _covered(erased: Erased) -> dict[UUID, list[UUID]]:
    covered = defaultdict(list)
    spaces = Space.objects.values_list("id", "created_at", "agent__slug", "subject", "subject_type")
    for space_id, began, agent, name, kind in spaces.iterator():
        if entry := erased.entry_for(space_id, began, agent, Subject(name, kind)):
            covered[entry.id].append(space_id)
    return covered

"""The ledger of erasures and removals: a file that no restore can turn back. It names and quotes nobody."""

import fcntl
import os
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO
from uuid import UUID

import orjson
from django.conf import settings
from django.utils.crypto import salted_hmac
from pydantic import AwareDatetime, BaseModel, TypeAdapter, ValidationError

from foundation.errors import Invalid
from foundation.spaces.scope import Subject
from foundation.tenants.models import Tenant
from memwarden.workflows.models import Erasure


class Entry(BaseModel):
    id: UUID
    """The receipt's."""
    at: AwareDatetime
    extent: Erasure.Extent
    tenant_id: UUID
    agent_id: UUID | None
    space_ids: list[UUID]
    """What was erased. These hold under any secret key."""
    tenant: str
    names: str
    """Keyed hashes, for the same names under other ids: in another installation, or a backup's."""


class Removal(BaseModel):
    """One thing that was forgotten, deleted, revoked, retired or cut back."""

    id: UUID
    at: AwareDatetime
    action: str
    """As the audit log names it."""
    tenant_id: UUID
    target_id: UUID
    role: str | None = None
    """A member's new one."""
    space_id: UUID | None = None
    memory_ids: list[UUID] = []
    spans: dict[UUID, list[tuple[int, int]]] = {}
    """Of a forgotten memory: its space, all its forms, and where in which messages it was said."""


Line = Entry | Removal
_LINE: TypeAdapter[Line] = TypeAdapter(Line)


def path() -> Path:
    return settings.ERASURE_LEDGER


def names_hash(tenant: str, agent: str | None = None, subject: Subject | None = None) -> str:
    names = orjson.dumps([tenant, agent, subject and [subject.type, subject.name]])
    return salted_hmac("erasure-ledger", names, algorithm="sha256").hexdigest()


def record(erasure: Erasure, subject: Subject | None) -> None:
    """Call last before the commit: whatever is acknowledged is then on disk here too."""
    tenant, agent = Tenant.objects.get(id=erasure.tenant_id).slug, erasure.agent
    entry = Entry(
        id=erasure.id,
        at=erasure.created_at,
        extent=Erasure.Extent(erasure.extent),
        tenant_id=erasure.tenant_id,
        agent_id=erasure.agent_id,
        space_ids=erasure.space_ids,
        tenant=names_hash(tenant),
        names=names_hash(tenant, agent.slug if agent else None, subject),
    )
    append([entry])


def append(entries: Iterable[Line]) -> None:
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with os.fdopen(os.open(path(), os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        end = file.seek(0, os.SEEK_END)
        if end and os.pread(file.fileno(), 1, end - 1) != b"\n":
            _mend_last_line(file)
        file.writelines(f"{entry.model_dump_json(exclude_defaults=True)}\n".encode() for entry in entries)
        file.flush()
        os.fsync(file.fileno())
    sync_folder(path().parent)


def _mend_last_line(file: BinaryIO) -> None:
    """A crash may have cut it short; or an editor or a shell has only dropped its end."""
    file.seek(0)
    [last] = deque(file, maxlen=1)
    try:
        _LINE.validate_json(last)
    except ValidationError:
        file.truncate(file.tell() - len(last))
    else:
        file.write(b"\n")


def sync_folder(folder: Path) -> None:
    """A new file's name survives a power cut only once its folder is on disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def read(source: Path | None = None) -> list[Line]:
    """Passes over a last line that a crash cut short: its erasure was never acknowledged."""
    source, entries = source or path(), []
    if not source.exists():
        return []
    with source.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        for number, line in enumerate(file, 1):
            try:
                entries.append(_LINE.validate_json(line))
            except ValidationError:
                if line.endswith(b"\n") or not line.startswith(b'{"id":'[: len(line)]):
                    raise Invalid(f"Line {number} of the ledger {source} is damaged.") from None
    return entries


def adopt(others: Iterable[Path]) -> None:
    """Takes in the entries of other machines' or installations' ledgers."""
    offered = {entry.id: entry for other in others for entry in read(other)}
    known = {entry.id for entry in read()}
    append(entry for entry in offered.values() if entry.id not in known)

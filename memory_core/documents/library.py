"""Adding to and removing from an agent's or a team's library."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from foundation.access.actors import EVERYONE, REVIEWERS, SYSTEM, WRITERS, Actor, Role
from foundation.audit.log import audit, change
from foundation.compiled import insert_all
from foundation.errors import Invalid
from foundation.spaces.models import Space
from foundation.spaces.scope import THE_LIBRARY, ensure_space, lock_space
from foundation.tenants.models import Agent, Team
from foundation.text.json_strings import map_strings
from foundation.text.redaction import redact
from foundation.versions import IS_LIVE
from memory_core.documents.chunking import chunks
from memory_core.documents.models import Chunk, Document, DocumentVersion
from memory_core.documents.reading import format_of, read_text
from memory_core.search.indexing import Entry, end_validity, index, unindex

# Encrypted, a longer one would not fit in an index entry.
_MOST_SOURCE_BYTES = 1900


def live_documents(actor: Actor, read_by: Agent | None = None) -> QuerySet[DocumentVersion]:
    actor.require(EVERYONE)
    versions = DocumentVersion.objects.filter(IS_LIVE).select_related("head", "space__agent", "space__team")
    if agent := actor.agent or read_by:
        return versions.filter(Q(space__agent=agent) | Q(space__team=agent.team_id))
    return versions


def put_document(
    actor: Actor,
    owner: Agent | Team,
    *,
    source: str,
    content: str | bytes,
    format: str | None = None,
    title: str = "",
    scene: str = "",
    expires_at: datetime | None = None,
    metadata: dict[str, Any] | None = None,
) -> DocumentVersion:
    """A known source gets a new version, which replaces the old at once; the same content gets none."""
    roles = _keepers(actor, owner)
    actor.require_write(roles)
    if len(source.encode()) > _MOST_SOURCE_BYTES:
        most = _MOST_SOURCE_BYTES // 4
        raise Invalid(_("Use %(most)d characters at most.") % {"most": most}, field="source")
    format = format or format_of(source)
    text = redact(read_text(content, format))
    fields = {"title": title or source, "format": format, "text": text, "scene": scene}
    wanted: dict[str, Any] = {**fields, "expires_at": expires_at, "metadata": map_strings(metadata, redact)}
    texts = chunks(text)
    with change(actor, roles):
        space = lock_space(ensure_space(owner, THE_LIBRARY).id)
        document = Document.objects.get_or_create(space=space, source=source)[0]
        former: DocumentVersion | None = document.version(document.live) if document.live else None
        if former and former.content == wanted:
            return former
        version: DocumentVersion = document.revise(
            publish=True, space=space, author_id=actor.user_id, **wanted
        )
        if former:
            end_validity(space, former.chunks.values_list("id", flat=True), version.created_at)
        _store_chunks(space, version, texts)
        audit(actor, "document.published", document, agent=space.agent, version=version.number)
    return version


def remove_document(actor: Actor, document: Document) -> None:
    """Every version goes; runs that cited it show a gap."""
    with change(actor, _keepers(actor, document.space.agent or document.space.team)):
        space = lock_space(document.space_id)
        unindex(space, Chunk.objects.filter(version__head=document).values_list("id", flat=True))
        audit(actor, "document.removed", document, agent=space.agent)
        document.delete()


def _keepers(actor: Actor, owner: Agent | Team | None) -> frozenset[Role]:
    """An agent keeps its own library, but never one that other agents read."""
    return (WRITERS if owner == actor.agent else REVIEWERS) | SYSTEM


def _store_chunks(space: Space, version: DocumentVersion, texts: list[str]) -> None:
    rows = [
        Chunk(space=space, version=version, position=place, text=text) for place, text in enumerate(texts)
    ]
    insert_all(rows)
    entries = (
        Entry(
            id=chunk.id,
            kind="document",
            text=chunk.text,
            said_at=version.created_at,
            thread_id=version.id,
            position=chunk.position,
            scene=version.scene,
            valid_until=version.expires_at,
            metadata=version.metadata or {},
        )
        for chunk in rows
    )
    index(space, entries)

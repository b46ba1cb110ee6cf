"""A run's messages, made again from the references in its manifest."""

from dataclasses import dataclass
from uuid import UUID

from foundation.access.actors import EVERYONE, Actor
from governance.runs.models import Run
from governance.runs.tenant_texts import tenant_texts
from memory_core.profiles.serving import profile_texts
from memory_core.search.loaders import load_by_kind
from memwarden.serving import episodes, framing  # noqa: F401  (episodes registers two loaders)
from memwarden.serving.pieces import SYSTEM_SLOTS, Manifest, Piece, checksum


@dataclass(frozen=True, slots=True)
class Snapshot:
    run: Run
    renderer: str
    messages: list[framing.ChatMessage]
    served: list[Piece]
    cut: list[Piece]
    redacted: bool
    """Something has since been forgotten or erased, and a marked gap stands in its place."""


def find_run(actor: Actor, run_id: UUID) -> Run:
    """An erased subject's runs are found too: they are all gaps."""
    actor.require(EVERYONE)
    return actor.own(Run.including_erased.select_related("space", "agent")).get(id=run_id)


def rebuild(run: Run) -> Snapshot:
    manifest = Manifest.unpacked(run.manifest)
    pieces, is_erased = manifest.pieces, run.space.erased_at is not None
    if is_erased:
        run.query, run.caller_versions, run.carried_texts = "", None, None

    def ids(kind: str) -> list[UUID]:
        return [piece.id for piece in pieces if piece.kind == kind]

    texts = {
        **{UUID(id_): text for id_, text in (run.carried_texts or {}).items()},
        **tenant_texts(run.policy_version_ids, run.persona_version_id, ids("rule")),
        **profile_texts(ids("profile")),
    }
    shown = load_by_kind((piece.id, piece.kind) for piece in pieces if piece.slot not in SYSTEM_SLOTS)
    for piece in pieces:
        piece.shown = shown.get(piece.id)
        piece.text = piece.shown.text if piece.shown else texts.get(piece.id)

    served, cut = [piece for piece in pieces if not piece.cut], [piece for piece in pieces if piece.cut]
    messages = framing.render(served, None if is_erased else run.query)
    return Snapshot(run, manifest.renderer, messages, served, cut, checksum(messages) != manifest.checksum)

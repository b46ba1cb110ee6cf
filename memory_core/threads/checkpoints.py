"""The agent's own working state for a thread, saved with a version check."""

from typing import Any

from django.db import transaction

from foundation.access.actors import WRITERS, Actor
from foundation.errors import Conflict
from foundation.spaces.scope import Scope, ensure_space, lock_space
from foundation.text.json_strings import map_strings
from foundation.text.redaction import redact
from memory_core.threads.models import Thread
from memory_core.threads.posting import ensure_thread


@transaction.atomic
def save_checkpoint(actor: Actor, scope: Scope, *, thread: str, version: int, state: Any) -> Thread:
    """`version` is the one that the agent last read, or 0 for the first save."""
    actor.require_write(WRITERS)
    saved = ensure_thread(lock_space(ensure_space(scope.agent, scope.subject).id), thread)
    if version != saved.checkpoint_version:
        raise Conflict(
            f"The checkpoint is at version {saved.checkpoint_version}. Read it again.", field="version"
        )
    saved.checkpoint, saved.checkpoint_version = map_strings(state, redact), version + 1
    saved.save(update_fields=["checkpoint", "checkpoint_version"])
    return saved

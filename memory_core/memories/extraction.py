"""L1: reads a space's new messages, a batch at a time, and stores what they teach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db import transaction
from django.utils import timezone

from foundation.compiled import CompiledQuery, Slot
from foundation.spaces.models import Space
from foundation.spaces.scope import lock_space
from governance.policies.serving import policy_in_force
from memory_core.memories.batches import Batch, batch_after
from memory_core.memories.grounding import drafts_of
from memory_core.memories.ledger import Draft, Ledger
from memory_core.memories.models import Memory, Progress, Source
from memory_core.memories.stages import L1
from memory_core.threads.models import Message
from prompts_registry.generation import generate
from prompts_registry.lineage import record_outputs
from prompts_registry.models import Generation
from prompts_registry.refs import Ref

# Posting a message waits for the space's lock, so a batch is stored in parts.
_DRAFTS_PER_LOCK = 50

_revisions = CompiledQuery(lambda: Message.objects.filter(id__any=Slot("ids")).values_list("id", "revision"))


def _progress_of(space: Space) -> Progress:
    return Progress.objects.get_or_create(space=space)[0]


def extract_batch(space: Space) -> bool:
    """False once nothing is left to read. The checkpoint moves with each part that is stored."""
    if space.agent is None:  # A team's space has no conversations of its own.
        return False
    progress = _progress_of(space)
    batch = batch_after(space, progress.checkpoint, progress.epoch)
    if batch is None:
        if progress.rebuilding:
            _finish_rebuild(space, progress)
        return False
    generated = generate(L1, batch.material, owner=space.agent, space=space, inputs=batch.refs)
    drafts = drafts_of(generated, batch, policy_in_force(space.agent), progress.epoch)
    for part, reached in _parts(drafts, batch.messages[-1].seq):
        with transaction.atomic():
            ledger = Ledger(lock_space(space.id))
            unmoved = Progress.objects.filter(
                id=progress.id, checkpoint=progress.checkpoint, epoch=progress.epoch
            )
            if not (is_unchanged(batch) and unmoved.update(checkpoint=reached)):
                break
            progress.checkpoint = reached
            _store(ledger, part, generated.generation)
    return True


def _parts(drafts: Iterable[Draft], last_seq: int) -> Iterator[tuple[list[Draft], int]]:
    """Each with the checkpoint that follows it. One message's drafts stay together."""
    by_seq = defaultdict(list)
    for draft in drafts:
        assert draft.source
        by_seq[draft.source.message.seq].append(draft)
    part: list[Draft] = []
    for seq in sorted(by_seq):
        if len(part) >= _DRAFTS_PER_LOCK:
            yield part, seq - 1
            part = []
        part += by_seq[seq]
    yield part, last_seq


def _store(ledger: Ledger, drafts: list[Draft], generation: Generation) -> None:
    sources: dict[Ref, list[Ref]] = defaultdict(list)
    for draft, memory in zip(drafts, ledger.enter(drafts), strict=True):
        if memory and draft.source:
            sources[Ref("memory", memory.id)].append(Ref("message", draft.source.message_id))
    ledger.commit()
    record_outputs(generation, sources)


def is_unchanged(batch: Batch) -> bool:
    """False if something that the engine read was forgotten while it worked."""
    read = {message.id: message.revision for message in batch.messages}
    known = Memory.objects.filter(id__in=[memory.id for memory in batch.known])
    return dict(_revisions(ids=list(read))) == read and known.count() == len(batch.known)


def _finish_rebuild(space: Space, progress: Progress) -> None:
    """What the rebuild did not find again served until now, so that a failed one loses nothing."""
    with transaction.atomic():
        ledger = Ledger(lock_space(space.id))
        if Progress.objects.filter(id=progress.id, epoch=progress.epoch).update(rebuilding=False):
            for memory in Memory.objects.filter(
                space=space,
                status=Memory.Status.ACTIVE,
                origin=Memory.Origin.EXTRACTED,
                reviewer=None,
                epoch__lt=progress.epoch,
                # One whose words were forgotten with another memory cannot be found again.
                id__in=Source.objects.filter(space=space, end__gt=0).values("memory"),
            ):
                ledger.end(memory, Memory.Ending.REBUILT, at=timezone.now())
            ledger.commit()

"""Holds an engine's findings to what was really said, and makes drafts of those that pass."""

from collections.abc import Iterator
from functools import cache

from django.utils import timezone

from foundation.text.redaction import CARD_MARK, SECRET_MARK
from foundation.text.sentences import sentence_spans
from foundation.text.terms import terms
from governance.policies.sections.privacy import Privacy
from governance.policies.serving import ServedPolicy
from memory_core.gate.screening import screen
from memory_core.memories.batches import Batch
from memory_core.memories.comparing import fingerprint
from memory_core.memories.expiry import episode_expiry
from memory_core.memories.extractive.dating import day_of_event
from memory_core.memories.extractive.statements import Span, is_meant, own_words
from memory_core.memories.ledger import Draft
from memory_core.memories.models import Memory, Source
from memory_core.memories.protocol import Finding, Findings
from memory_core.threads.models import Message
from prompts_registry.generation import Generated

# Fewer terms than this, as in "ok, thanks", cannot be what a memory paraphrases in other words.
_FEWEST_TERMS = 3


def drafts_of(
    generated: Generated[Findings], batch: Batch, policy: ServedPolicy, epoch: int
) -> Iterator[Draft]:
    own_words_in = cache(own_words)
    for finding in generated.answer.memories:
        message = batch.messages[finding.message - 1]
        if message.role != Message.Role.USER or not (
            span := _span_of(finding, message, own_words_in(message.text))
        ):
            continue
        said = message.text[span[0] : span[1]]
        text = _through_gate(finding.text.strip(), said, policy.document.privacy)
        if not text or not is_meant(said):
            continue
        said_terms = set(terms(said))
        is_borne_out = text == said or not said_terms.isdisjoint(terms(text))
        if not is_borne_out and len(said_terms) < _FEWEST_TERMS:
            continue
        said_at = min(message.said_at, timezone.now())
        memory = Memory(
            space=batch.space,
            text=text,
            kind=finding.kind,
            key=(finding.key or "").strip(),
            speaker=message.name,
            hold="" if is_borne_out else Memory.Hold.UNSUPPORTED,
            importance=finding.importance,
            confidence_method=Memory.Method.QUOTED if text == said else Memory.Method.PARAPHRASED,
            said_at=said_at,
            last_said_at=said_at,
            utc_offset_minutes=message.utc_offset_minutes,
            origin=Memory.Origin.EXTRACTED,
            generation_id=generated.generation.id,
            policy_version_id=policy.version_ids[0],
            epoch=epoch,
        )
        if memory.kind == Memory.Kind.EPISODE:
            # Where the calendar settles it, a model's arithmetic is not needed.
            memory.happened_on = day_of_event(said, message.said_at_local.date()) or finding.happened_on
            memory.expires_at = episode_expiry(message.created_at, memory.happened_on, policy)
        fingerprint(memory)
        yield Draft(
            memory,
            Source(space=batch.space, message=message, start=span[0], end=span[1]),
            replaces=[batch.known[number - 1].id for number in finding.replaces],
            doubts=[batch.known[number - 1].id for number in finding.doubts],
        )


def _through_gate(text: str, said: str, privacy: Privacy) -> str:
    """Blank for what the gate keeps out, however the engine has reworded it."""
    screened = screen(text, "user", privacy)
    is_kept_out = screened.thread_only or (said != text and screen(said, "user", privacy).thread_only)
    return "" if is_kept_out or SECRET_MARK in screened.text or CARD_MARK in screened.text else screened.text


def _span_of(finding: Finding, message: Message, own: str) -> Span | None:
    """The quoted words if they are the memory; else the whole sentences that the finding rests on."""
    quote = finding.quote.strip()
    start = message.text.find(quote) if quote else -1
    if start >= 0 and quote == finding.text and own[start] != "\n":
        return start, start + len(quote)
    sentences = sentence_spans(own)
    if start >= 0:
        touched = [span for span in sentences if span[0] < start + len(quote) and start < span[1]]
    else:
        wanted = set(terms(f"{quote} {finding.text}"))
        touched = [
            span for span in sentences if not wanted.isdisjoint(terms(own[span[0] : span[1]]))
        ] or sentences
    return (touched[0][0], touched[-1][1]) if touched else None

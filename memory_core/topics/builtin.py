"""L2 with no model: each memory is filed, word for word, under the strand of life that it is about."""

from dataclasses import dataclass, field
from itertools import count

from memory_core.topics.protocol import LONGEST_TOPIC, MOST_TOPICS, TopicChanges, TopicDraft, TopicMaterial
from memory_core.topics.statements import (
    Statement,
    Weight,
    distinct,
    fitting,
    is_chinese,
    read_statements,
    recency,
    write_statements,
)
from prompts_registry.steering import is_exclusive, steer
from prompts_registry.strands import OTHER, STRANDS, Strand, strands_of

# Topics this short all fit in the profile, so whatever is new belongs there.
_FITS_A_PROFILE = 2000
_IMPORTANT = 0.8
_BY_TITLE = {title: strand for strand in STRANDS for title in (strand.title, strand.chinese_title)}


@dataclass(eq=False)
class _Pile:
    title: str
    strand: Strand
    statements: list[Statement] = field(default_factory=list)
    replaces: list[str] = field(default_factory=list)
    changed: bool = False

    @property
    def length(self) -> int:
        return sum(len(statement.line) + 1 for statement in self.statements)


def file_memories(material: TopicMaterial, focus: str) -> TopicChanges:
    piles = [
        _Pile(note.title, _BY_TITLE.get(note.title.rstrip(" 0123456789"), OTHER), read_statements(note.text))
        for note in material.topics
    ]
    for pile, note in zip(piles, material.topics, strict=True):
        pile.replaces.append(note.id)
    had_room = sum(pile.length for pile in piles) < _FITS_A_PROFILE
    filed = {statement.text for pile in piles for statement in pile.statements}
    new = distinct(Statement(memory.text, memory.said) for memory in reversed(material.memories))
    new = _wanted([statement for statement in new if statement.text not in filed], focus)
    for statement, strand in zip(new, strands_of([statement.text for statement in new]), strict=True):
        pile = _pile_for(statement, strand, piles)
        pile.statements.append(statement)
        pile.changed = True
    is_important = any(
        material.weights.get(m.text, Weight()).importance >= _IMPORTANT for m in material.memories
    )
    reason = "The profile has room for more." if had_room else "Something important is new." * is_important
    return TopicChanges(
        topics=[_draft(pile, material, focus) for pile in piles if pile.changed],
        profile_update_reason=reason if new else "",
    )


def _wanted(statements: list[Statement], focus: str) -> list[Statement]:
    pulls = steer(focus, [statement.text for statement in statements])
    exclusive = is_exclusive(focus)
    return [s for s, pull in zip(statements, pulls, strict=True) if pull > 0 or (pull == 0 and not exclusive)]


def _pile_for(statement: Statement, strand: Strand, piles: list[_Pile]) -> _Pile:
    """A strand that outgrows its topic gets another while there is a place, until a new strand needs it."""
    own = sorted((pile for pile in piles if pile.strand is strand), key=lambda pile: pile.length)
    if own and (own[0].length + len(statement.line) < LONGEST_TOPIC or len(piles) >= MOST_TOPICS):
        return own[0]
    if len(piles) >= MOST_TOPICS:
        _merge_two_of_a_strand(piles)
    name = strand.chinese_title if is_chinese(statement.text) else strand.title
    titles = (f"{name} {number}" if number > 1 else name for number in count(1))
    taken = {pile.title for pile in piles}
    piles.append(_Pile(next(title for title in titles if title not in taken), strand))
    return piles[-1]


def _merge_two_of_a_strand(piles: list[_Pile]) -> None:
    """There are fewer strands than places, so when every place is taken some strand holds two."""
    by_strand = ([pile for pile in piles if pile.strand is strand] for strand in (*STRANDS, OTHER))
    *_, kept, given_up = max(by_strand, key=len)
    kept.statements += given_up.statements
    kept.replaces += given_up.replaces
    kept.changed = True
    piles.remove(given_up)


def _draft(pile: _Pile, material: TopicMaterial, focus: str) -> TopicDraft:
    kept, weights = pile.statements, material.weights
    if pile.length > LONGEST_TOPIC:
        pulls = dict(zip(kept, steer(focus, [statement.text for statement in kept]), strict=True))
        kept = sorted(
            kept,
            key=lambda s: (pulls[s] > 0, weights.get(s.text, Weight()).importance, recency(s, weights)),
            reverse=True,
        )
        kept = fitting(kept, LONGEST_TOPIC)
    texts = {statement.text for statement in kept}
    return TopicDraft(
        title=pile.title,
        text=write_statements(kept, weights),
        replaces=pile.replaces,
        memories=[memory.id for memory in material.memories if memory.text in texts],
    )

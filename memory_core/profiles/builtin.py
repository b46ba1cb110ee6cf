"""L3 with no model: the weightiest of the subject's own statements, word for word, under four headings."""

from collections import Counter
from typing import NamedTuple

from memory_core.profiles.protocol import ProfileMaterial, WrittenProfile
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
from prompts_registry import strands
from prompts_registry.steering import is_exclusive, steer


class Wording(NamedTuple):
    english: str
    chinese: str


IN_FOCUS = Wording("In focus", "重点")
BASICS = Wording("Basic facts", "基本信息")
INTERESTS = Wording("Interests", "兴趣与偏好")
INTERACTION = Wording("How to interact", "如何沟通")
THINKING = Wording("How they think and decide", "思考与决策方式")
DOCTRINE = Wording("How the team works", "团队的做事方式")
_HEADINGS = (IN_FOCUS, BASICS, INTERESTS, INTERACTION, THINKING, DOCTRINE)
_NOTHING = Wording("Nothing that is remembered belongs here yet.", "目前还没有适合写在这里的记忆。")

_LAYERS = {
    strands.IDENTITY: BASICS,
    strands.WORK: BASICS,
    strands.FAMILY: BASICS,
    strands.HEALTH: BASICS,
    strands.INTERACTION: INTERACTION,
    strands.VALUES: THINKING,
    strands.PRACTICE: DOCTRINE,
}
# Each statement taken from a strand costs its next one this much, so that no strand crowds the others out.
_CROWDING = 0.05
# A name, a home or an allergy is not pushed out by newer tastes.
_VITAL, _VITAL_STRANDS = 0.3, (strands.IDENTITY, strands.HEALTH)


def write_profile(material: ProfileMaterial, focus: str) -> WrittenProfile:
    notes = [*(topic.text for topic in material.topics), material.current]
    statements = distinct(s for note in notes for s in read_statements(note) if s.text not in _NOTHING)
    strand_of = dict(zip(statements, strands.strands_of([s.text for s in statements]), strict=True))
    headings = _headings(strand_of, focus, material)
    language = is_chinese(" ".join(statement.text for statement in statements))
    room = material.most_characters - sum(len(heading[language]) + 5 for heading in set(headings.values()))
    kept = fitting(_best_first(headings, strand_of, material.weights), room)
    sections = [
        f"## {heading[language]}\n{write_statements(under, material.weights)}"
        for heading in _HEADINGS
        if (under := [statement for statement in kept if headings[statement] is heading])
    ]
    return WrittenProfile(profile="\n\n".join(sections) or _NOTHING[language])


def _headings(
    strand_of: dict[Statement, strands.Strand], focus: str, material: ProfileMaterial
) -> dict[Statement, Wording]:
    """Where each statement goes. A focus that finds its subject leaves only the essentials beside it."""
    layers = {statement: _LAYERS.get(strand, INTERESTS) for statement, strand in strand_of.items()}
    if material.subject_type == "user":  # What a team requires is no trait of the person who said so.
        layers = {statement: layer for statement, layer in layers.items() if layer is not DOCTRINE}
    pulls = dict(zip(layers, steer(focus, [statement.text for statement in layers]), strict=True))
    in_focus = {statement: IN_FOCUS for statement, pull in pulls.items() if pull > 0}
    essentials = () if is_exclusive(focus) else (strands.IDENTITY, strands.INTERACTION, strands.PRACTICE)
    return in_focus | {
        statement: layer
        for statement, layer in layers.items()
        if pulls[statement] == 0 and (not in_focus or strand_of[statement] in essentials)
    }


def _best_first(
    headings: dict[Statement, Wording], strand_of: dict[Statement, strands.Strand], weights: dict[str, Weight]
) -> list[Statement]:
    importance = {
        s: weights.get(s.text, Weight()).importance + _VITAL * any(v.marks(s.text) for v in _VITAL_STRANDS)
        for s in headings
    }
    taken: Counter[strands.Strand] = Counter()
    worth = {}
    for statement in sorted(headings, key=lambda s: (importance[s], recency(s, weights)), reverse=True):
        strand = strand_of[statement]
        worth[statement] = (
            importance[statement] + (headings[statement] is IN_FOCUS) - _CROWDING * taken[strand]
        )
        taken[strand] += 1
    return sorted(worth, key=worth.__getitem__, reverse=True)

"""The picture of what came of what: one column a layer, from messages to runs."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from memwarden.console.shell.markup import page_of
from memwarden.console.shell.pages import Page
from memwarden.workflows.provenance import MODELS, Lineage, Node, trace
from prompts_registry.refs import Ref

KIND_LABELS = {
    "message": _("Message"),
    "summary": _("Summary"),
    "memory": _("Memory"),
    "topic": _("Topic"),
    "profile": _("Profile"),
    "run": _("Run"),
    "feedback": _("Feedback"),
    "rule": _("Rule"),
    "persona": _("Persona"),
}
_MOST_OF_A_KIND = 20
# In the picture's own units.
_WIDTH, _HEIGHT, _ACROSS, _DOWN, _TOP = 176, 78, 220, 88, 28


@dataclass(frozen=True)
class Box:
    node: Node
    x: int
    y: int

    @property
    def url(self) -> str:
        return address_of(self.node)


def address_of(node: Node) -> str:
    """Its own page, or else its lineage."""
    return page_of(type(node.row), node.ref.id) or reverse("admin:lineage", args=node.ref)


class LineagePage(Page):
    template_name = "console/prompts/lineage.html"
    title = _("Lineage")

    def load(self, kind: str, item_id: UUID) -> None:
        self.lineage = trace(Ref(kind, item_id), most=_MOST_OF_A_KIND)
        space = Space.objects.get(id=self.lineage.root.row.space_id)
        self.crumbs = [
            (_("Subjects"), reverse("admin:spaces_space_changelist")),
            (space.subject, page_of(Space, space.id)),
        ]

    def context(self) -> dict[str, Any]:
        lineage = self.lineage
        kinds = [kind for kind in MODELS if any(ref.kind == kind for ref in lineage.nodes)]
        boxes = _placed(lineage, kinds)
        return {
            "root": lineage.root,
            "is_cut": bool(lineage.cut),
            "most": _MOST_OF_A_KIND,
            "columns": [(KIND_LABELS[kind], place * _ACROSS) for place, kind in enumerate(kinds)],
            "boxes": boxes.values(),
            "curves": [_curve(boxes[source], boxes[output]) for source, output in sorted(lineage.edges)],
            "box_width": _WIDTH,
            "box_height": _HEIGHT,
            "width": (len(kinds) - 1) * _ACROSS + _WIDTH + 30,
            "height": max(box.y for box in boxes.values()) + _HEIGHT + 2,
        }


def _placed(lineage: Lineage, kinds: list[str]) -> dict[Ref, Box]:
    """Each column is ordered by where its neighbours to the right stand, so that few lines cross."""
    boxes: dict[Ref, Box] = {}

    def rank(node: Node) -> tuple[float, UUID]:
        beside = [
            boxes[output].y for source, output in lineage.edges if source == node.ref and output in boxes
        ]
        return sum(beside) / len(beside) if beside else float("inf"), node.ref.id

    for place, kind in reversed(list(enumerate(kinds))):
        column = sorted((node for node in lineage.nodes.values() if node.ref.kind == kind), key=rank)
        boxes |= {node.ref: Box(node, place * _ACROSS, _TOP + row * _DOWN) for row, node in enumerate(column)}
    return dict(sorted(boxes.items(), key=lambda pair: (pair[1].x, pair[1].y)))


def _curve(source: Box, output: Box) -> str:
    """From the source's right side to the output's left; within a column, around to its right."""
    x1, y1, y2, bend = source.x + _WIDTH, source.y + _HEIGHT // 2, output.y + _HEIGHT // 2, 24
    x2, pull = (x1, x1 + bend) if source.x == output.x else (output.x, output.x - bend)
    return f"M{x1} {y1} C{x1 + bend} {y1} {pull} {y2} {x2} {y2}"

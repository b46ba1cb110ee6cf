"""Shares a budget among slots. Pure."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from memory_core.search.excerpts import excerpt
from memwarden.serving import framing
from memwarden.serving.pieces import Piece

# A tool call and its results are served together or not at all; anything else is a group of one.
Group = Sequence[Piece]

SMALLEST_EXCERPT = 24
MOST_MISFITS = 4


@dataclass
class Claim:
    """One slot's candidates, the most wanted first."""

    groups: Iterable[Group]
    share: int
    longest: int | None = None
    """Longer texts are excerpted to this, or else to the share. They grow back if room is left at the end."""
    unbroken: bool = False
    """Stops at the first that does not fit, as a conversation must."""


class Allocation:
    def __init__(self, room: int, query: str = "") -> None:
        self.room = room
        self.taken: list[Group] = []
        self.cut: list[Piece] = []
        self._query = query
        self._headings: set[str] = set()
        self._served: dict[UUID, Piece] = {}

    def fill(self, claims: Sequence[Claim]) -> None:
        """Each claim first takes its share; what is then left is offered to each in turn."""
        queues, whole = [deque(claim.groups) for claim in claims], self.room
        parts = sum(claim.share for claim, queue in zip(claims, queues, strict=True) if queue) or 1
        shares = [whole * claim.share // parts for claim in claims]
        for claim, queue, share in zip(claims, queues, shares, strict=True):
            self._take(claim, queue, share, is_last_offer=False)
        for claim, queue in zip(claims, queues, strict=True):
            self._take(claim, queue, self.room if claim.share else 0, is_last_offer=True)
            self._leave_out([piece for group in queue for piece in group], "budget")
        self._grow_back()

    def give_back_last(self) -> None:
        self._leave_out(self.taken.pop(), "budget")

    def _take(self, claim: Claim, queue: deque[Group], allowance: int, *, is_last_offer: bool) -> None:
        longest, misfits = claim.longest or max(SMALLEST_EXCERPT, allowance // 2), 0
        while queue and misfits < MOST_MISFITS:
            group = queue[0]
            if self._repeats(group[0]):
                self._leave_out(queue.popleft(), "duplicate")
                continue
            cost = self._cost(group, longest)
            if cost > allowance >= 2 * SMALLEST_EXCERPT and is_last_offer:
                cost = self._cost(group, allowance // len(group) - SMALLEST_EXCERPT)
            if cost <= allowance:
                self._keep(queue.popleft(), cost)
                allowance -= cost
            elif claim.unbroken or not is_last_offer:
                return
            else:
                self._leave_out(queue.popleft(), "budget")
                misfits += 1

    def _cost(self, group: Group, longest: int) -> int:
        for piece in group:
            piece.tokens = piece.tokens or framing.piece_tokens(piece)
            # A rule in part could say the opposite of the whole.
            if piece.tokens > longest + SMALLEST_EXCERPT // 2 and piece.kind != "rule" and piece.text:
                piece.spans = excerpt(piece.text, self._query, max(longest, SMALLEST_EXCERPT))
                piece.tokens = framing.piece_tokens(piece)
        title = framing.heading(group[0])
        return sum(piece.tokens for piece in group) + (
            0 if title in self._headings else framing.heading_tokens(title)
        )

    def _keep(self, group: Group, cost: int) -> None:
        for piece in group:
            self._displace_recalled_twin(piece)
        self.taken.append(group)
        self.room -= cost
        self._headings.add(framing.heading(group[0]))
        self._served |= {piece.id: piece for piece in group}

    def _displace_recalled_twin(self, turn: Piece) -> None:
        if twin := self._served.get(turn.id):
            self.taken = [group for group in self.taken if group[0] is not twin]
            self.room += twin.tokens
            self._leave_out([twin], "duplicate")

    def _repeats(self, piece: Piece) -> bool:
        """A recalled message may be a recent turn, and a memory a sentence of a message that is there."""
        if piece.kind == "memory":
            return any(piece.excerpt in served.excerpt for served in self._served.values())
        return piece.id in self._served and not framing.is_turn(piece)

    def _leave_out(self, pieces: Iterable[Piece], reason: str) -> None:
        for piece in pieces:
            piece.cut, piece.spans = reason, None
            self.cut.append(piece)

    def _grow_back(self) -> None:
        for piece in (piece for group in self.taken for piece in group if piece.spans is not None):
            # No token is longer than a few words, so a text can be known too long without counting it.
            if len(piece.text or "") - len(piece.excerpt) > 8 * self.room:
                continue
            spans, piece.spans = piece.spans, None
            if (growth := framing.piece_tokens(piece) - piece.tokens) <= self.room:
                piece.tokens += growth
                self.room -= growth
            else:
                piece.spans = spans

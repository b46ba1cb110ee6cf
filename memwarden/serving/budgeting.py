"""Shares a budget among slots. Pure."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from foundation.text.tokens import count_tokens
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

    groups: Sequence[Group]
    share: int
    longest: int | None = None
    """Longer texts are excerpted to this, or else to the share."""
    unbroken: bool = False
    """Stops at the first that does not fit, as a conversation must."""
    grows_back: bool = True
    """Its excerpts become whole again if room is left at the end."""


class Allocation:
    def __init__(self, room: int, query: str = "") -> None:
        self.room = room
        self.taken: list[Group] = []
        self.cut: list[Piece] = []
        self._query = query
        self._headings: set[str] = set()
        self._messages: dict[int, Piece] = {}
        self._memories: list[Piece] = []
        self._served_text = ""
        self._count_label = cache(count_tokens)  # The same few speakers say everything.

    def fill(self, claims: Sequence[Claim]) -> None:
        """Each claim first takes its share; what is then left is offered to each in turn."""
        queues, whole = [deque(claim.groups) for claim in claims], self.room
        parts = sum(claim.share for claim, queue in zip(claims, queues, strict=True) if queue) or 1
        shares = [whole * claim.share // parts for claim in claims]
        for claim, queue, share in zip(claims, queues, shares, strict=True):
            self._take(claim, queue, share, is_last_offer=False)
        for claim, queue in zip(claims, queues, strict=True):
            self._take(claim, queue, self.room if claim.share else -1, is_last_offer=True)
            self._leave_out([piece for group in queue for piece in group], "budget")
        for claim in claims:
            if claim.grows_back:
                self._grow_back(piece for group in claim.groups for piece in group if piece.spans is not None)

    def give_back_last(self) -> None:
        self._leave_out(self.taken.pop(), "budget")

    def _take(self, claim: Claim, queue: deque[Group], allowance: int, *, is_last_offer: bool) -> None:
        longest, misfits = claim.longest or max(SMALLEST_EXCERPT, allowance // 2), 0
        while queue and misfits < MOST_MISFITS:
            group = queue[0]
            if self._repeats(group[0]):
                self._leave_out(queue.popleft(), "duplicate")
                continue
            title = framing.heading(group[0])
            opening = 0 if title in self._headings else framing.heading_tokens(group[0])
            cost = opening + self._cost(group, longest)
            if cost > allowance >= 2 * SMALLEST_EXCERPT and is_last_offer:
                cost = opening + self._cost(group, (allowance - opening) // len(group) - SMALLEST_EXCERPT)
            if cost <= allowance:
                self._headings.add(title)
                self.room -= cost
                allowance += self._keep(queue.popleft()) - cost
            elif claim.unbroken or not is_last_offer:
                return
            else:
                self._leave_out(queue.popleft(), "budget")
                misfits += 1

    def _cost(self, group: Group, longest: int) -> int:
        for piece in group:
            piece.tokens = piece.tokens or framing.piece_tokens(piece, self._count_label)
            # A rule in part could say the opposite of the whole.
            if piece.tokens > longest + SMALLEST_EXCERPT // 2 and piece.kind != "rule" and piece.text:
                piece.spans = excerpt(piece.text, self._query, max(longest, SMALLEST_EXCERPT))
                piece.tokens = framing.piece_tokens(piece)
        return sum(piece.tokens for piece in group)

    def _keep(self, group: Group) -> int:
        """Returns the tokens freed by dropping what the group makes redundant."""
        redundant = []
        for piece in group:
            # A current memory must not hide behind a message that is marked as out of date.
            words = "" if piece.superseded else piece.excerpt
            self._served_text += f"\0{words}"
            if piece.kind == "memory":
                self._memories.append(piece)
            elif piece.kind == "message":
                redundant += [each for each in self._memories if not each.cut and each.excerpt in words]
                redundant += filter(None, [self._messages.get(piece.id.int)])
                self._messages[piece.id.int] = piece
        self._leave_out(redundant, "duplicate")
        if redundant:
            self.taken = [each for each in self.taken if not each[0].cut]
        self.taken.append(group)
        self.room += (freed := sum(piece.tokens for piece in redundant))
        return freed

    def _repeats(self, piece: Piece) -> bool:
        """A recalled message may be a recent turn, and a memory a sentence of a message that is there."""
        if piece.kind == "memory":
            return piece.excerpt in self._served_text
        return piece.id.int in self._messages and not framing.is_turn(piece)

    def _leave_out(self, pieces: Iterable[Piece], reason: str) -> None:
        for piece in pieces:
            piece.cut, piece.spans = reason, None
            self.cut.append(piece)

    def _grow_back(self, excerpted: Iterable[Piece]) -> None:
        for piece in excerpted:
            # No token is longer than a few words, so a text can be known too long without counting it.
            if len(piece.text or "") - len(piece.excerpt) > 8 * self.room:
                continue
            spans, piece.spans = piece.spans, None
            if (growth := framing.piece_tokens(piece) - piece.tokens) <= self.room:
                piece.tokens += growth
                self.room -= growth
            else:
                piece.spans = spans

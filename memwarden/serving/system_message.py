"""Fits policy, persona, rules and profile into the system message.

The fit depends on their versions and the budget alone, so the message stays the same from turn to turn.
Only a query too long to stand beside it makes it give way.
"""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from foundation.errors import Invalid
from governance.policies.sections.budgets import Budgets
from memwarden.serving import framing
from memwarden.serving.budgeting import Allocation, Claim
from memwarden.serving.pieces import Piece

# A small budget's share would cut even a short profile, and leave the room unused.
PROFILE_FLOOR_TOKENS = 300
_MOST_PIECES_HELD = 100_000


class SystemMessage(NamedTuple):
    served: list[Piece]
    cut: list[Piece]
    tokens: int


class _Fit(NamedTuple):
    wordless: list[Piece]
    tokens: int


def fit_system_message(
    pieces: Sequence[Piece], shares: Budgets, budget: int, query_tokens: int
) -> SystemMessage:
    """`pieces` starts with the policy, which is never cut."""
    fit = _fit(pieces, shares, budget, budget)
    if fit.tokens + query_tokens > budget:
        fit = _fit(pieces, shares, budget, budget - query_tokens)
    if (needed := fit.tokens + query_tokens) > budget:
        raise Invalid(
            f"The policy and the query are never cut, and need {needed} tokens, not {budget}.", field="budget"
        )
    for piece, fitted in zip(pieces, fit.wordless, strict=True):
        piece.tokens, piece.spans, piece.cut = fitted.tokens, fitted.spans, fitted.cut
    return SystemMessage(
        [each for each in pieces if not each.cut], [each for each in pieces if each.cut], fit.tokens
    )


def _versions(pieces: Sequence[Piece], *limits: object) -> tuple[object, ...]:
    # The policy's text also depends on its team's version. It is nobody's personal text.
    return (pieces[0].text, *(piece.id for piece in pieces), *limits)


@cached(LRUCache(_MOST_PIECES_HELD, getsizeof=lambda fit: len(fit.wordless)), key=_versions, lock=Lock())
def _fit(given: Sequence[Piece], shares: Budgets, budget: int, most: int) -> _Fit:
    policy, *others = pieces = [replace(piece) for piece in given]
    policy.tokens = framing.piece_tokens(policy)
    least = framing.system_tokens([policy])
    spare = budget - least
    allocation = Allocation(
        max(0, min(most - least, spare * (shares.persona + shares.rules + shares.profile) // 100))
    )

    def claim(slot: str, share: int, longest: int) -> Claim:
        wanted = sorted((each for each in others if each.slot == slot), key=lambda each: -(each.score or 0))
        return Claim([[piece] for piece in wanted], share, longest, grows_back=False)

    allocation.fill(
        [
            claim("rules", shares.rules, allocation.room),
            claim("persona", shares.persona, allocation.room),
            claim("profile", shares.profile, max(PROFILE_FLOOR_TOKENS, spare * shares.profile // 100)),
        ]
    )
    while (
        tokens := framing.system_tokens([each for each in pieces if not each.cut])
    ) > most and allocation.taken:
        allocation.give_back_last()
    return _Fit([replace(piece, text=None) for piece in pieces], tokens)

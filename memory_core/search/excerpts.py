"""Picks the sentences of a long text that bear most on a query."""

from collections import Counter

from foundation.text.sentences import sentence_spans
from foundation.text.terms import terms
from foundation.text.tokens import count_tokens

Span = tuple[int, int]

_FROM_NEIGHBOUR = 0.3
_MISFITS_TRIED = 3
_TOKENS_TO_JOIN = 1


def excerpt(text: str, query: str, max_tokens: int) -> list[Span]:
    """Character spans in reading order, adjacent sentences joined. A token is left for each gap's mark."""
    pieces = [piece for span in sentence_spans(text) for piece in _pieces(text, span, max_tokens)]
    scores = _scores([text[start:end] for start, end in pieces], query)
    chosen, room, misfits = [], max_tokens, 0
    for place in sorted(range(len(pieces)), key=lambda place: -scores[place]):
        start, end = pieces[place]
        cost = count_tokens(text[start:end]) + _TOKENS_TO_JOIN
        if cost <= room:
            chosen.append(place)
            room -= cost
        elif (misfits := misfits + 1) >= _MISFITS_TRIED and chosen:
            break
    spans: list[Span] = []
    for place in sorted(chosen):
        start, end = pieces[place]
        # Only a short gap is bridged: a long run of spaces would cost tokens that nobody counted.
        if spans and start - spans[-1][1] <= 2 and not text[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _pieces(text: str, span: Span, max_tokens: int) -> list[Span]:
    """A sentence too long to be shown whole is offered in pieces."""
    start, end = span
    if end - start < max_tokens // 2 or count_tokens(text[start:end]) < max_tokens:
        return [span]
    size, pieces = max(1, max_tokens // 2), []
    while end - start > size:
        cut = text.rfind(" ", start + size // 2, start + size) + 1 or start + size
        pieces.append((start, cut))
        start = cut
    return [*pieces, (start, end)]


def _scores(sentences: list[str], query: str) -> list[float]:
    """A term counts for more the fewer sentences have it, and a sentence gains from those beside it."""
    wanted = set(terms(query))
    shared = [wanted.intersection(terms(sentence)) for sentence in sentences]
    spread = Counter(term for found in shared for term in found)
    own = [0.0, *(sum(spread[term] ** -0.5 for term in found) for found in shared), 0.0]
    return [own[at] + _FROM_NEIGHBOUR * (own[at - 1] + own[at + 1] / 2) for at in range(1, len(own) - 1)]

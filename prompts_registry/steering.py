"""How a prompt steers a built-in engine, which cannot follow instructions but can follow subjects.

A prompt is read as the subjects that it asks for and the subjects that it rules out.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from foundation.text.embedder import EmbedderUnavailable, current_embedder
from foundation.text.sentences import sentence_spans
from foundation.text.terms import terms
from prompts_registry.strands import STRANDS

# The cosine from which a statement is about a subject of a word or two.
_ABOUT = 0.28
_BY_WORDS, _BY_STRAND = 0.5, 0.4
_MOST_SUBJECTS = 40

_RULING_OUT = re.compile(
    r"\b(?:ignor\w*|exclud\w*|omit\w*|skip\w*|leave out|never|not|no|nothing|don['’]t|except|without)\b"
    r"|忽略|不要|排除|不记录|不包括|别记",
    re.I,
)
_ONLY = re.compile(r"\b(?:only|solely|exclusively|(?:nothing|everything|anything) else)\b|[只仅]", re.I)
_INSISTING = re.compile(
    r"\b(?:never|not|don['’]t) (?:forget|miss|omit|skip|ignore|leave out)\b|(?:不要|别)(?:忘记?|遗漏|忽略)",
    re.I,
)
# How to write is no subject, and must not narrow what is kept.
_MANNER = re.compile(
    r"\b(?:tone|brief\w*|concise\w*|short|verbose|warm\w*|friendly|polite\w*|neutral|plain\w*|formal\w*|"
    r"english|chinese|sentences?|words|characters|bullets?|markdown|json|format\w*|third person|invent|"
    r"guess)\b|语气|简洁|简短|格式|中文|英文|第三人称|编造",
    re.I,
)
_CLAUSE_END = re.compile(r"[;；]|\bbut\b|但")
_BETWEEN_SUBJECTS = re.compile(r"[,:/()，、：（）]|\b(?:and|or)\b|以及|[和与及或]", re.I)
_ORDERS = re.compile(
    r"\b(?:focus\w*|concentrat\w*|prioriti[sz]\w*|emphasi[sz]\w*|attention|pay|keep|record|remember|extract|"
    r"captur\w*|mention\w*|includ\w*|describ\w*|summari[sz]\w*|write|note|only|mainly|mostly|especially|please|"
    r"(?:user|subject|person|customer)(?:['’]?s)?|profile|topics?|memor(?:y|ies)|facts?|details?|information|"
    r"anything|everything|things?|else|related|on|about|the|their|of|to|do|always)\b"
    r"|重点|关注|侧重|聚焦|记录|提取|用户|画像|方面|相关|信息|内容|[请只的]",
    re.I,
)


def steer(focus: str, texts: Sequence[str]) -> list[float]:
    """For each text: above zero if the focus asks for it, below if it rules it out, else zero."""
    wanted, unwanted = subjects(focus)
    if not texts or not (wanted or unwanted):
        return [0.0] * len(texts)
    closeness = _closeness(wanted + unwanted, texts)
    closeness[closeness < _ABOUT] = 0
    pull = closeness[: len(wanted)].max(axis=0, initial=0)
    push = closeness[len(wanted) :].max(axis=0, initial=0)
    return [float(value) for value in np.where(push > pull, -push, pull)]


def is_exclusive(focus: str) -> bool:
    """Whether the prompt wants its subjects and nothing else."""
    return bool(_ONLY.search(focus) and subjects(focus)[0])


def subjects(focus: str) -> tuple[list[str], list[str]]:
    """What a prompt asks for, and what it rules out."""
    wanted: list[str] = []
    unwanted: list[str] = []
    for start, end in sentence_spans(focus):
        for clause in _CLAUSE_END.split(_INSISTING.sub("", focus[start:end])):
            asked, *ruled_out = _RULING_OUT.split(clause)
            wanted += _named_in(asked)
            unwanted += _named_in(",".join(ruled_out))
    return wanted[:_MOST_SUBJECTS], unwanted[:_MOST_SUBJECTS]


def _named_in(clause: str) -> list[str]:
    parts = [part for part in _BETWEEN_SUBJECTS.split(clause) if not _MANNER.search(part)]
    named = (" ".join(_ORDERS.sub(" ", part).split()) for part in parts)
    return [subject.strip(".。!！") for subject in named if terms(subject)]


def _closeness(named: list[str], texts: Sequence[str]) -> NDArray[np.float32]:
    """Subjects by texts: the best of shared terms, the words of a strand that is named, and the cosine."""
    text_terms = [set(terms(text)) for text in texts]
    closeness = np.zeros((len(named), len(texts)), np.float32)
    for row, subject in enumerate(named):
        own = set(terms(subject))
        strands = [strand for strand in STRANDS if strand.is_named_by(subject)]
        for column, (text, other) in enumerate(zip(texts, text_terms, strict=True)):
            if (shared := len(own & other) / len(own)) >= _BY_WORDS:
                closeness[row, column] = shared
            elif any(strand.hits(text, other) for strand in strands):
                closeness[row, column] = _BY_STRAND
    with suppress(EmbedderUnavailable):  # Words still steer.
        vectors = current_embedder().embed([*named, *texts])
        closeness = np.maximum(closeness, vectors[: len(named)] @ vectors[len(named) :].T)
    return closeness

from hypothesis import given, settings
from hypothesis import strategies as st

from foundation.text.tokens import count_tokens
from memory_core.search.excerpts import excerpt

FILLER = "The weather was mild again. " * 20


def shown(text, query, max_tokens):
    return [text[start:end] for start, end in excerpt(text, query, max_tokens)]


def test_the_relevant_sentence_is_shown_with_those_beside_it():
    text = f"{FILLER}I lost my passport. It was in Rome. {FILLER}"
    assert shown(text, "passport", 12) == ["I lost my passport. It was in Rome."]


def test_the_head_is_shown_when_no_word_matches():
    assert shown(f"First things first. {FILLER}", "passport", 6) == ["First things first."]


def test_a_run_on_sentence_is_cut_around_the_match():
    assert "passport" in " ".join(shown("and so on " * 300 + "passport " + "and on " * 300, "passport", 30))


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(
    st.lists(st.sampled_from(["tea", "Rome. ", " ", "\n", "乌龙茶。", "🙂", "x" * 50]), max_size=60),
    st.integers(0, 40),
)
def test_an_excerpt_keeps_its_order_and_its_budget(parts, max_tokens):
    text = "".join(parts)
    spans = excerpt(text, "tea 乌龙", max_tokens)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert sum(count_tokens(text[start:end]) for start, end in spans) <= max_tokens

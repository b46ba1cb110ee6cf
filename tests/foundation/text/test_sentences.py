import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foundation.text.sentences import sentence_spans


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("I ran. Did you?  Yes!", ["I ran.", "Did you?", "Yes!"]),
        (
            "Dr. J. Smith paid $3.50 at example.com. So do I. Fine",
            ["Dr. J. Smith paid $3.50 at example.com.", "So do I.", "Fine"],
        ),
        ('She said "no." Then left.', ['She said "no."', "Then left."]),
        ("Steps\n1. Mix it.\n2. Bake", ["Steps", "1. Mix it.", "2. Bake"]),
        ("我喜欢茶。你呢？好", ["我喜欢茶。", "你呢？", "好"]),
        (" \n ", []),
    ],
)
def test_text_is_split_where_a_reader_would_split_it(text, sentences):
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@settings(derandomize=True, max_examples=200, database=None)
@given(st.text(alphabet='aB1 .!?"\n。好'))
def test_sentences_hold_every_visible_character_once_and_in_order(text):
    joined = "".join(text[start:end] for start, end in sentence_spans(text))
    assert "".join(joined.split()) == "".join(text.split())

from hypothesis import given, settings
from hypothesis import strategies as st

from foundation.text.diffs import Piece, word_diff


def changes(before, after):
    return [(piece.before, piece.after) for piece in word_diff(before, after) if piece.kind != "same"]


def test_a_changed_word_is_shown_whole():
    assert word_diff("We ship today", "We ship tomorrow") == [
        Piece("We ship ", "We ship "),
        Piece("today", "tomorrow"),
    ]


def test_neighbouring_changed_words_are_one_change():
    assert changes("It is very good news", "It is quite bad news") == [("very good", "quite bad")]


def test_chinese_is_compared_by_character():
    assert changes("我喜欢喝乌龙茶。", "我喜欢喝绿茶。") == [("乌龙", "绿")]


def test_an_emoji_of_several_code_points_is_not_split():
    assert changes("Hi 👩‍👩‍👧", "Hi 👩‍👩‍👦") == [("👩‍👩‍👧", "👩‍👩‍👦")]


def test_a_long_text_with_scattered_edits_is_still_compared_by_word():
    sentences = [f"This is the sentence about item{number} of the list." for number in range(1500)]
    edited = list(sentences)
    edited[3] = edited[3].replace("list", "table")
    edited[-3] = edited[-3].replace("This", "That")
    assert changes(" ".join(sentences), " ".join(edited)) == [("list", "table"), ("This", "That")]


def test_a_huge_repetitive_text_counts_as_replaced_whole():
    before, after = "a b " * 50_000 + "c", "b a " * 50_000 + "d"
    assert word_diff(before, after) == [Piece(before, after)]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("ab 茶。\n'\u200d\u0301"), st.text("ab 茶。\n'\u200d\u0301"))
def test_the_pieces_give_both_texts_back(before, after):
    pieces = word_diff(before, after)
    assert "".join(piece.before for piece in pieces) == before
    assert "".join(piece.after for piece in pieces) == after

import pytest

from foundation.text.terms import gist, terms, words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I bought the books", "buying a book"),
        ("Caroline’s café", "caroline cafe"),
        ("ＡＣＭＥ１２", "acme12"),
        ("My favourite colour", "favorite colors"),
    ],
)
def test_forms_of_the_same_words_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_chinese_gives_characters_and_bigrams_beside_latin_words():
    assert terms("我用Python写汇率") == ["python", "用", "我用", "写", "汇", "率", "写汇", "汇率"]


def test_words_of_other_scripts_stay_whole():
    assert terms("Привет हिन्दी") == ["привет", "हिन्दी"]


def test_stop_words_are_words_but_not_terms():
    assert (terms("It is not on"), words("It is not on")) == ([], ["it", "is", "not", "on"])


def test_a_gist_keeps_negation_and_is_never_empty():
    assert gist("Well, I do not like the rain!") == "Well not like rain"
    assert gist("Is it?") == "Is it?"

import pytest

from foundation.errors import Invalid
from governance.rules.checks import Check
from governance.rules.features import Features


@pytest.mark.parametrize(
    ("feature", "text", "count"),
    [
        ("emoji", "Done 🎉 👩‍👩‍👧 🇳🇴 ❤️ 👍🏽", 5),
        ("emoji", "Acme™ © 2026, #1", 0),
        ("hashtag", "New #launch, issue #12, C# and https://a.io/#top #新品#", 2),
        ("link", "See https://a.io/x?y=1, or www.b.org.", 2),
        ("exclamation", "Yes! 好！ https://a.io/#!/x", 2),
        ("greeting", "Hi Ann, it shipped.", 1),
        ("greeting", "History repeats.", 0),
        ("greeting", "王先生您好，已发货。", 1),
        ("sign_off", "It shipped.\n\nBest regards,\nAcme", 1),
        ("sign_off", "We did our best.", 0),
        ("words", "It's done — today!", 3),
        ("characters", " 你好 ", 2),
    ],
)
def test_features_are_counted_as_a_reader_would(feature, text, count):
    assert Check(feature=feature, at_most=0).count_in(Features(text)) == count


@pytest.mark.parametrize(
    ("phrase", "text", "broken"),
    [
        ("it's worth noting", "IT’S  worth\nnoting that", True),
        ("art", "a cart", False),
        ("赋能", "为客户赋能。", True),
        ("(a+)+$", "a" * 5000, False),
    ],
)
def test_a_phrase_is_literal_whole_words_in_any_case(phrase, text, broken):
    assert Check(feature="phrase", phrase=phrase, at_most=0).is_broken_by(Features(text)) == broken


@pytest.mark.parametrize(
    "given",
    [
        {"feature": "regex", "at_most": 0},
        {"feature": "emoji"},
        {"feature": "phrase", "phrase": " , ", "at_most": 0},
        {"feature": "emoji", "phrase": "x", "at_most": 0},
        {"feature": "link", "at_least": 2, "at_most": 1},
    ],
)
def test_a_check_that_cannot_judge_is_refused(given):
    with pytest.raises(Invalid) as refusal:
        Check.parse(given)
    assert refusal.value.field.startswith("check")


def test_checks_contradict_where_no_text_could_meet_both():
    signed = Check(feature="phrase", phrase="Thanks, team #acme", at_least=1)
    assert signed.contradicts(Check(feature="phrase", phrase="thanks", at_most=0))
    assert signed.contradicts(Check(feature="hashtag", at_most=0))
    assert not signed.contradicts(Check(feature="hashtag", at_most=1))
    assert not Check(feature="emoji", at_least=1).contradicts(Check(feature="link", at_most=0))

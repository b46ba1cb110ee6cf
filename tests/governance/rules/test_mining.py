import random

import pytest

from governance.rules.mining.edits import Edit
from governance.rules.mining.habits import mine
from governance.rules.mining.wording import instruction_for

NEWS = [
    "Your order has shipped and arrives Monday.",
    "The invoice is attached below.",
    "We reset everything this morning.",
    "Our office is closed on Friday.",
]
CHINESE_NEWS = [
    "订单已经发货，周一送达。",
    "发票已附在下方。",
    "今天早上重置了设备。",
    "会议改到四号会议室。",
]


def mined(pairs):
    return sorted(instruction_for(habit) for habit in mine([Edit(*pair) for pair in pairs]))


@pytest.mark.parametrize(
    ("draft", "final", "rule"),
    [
        ("Great question! {}", "{}", "Do not write “Great question”."),
        ("It is worth noting that: {}", "{}", "Do not write “It is worth noting that”."),
        ("Please utilize the app. {}", "Please use the app. {}", "Write “use” instead of “utilize”."),
        ("{}", "{} Terms and conditions apply.", "Always include “Terms and conditions apply”."),
        ("{} 🎉", "{}", "Do not use emojis."),
        ("{} #a{n} #b{n} #c{n}", "{} #a{n}", "Use a hashtag at most once."),
        ("{} https://a.io/{n}", "{}", "Do not use links."),
        ("{} Enjoy!", "{} Enjoy.", "Do not use exclamation marks."),
        ("Hi user{n}, {}", "{}", "Do not open with a greeting."),
        ("{}", "{}\nRegards,\nAgent{n}", "Always end with a sign-off."),
    ],
)
def test_one_habit_gives_one_rule(draft, final, rule):
    pairs = [(draft.format(news, n=n), final.format(news, n=n)) for n, news in enumerate(NEWS)]
    assert mined(pairs) == [rule]


def test_chinese_habits_are_worded_in_chinese():
    pairs = [(f"为客户赋能，{news}希望对您有所帮助！😊", f"为客户提供支持，{news}") for news in CHINESE_NEWS]
    assert mined(pairs) == ["不要使用表情符号。", "不要写“希望对您有所帮助”。", "用“提供支持”代替“赋能”。"]


def prose(chance, words=120):
    return [f"w{int(chance.paretovariate(0.5)) % 500}x{chance.randrange(4)}" for _ in range(words)]


def test_drafts_cut_to_a_length_give_that_length():
    drafts = [" ".join(prose(random.Random(seed))) for seed in range(8)]
    assert mined([(draft, draft[:270].rpartition(" ")[0]) for draft in drafts]) == [
        "Keep it within 280 characters."
    ]


def test_a_habit_is_found_among_ordinary_edits_and_they_give_none():
    chance = random.Random(1)
    drafts = [prose(chance) for _ in range(60)]
    pairs = [(" ".join(draft), " ".join(word for word in draft if chance.random() > 0.2)) for draft in drafts]
    assert mined(pairs) == []
    planted = [(f"Rest assured, {draft}", final) for draft, final in pairs[:15]] + pairs[15:]
    assert mined(planted) == ["Do not write “Rest assured”."]


def test_one_draft_shows_no_habit_however_often_it_is_edited():
    assert mined([("Great question! It shipped.", "It shipped.")] * 5) == []


def test_a_long_passage_that_is_always_cut_is_one_habit():
    passage = " ".join(f"w{number}" for number in range(3000))
    found = mined([(f"{news} {passage}", news) for news in NEWS])
    assert found == ["Keep it within 50 characters."]


def test_phrases_that_stand_side_by_side_but_are_cut_apart_are_two_habits():
    kept = {0: "Great question! ", 1: "Great question! ", 2: "Happy to help! ", 3: "Happy to help! "}
    texts = [" ".join(prose(random.Random(number), 30)) for number in range(24)]
    pairs = [
        (f"Great question! Happy to help! {text}", kept.get(n, "") + text) for n, text in enumerate(texts)
    ]
    assert mined(pairs) == ["Do not write “Great question”.", "Do not write “Happy to help”."]


def test_a_sign_off_that_never_varies_is_asked_for_in_its_words():
    pairs = [(news, f"{news}\n\nBest regards,\nThe Acme team") for news in NEWS]
    assert mined(pairs) == ["Always include “Best regards, The Acme team”."]

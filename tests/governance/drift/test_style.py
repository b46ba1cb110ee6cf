import random

from governance.drift.style import style_shift

OPENINGS = ["Thanks for asking.", "Sure, I can help.", "Good question.", "Let me look.", ""]
BODIES = [
    "The order left today.",
    "We open at nine on weekdays.",
    "A latte is 4 euros.",
    "Do you want it hot?",
]


def replies(count, seed, ending=""):
    chance = random.Random(seed)
    return [
        f"{chance.choice(OPENINGS)} {' '.join(chance.sample(BODIES, chance.randint(1, 3)))}{ending}"
        for _ in range(count)
    ]


def test_more_of_the_same_is_no_drift():
    assert not any(style_shift(replies(100, seed), replies(100, seed + 50)) for seed in range(10))


def test_a_new_habit_is_named_with_its_rates():
    first, *_ = style_shift(replies(100, 1), replies(15, 2) + replies(15, 3, " 🎉"))
    assert (first.measure, first.before, first.after) == ("emoji", 0, 0.5)


def test_a_change_of_manner_is_found_in_chinese():
    findings = style_shift(
        ["您好，请稍等。", "您的订单已发出。"] * 50, ["你等一下啦！", "你的订单发出啦！"] * 15
    )
    assert {"exclamations", "word:您"} <= {finding.measure for finding in findings}


def test_a_few_outputs_are_too_few_to_say():
    assert style_shift(replies(100, 1), ["WOW!!! 🎉"] * 29) == []

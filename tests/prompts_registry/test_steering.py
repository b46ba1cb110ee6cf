import pytest

from prompts_registry.steering import steer, subjects
from prompts_registry.strands import strands_of


@pytest.mark.parametrize(
    ("focus", "wanted", "unwanted"),
    [
        ("Focus on diet and health.", ["diet", "health"], []),
        ("Keep the user's hobbies, but never record politics or money.", ["hobbies"], ["politics", "money"]),
        ("重点关注饮食和健康，忽略工作。", ["饮食", "健康"], ["工作"]),
        ("Write in a warm tone and be brief. Use only English.", [], []),
        ("Never omit allergies.", ["allergies"], []),
        ("", [], []),
    ],
)
def test_a_prompt_is_read_as_subjects_wanted_and_ruled_out(focus, wanted, unwanted):
    assert subjects(focus) == (wanted, unwanted)


@pytest.mark.parametrize("focus", ["Focus on diet and health. Ignore work.", "关注饮食和健康，忽略工作。"])
def test_a_focus_in_either_language_finds_statements_in_either(focus):
    texts = [
        "I am vegan.",
        "我对花生过敏。",
        "I play the cello.",
        "I am an engineer at Acme.",
        "我在银行上班。",
    ]

    assert [(pull > 0) - (pull < 0) for pull in steer(focus, texts)] == [1, 1, 0, -1, -1]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("My name is Sam.", "Background"),
        ("I am allergic to peanuts.", "Health"),
        ("I prefer short answers.", "How to interact"),
        ("Our team requires two approvals.", "Team practice"),
        ("I believe in sleeping on big choices.", "Values and decisions"),
        ("我喜欢喝乌龙茶。", "Food and drink"),
        ("我负责外币汇率换算模块。", "Work and study"),
    ],
)
def test_a_statement_is_placed_in_its_strand(text, title):
    assert [strand.title for strand in strands_of([text])] == [title]

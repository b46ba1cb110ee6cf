import pytest
from pydantic import BaseModel

from prompts_registry.parsing import ProtocolError, parse_answer


class Facts(BaseModel, extra="forbid"):
    facts: list[str] = []


@pytest.mark.parametrize(
    ("written", "facts"),
    [
        ('Here you go.\n```json\n{"facts": ["a"]}\n```', ["a"]),
        ('I use {braces} and {"odd": 1} and {"broken here. {"facts": ["a"]}', ["a"]),
        ('The form is {"facts": []}. Mine: {"facts": ["a"]}. Else {"facts": []}.', ["a"]),
        ('```json\n{"facts": ["uses ```python``` and {x}"]}\n```', ["uses ```python``` and {x}"]),
        ('<think>Maybe {"facts": ["wrong and longer"]}</think>{"facts": ["a"]}', ["a"]),
        ('Maybe {"facts": ["wrong and longer"]}</think>{"facts": ["a"]}', ["a"]),
        ('{"facts": ["writes <think> and </think> tags"]}', ["writes <think> and </think> tags"]),
        ('<think>hm</think>{"facts": ["strips <think>"]}', ["strips <think>"]),
        ('{"facts": ["two\nlines", "n\\u0000ul"]}', ["two\nlines", "nul"]),
        ('{"facts": []}', []),
    ],
)
def test_the_answer_is_found_whatever_surrounds_it(written, facts):
    assert parse_answer(written, Facts).facts == facts


@pytest.mark.parametrize(
    "written",
    [
        "",
        "No.",
        "{}",
        '{"other": 1}',
        '<think>So {"facts": ["a"]}',
        '{"facts": ["a", "b',
        '{"facts": "a"}',
        '{"facts": [], "private words": 1}',
        '{"facts":' * 5000,
    ],
    ids=range(9),
)
def test_anything_else_is_a_failure_that_quotes_nothing(written):
    with pytest.raises(ProtocolError) as raised:
        parse_answer(written, Facts)
    assert "private" not in str(raised.value)

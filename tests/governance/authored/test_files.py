import json

import pytest

from foundation.errors import Invalid, TooLarge
from governance.authored.files import LARGEST_FILE, parse, read, write
from governance.personas.document import PersonaDocument
from governance.policies.document import PolicyDocument

LUNA = {
    "persona_id": "007",
    "name": "Luna 露娜",
    "description": "A café guide.\nShe loves ☕ and 🌙.",
    "core_traits": ["warm", "no", "null", "1.10"],
    "linguistic_style": {"tone": "friendly: never cold", "common_phrases": ["好的！"]},
    "limits": {"most_characters": 300, "no_emoji": True},
}


def persona(file):
    return parse(PersonaDocument, read(file))


@pytest.mark.parametrize("form", ["json", "yaml"])
@pytest.mark.parametrize("document", [PersonaDocument.model_validate(LUNA), PolicyDocument()])
def test_an_export_imports_as_it_was(document, form):
    assert parse(type(document), read(write(document, form).encode())) == document


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [json.dumps(LUNA, indent="\t"), write(PersonaDocument.model_validate(LUNA), "yaml")],
    ids=["json", "yaml"],
)
def test_files_saved_on_windows_read_the_same(text, encoding):
    assert persona(text.replace("\n", "\r\n").encode(encoding)) == PersonaDocument.model_validate(LUNA)


def test_yaml_keeps_words_that_look_like_other_types():
    found = persona("persona_id: 007\nname: No\ncore_traits: [on, 1.10, 2026-01-01]\nconstraints:\n")
    assert (found.persona_id, found.name, found.core_traits) == ("007", "No", ["on", "1.10", "2026-01-01"])


def test_a_phrase_may_stand_for_a_list_and_a_list_for_a_phrase():
    found = persona("knowledge_domain: coffee\nlinguistic_style:\n  tone: [warm, calm]")
    assert (found.knowledge_domain, found.linguistic_style.tone) == (["coffee"], "warm, calm")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("", "names with their values"),
        ("- a list", "names with their values"),
        ("name: A\nname: B", "name is given twice"),
        ('{"name": "A", "name": "B"}', "name is given twice"),
        ("name: A\n  tone: [", "Line 2"),
        ("a: &a [x]\nb: [*a, *a]", "Line 2"),
        ("[" * 5000, "nested too deeply"),
        ("name: 露娜".encode("gbk"), "UTF-8"),
        ("linguistic_style: {tonne: warm}", "linguistic_style.tonne: There is no such field"),
        ("limits: {most_characters: many}", "limits.most_characters"),
        ('{"name": "\\ud83d"}', "name"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_cause(file, message):
    with pytest.raises(Invalid, match=message):
        persona(file)


def test_a_huge_file_is_refused_unread():
    with pytest.raises(TooLarge):
        read(b" " * (LARGEST_FILE + 1))


def test_the_text_says_every_field_but_the_identifier():
    assert PersonaDocument.model_validate(LUNA).render() == (
        "You are Luna 露娜.\nA café guide.\nShe loves ☕ and 🌙.\n"
        "Constraints: At most 300 characters a reply; No emoji\n"
        "Traits: warm; no; null; 1.10\nTone: friendly: never cold\nCommon phrases: 好的！"
    )

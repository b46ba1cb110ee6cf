"""Whatever the manual names exists, and whatever an operator can set or run is in the manual."""

import re

import click
import pytest
import yaml
from drf_spectacular.generators import SchemaGenerator

from benchmarks.server import CHECKOUT
from governance.personas.document import PersonaDocument
from governance.policies.document import PolicyDocument
from memwarden.sign_on.configuration import SignOn
from memwarden.site.command import main
from prompts_registry.endpoint import ModelSettings
from tests.manual.pages import PAGES, blocks, text_of

SOURCE = ("memwarden", "foundation", "governance", "memory_core", "prompts_registry", "client")
SETTING = re.compile(r"\bMEMWARDEN_[A-Z_]*[A-Z]\b")
CLIENTS_OWN = {"MEMWARDEN_URL", "MEMWARDEN_KEY"}


def settings_in_the_code():
    files = (path for package in SOURCE for path in (CHECKOUT / package).rglob("*.py"))
    return (
        {name for path in files for name in SETTING.findall(path.read_text())}
        | {f"MEMWARDEN_LLM_{name.upper()}" for name in ModelSettings.model_fields}
        | {f"MEMWARDEN_OIDC_{name.upper()}" for name in SignOn.model_fields}
    )


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text_of(page)):
        file, _, anchor = link.partition("#")
        target = (CHECKOUT / page).parent / file if file else CHECKOUT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readmes_table_lists_every_page():
    table = text_of("README.md").partition("## Manual")[2]

    assert [page for page in PAGES if page.startswith("docs/") and f"({page})" not in table] == []


def test_the_manual_names_no_setting_that_the_code_does_not_read():
    assert {name for page in PAGES for name in SETTING.findall(text_of(page))} <= settings_in_the_code()


def test_every_setting_is_on_the_configuration_page_or_in_the_family_that_it_links_to():
    page = text_of("docs/configuration.md")
    listed = set(SETTING.findall(page))
    for prefix, linked in re.findall(r"`(MEMWARDEN_\w+)\*`.*\]\(([\w-]+\.md)", page):
        listed |= {name for name in SETTING.findall(text_of(f"docs/{linked}")) if name.startswith(prefix)}

    assert settings_in_the_code() - CLIENTS_OWN - listed == set()


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_option_exists(page):
    for line in re.findall(r"(?:^|`|\$\()memwarden ([a-z][^`)#>\n]*)", text_of(page), re.MULTILINE):
        command, words = main, line.split()
        while isinstance(command, click.Group) and words:
            command = command.commands[words.pop(0)]
        options = {name for parameter in command.params for name in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", line)) <= options, line


def test_the_operations_page_lists_every_command():
    table = text_of("docs/operations.md").partition("## Commands")[2].partition("\n## ")[0]

    assert [name for name in main.commands if not re.search(rf"`(memwarden )?{name}\b", table)] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_route_is_in_the_openapi_document(page, routes):
    # That page's routes stand under /persona and /policy.
    prefixes = ["", "/persona", "/policy"] if "personas" in page else [""]
    for method, path in re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/[^`? ]+)", text_of(page)):
        if path.startswith(("/v1/", "/readyz", "/metrics")):
            continue
        assert any((method, unnamed(prefix + path)) in routes for prefix in prefixes), (method, path)


def unnamed(path):
    return re.sub(r"\{\w+\}", "{}", path.removeprefix("/api/v1"))


@pytest.fixture(scope="module")
def routes():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    return {(method.upper(), unnamed(path)) for path, methods in paths.items() for method in methods}


def test_the_sample_persona_and_policy_are_valid():
    persona, policy = map(yaml.safe_load, blocks("docs/personas-and-policies.md", "yaml"))

    assert PersonaDocument.model_validate(persona).name == "Luna"
    assert "politics" in PolicyDocument.model_validate(policy).render()


@pytest.mark.parametrize(
    ("page", "section"), [("docs/reviewing.md", "rules"), ("docs/erasure.md", "retention")]
)
def test_a_table_of_a_policys_defaults_gives_the_real_ones(page, section):
    rows = re.findall(r"^\| (`\w+`(?:, `\w+`)*) \| (\d[\d., ]*)[a-z ]*\|", text_of(page), re.MULTILINE)
    printed = {
        name: float(value)
        for names, values in rows
        for name, value in zip(re.findall(r"\w+", names), re.findall(r"[\d.]+", values), strict=True)
    }

    defaults = PolicyDocument().model_dump()[section]
    assert printed == {name: value for name, value in defaults.items() if not isinstance(value, str)}

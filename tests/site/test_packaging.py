"""The package runs outside its checkout. Its dependencies are this environment's, to spare the downloads."""

import re
import subprocess
import sys
import tomllib

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks.server import ADMIN_PASSWORD, CHECKOUT
from tests.site.visitor import printed_curl, sign_in


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def built_wheel(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT)  # By way of the sdist.
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the working tree as it stands, committed or not."""
    run("git", "init", "--quiet", "--bare", folder)
    git = [
        "git",
        f"--git-dir={folder}",
        "--work-tree=.",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@test",
    ]
    run(*git, "add", "--all", cwd=CHECKOUT)
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message=Snapshot", cwd=CHECKOUT)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("package", [built_wheel, git_url])
def test_an_installed_package_runs_its_demo_with_pages_and_static_files(package, tmp_path, new_server):
    target = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    run(*pip, "--target", target, package(tmp_path / "source"))
    server = new_server(program=[target / "bin" / "memwarden"], environment={"PYTHONPATH": str(target)})
    server.start("--demo")

    with httpx.Client(base_url=server.url, timeout=60) as browser:
        assert sign_in(browser, "admin", ADMIN_PASSWORD)
        home = browser.get("/admin/")
        assets = re.findall(r'"(/static/[^"]+)"', home.text)
        assert home.status_code == 200
        assert {browser.get(asset).status_code for asset in assets} == {200}
    assert printed_curl(server).status_code == 200
    templates = {path.relative_to(CHECKOUT) for path in (CHECKOUT / "templates").rglob("*.html")}
    assert {path for path in templates if not (target / "memwarden" / path).is_file()} == set()


@pytest.mark.parametrize("lock", ["requirements.lock", "requirements-dev.lock"])
def test_the_lock_pins_every_dependency_within_its_bounds_and_names_no_registry(lock):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + (project["optional-dependencies"]["dev"] if "dev" in lock else [])
    text = (CHECKOUT / lock).read_text()
    pins = dict(re.findall(r"^(\S+)==(\S+)", text, re.MULTILINE))

    assert "://" not in text
    for requirement in map(Requirement, wanted):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, "Run `make lock`."

"""The manual's examples, run as printed against the quick start's own `memwarden up`. Only the port differs.

Installing is left to tests/site/test_packaging.py.
"""

import json
import os
import shlex
import subprocess
import sys
import threading

import pytest

from benchmarks.server import CHECKOUT, Server
from tests.connecting.chat_model import ChatModel
from tests.manual.pages import block


class Reader:
    """Someone who pastes the manual into a terminal."""

    def __init__(self, server):
        self.server = server
        self.key = server.agent_key("default")
        command = server.folder / "memwarden"
        command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m memwarden "$@"\n')
        command.chmod(0o755)

    def run(self, *program, code):
        environment = self.server.environment | {
            "PATH": os.pathsep.join([str(self.server.folder), os.environ["PATH"]]),
            "PYTHONPATH": os.pathsep.join([str(CHECKOUT), str(CHECKOUT / "client")]),
            "MEMWARDEN_URL": self.server.url,
            "MEMWARDEN_KEY": self.key,
        }
        command = [*program, "-c", code.replace("http://127.0.0.1:8000", self.server.url)]
        return subprocess.check_output(
            command, env=environment, cwd=self.server.folder, text=True, timeout=300
        )

    def shell(self, code):
        return self.run("bash", "-eu", code=code)

    def python(self, code):
        return self.run(sys.executable, code=code)

    def answers(self, code):
        printed, found = self.shell(code), []
        while printed := printed.lstrip():
            answer, end = json.JSONDecoder().raw_decode(printed)
            found.append(answer)
            printed = printed[end:]
        return found


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    _, command, *options = shlex.split(block("README.md", "sh", having="pip").splitlines()[-1], comments=True)
    server = Server(tmp_path_factory.mktemp("manual"))
    server.start(*options, command=command)
    try:
        yield Reader(server)
    finally:
        server.stop()


@pytest.mark.parametrize(
    ("page", "said"), [("README.md", "allergic to peanuts"), ("README.zh.md", "对花生过敏")]
)
def test_the_quick_start_recalls_in_one_thread_what_was_said_in_another(reader, page, said):
    stored, context = reader.answers(block(page, "sh", having="key create"))

    assert stored["stored"] == 1
    assert said in "".join(message["content"] for message in context["messages"][:-1])


def test_both_readmes_install_and_start_with_the_same_commands():
    for having in ("make run", "pip"):
        english, chinese = (block(page, "sh", having=having) for page in ("README.md", "README.zh.md"))
        assert shlex.split(english, comments=True) == shlex.split(chinese, comments=True)


def test_one_turn_over_rest(reader):
    code = block("docs/api.md", "sh")
    context, stored, _ = reader.answers(code)
    *_, outcome = reader.answers(code.replace("RUN_ID", context["run_id"]))

    assert context["messages"][-1] == {"role": "user", "content": "Suggest a dinner"}
    assert stored["stored"] == 2
    assert outcome == {"violations": []}


def test_a_memory_is_written_and_listed(reader):
    written, listed = reader.answers(block("docs/memories.md", "sh"))

    assert written["id"] in [memory["id"] for memory in listed["results"]]


def test_a_search_is_answered_and_feedback_is_taken(reader):
    found, feedback = reader.answers(block("docs/search.md", "sh") + block("docs/reviewing.md", "sh"))

    assert "results" in found
    assert "id" in feedback


def test_a_prompt_is_written_and_bound(reader):
    code = block("docs/prompts.md", "sh")
    prompt, _ = reader.answers(code)
    _, binding = reader.answers(code.replace("PROMPT_ID", prompt["id"]))

    assert binding["prompt"] == prompt["id"]


def test_the_python_client_takes_a_turn(reader):
    code = block("docs/connecting.md", "python", having="memwarden_client")

    assert reader.python(f"your_model = lambda messages: 'Soup.'\n{code}\nprint(violations)") == "[]\n"


def test_the_clients_own_readme_recalls_the_latte(reader):
    assert "I love lattes." in reader.python(block("client/README.md", "python").replace("mw_…", reader.key))


def test_a_chat_goes_through_the_proxy_once_a_model_is_set(reader):
    with ChatModel() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        model.always("chat", "Lentil curry.")
        reader.server.stop()
        reader.server.environment |= model.environment
        reader.server.start()
        chat = block("docs/connecting.md", "python") + "print(reply.choices[0].message.content)"

        printed = reader.shell(block("docs/connecting.md", "sh") + shlex.join([sys.executable, "-c", chat]))
        model.shutdown()

    assert printed == "Lentil curry.\n"

import pytest

from tests.model_server import model_server  # noqa: F401


class Alice:
    """One subject, as the agent's REST calls see her."""

    def __init__(self, api, run_jobs):
        self.api, self._run_jobs = api, run_jobs

    def says(self, *texts, **fields):
        self.api.say("alice", *texts, **fields)
        self._run_jobs(timers=True)

    def write(self, text, **fields):
        response = self.api.post("/memories", subject="alice", text=text, **fields)
        assert response.status_code == 201, response.content
        return response.json()

    def memories(self, **query):
        response = self.api.get("/memories", subject="alice", **query)
        assert response.status_code == 200, response.content
        return response.json()["results"]

    def texts(self, **query):
        return [memory["text"] for memory in self.memories(**query)]

    def found(self, query, kind="memory", **fields):
        response = self.api.post("/search", subject="alice", query=query, kinds=[kind], **fields)
        return [hit["text"] for hit in response.json()["results"]]

    def context(self, query, thread="later", **fields):
        answer = self.api.post("/context", subject="alice", query=query, thread=thread, **fields).json()
        return "\n".join(message["content"] for message in answer["messages"][:-1])

    def profile(self):
        return self.api.get("/profile", subject="alice").json().get("text", "")

    def consolidate(self, **fields):
        assert self.api.post("/subjects/consolidate", subject="alice", **fields).status_code == 202
        self._run_jobs(timers=True)


@pytest.fixture
def alice(acme, run_jobs):
    return Alice(acme.bot.api, run_jobs)


@pytest.fixture(params=["builtin", "model"])
def engine(request):
    """Unscripted, the model server selects what the built-in engine would, over the model's protocol."""
    if request.param == "model":
        request.getfixturevalue("model_server")

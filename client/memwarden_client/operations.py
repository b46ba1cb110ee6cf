"""Every method of both clients, defined once."""

from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Any, Literal, Unpack, cast
from uuid import UUID

from pydantic import BaseModel

from memwarden_client import answers, options
from memwarden_client.answers import Page
from memwarden_client.calls import Call, Operation
from memwarden_client.options import Id


def _id(given: Id) -> UUID:
    """Anything else in a path could name another route."""
    return UUID(str(given))


class Operations:
    @Operation
    def context(self, query: str, **fields: Unpack[options.Context]) -> Call[answers.Context]:
        """Chat messages, ready to send, that end with the query. Stores a run, and no message."""
        return Call("POST", "/context", answers.Context, {"query": query, **fields})

    @Operation
    def add_messages(
        self, messages: Sequence[Mapping[str, Any] | BaseModel], **fields: Unpack[options.Messages]
    ) -> Call[answers.Stored]:
        """Stores OpenAI chat messages: dictionaries, or the `openai` package's own objects."""
        return Call("POST", "/messages", answers.Stored, {"messages": messages, **fields})

    @Operation
    def report_outcome(
        self, run_id: Id, output: str, **fields: Unpack[options.Outcome]
    ) -> Call[answers.Reported]:
        """What the model wrote. Answers with its violations of the policy and of the rules served."""
        return Call("POST", f"/runs/{_id(run_id)}/outcome", answers.Reported, {"output": output, **fields})

    @Operation
    def run(self, run_id: Id) -> Call[answers.Run]:
        """A context exactly as it was served, and what came of it."""
        return Call("GET", f"/runs/{_id(run_id)}", answers.Run, {})

    @Operation
    def check(self, text: str | None = None, **fields: Unpack[options.Check]) -> Call[answers.Checked]:
        """Judges a draft or an action before it is published."""
        return Call("POST", "/check", answers.Checked, {"text": text, **fields})

    @Operation
    def search(self, query: str, **fields: Unpack[options.Search]) -> Call[Page[answers.Found]]:
        """Best first; nothing if nothing bears on the query."""
        return Call("POST", "/search", Page[answers.Found], {"query": query, **fields})

    @Operation
    def give_feedback(
        self, verdict: Literal["approved", "edited", "rejected"], **fields: Unpack[options.Feedback]
    ) -> Call[answers.Created]:
        """A person's verdict on an output. Its comment or edit can propose a rule."""
        return Call("POST", "/feedback", answers.Created, {"verdict": verdict, **fields})

    @Operation
    def remember(self, text: str, **fields: Unpack[options.NewMemory]) -> Call[answers.Memory]:
        """Active at once from a trusted writer; otherwise it waits for review."""
        return Call("POST", "/memories", answers.Memory, {"text": text, **fields})

    @Operation
    def memories(self, **fields: Unpack[options.Memories]) -> Call[Page[answers.Memory]]:
        """A subject's memories, the latest said first."""
        return Call("GET", "/memories", Page[answers.Memory], {**fields})

    @Operation
    def forget(self, memory_id: Id, **fields: Unpack[options.Write]) -> Call[None]:
        """Forgets a memory, the sentences that it came from, and everything built on it."""
        return Call("DELETE", f"/memories/{_id(memory_id)}", NoneType, {**fields})

    @Operation
    def profile(self, **fields: Unpack[options.About]) -> Call[answers.Versioned]:
        """Before the first, a 404 that says what it waits for."""
        return Call("GET", "/profile", answers.Versioned, {**fields})

    @Operation
    def topic(self, topic_id: Id) -> Call[answers.Versioned]:
        """A topic that the profile or a search named."""
        return Call("GET", f"/topics/{_id(topic_id)}", answers.Versioned, {})

    @Operation
    def persona(self, **fields: Unpack[options.ForAgent]) -> Call[answers.Versioned]:
        """Who the agent is."""
        return Call("GET", "/persona", answers.Versioned, {**fields})

    @Operation
    def policy(self, **fields: Unpack[options.ForAgent]) -> Call[answers.Versioned]:
        """What the agent may do."""
        return Call("GET", "/policy", answers.Versioned, {**fields})

    @Operation
    def consolidate(self, **fields: Unpack[options.Consolidation]) -> Call[answers.Answer]:
        """Makes memories, topics and the profile now, without waiting for their triggers."""
        return Call("POST", "/subjects/consolidate", answers.Answer, {**fields})

    @Operation
    def export(self, **fields: Unpack[options.About]) -> Call[dict[str, Any]]:
        """Everything that the caller may see of the subject."""
        return Call("GET", "/subjects/export", dict[str, Any], {**fields})

    @Operation
    def erase(self, **fields: Unpack[options.WriteAbout]) -> Call[answers.Erasure]:
        """The subject is unreadable at once, and gone when the jobs finish."""
        return Call("POST", "/subjects/erase", answers.Erasure, {**fields})

    @Operation
    def erasure(self, erasure_id: Id) -> Call[answers.Erasure]:
        """How far an erasure has come."""
        return Call("GET", f"/erasures/{_id(erasure_id)}", answers.Erasure, {})

    @Operation
    def status(self) -> Call[answers.Status]:
        """The tenant's background work."""
        return Call("GET", "/status", answers.Status, {})

    @Operation
    def rules(self, **fields: Unpack[options.Rules]) -> Call[Page[answers.Rule]]:
        """An agent sees its active rules only."""
        return Call("GET", "/rules", Page[answers.Rule], {**fields})

    @Operation
    def decide_rule(
        self, rule_id: Id, step: Literal["approve", "reject", "retire"], **fields: Unpack[options.Decision]
    ) -> Call[answers.Rule]:
        """Needs a reviewer's token."""
        return Call("POST", f"/rules/{_id(rule_id)}/{step}", answers.Rule, {**fields})

    @Operation
    def activate_rule(self, rule_id: Id, **fields: Unpack[options.Activation]) -> Call[answers.Rule]:
        """Serves an approved rule to a share of subjects. Needs a reviewer's token."""
        return Call("POST", f"/rules/{_id(rule_id)}/activate", answers.Rule, {**fields})

    @Operation
    def request(self, method: str, path: str, /, **fields: Any) -> Call[Any]:
        """Any other route below /api/v1, with the same retries. Answers with plain JSON."""
        return Call(method.upper(), path, cast(type[Any], Any), fields)

"""One request and its reply: the context before the model is asked, and the record afterwards."""

from dataclasses import dataclass
from typing import Any

import orjson
from django.db import transaction

from foundation.access.actors import WRITERS, Actor
from foundation.errors import Invalid
from foundation.spaces.scope import Scope, SpaceErased, find_space, lock_space
from foundation.tenants.current import use_tenant
from foundation.text.tokens import count_tokens
from governance.policies.serving import policy_in_force
from governance.runs.models import Outcome, Run
from governance.runs.violations import Violation
from memory_core.threads.posting import Said, find_thread, post_messages
from memwarden.proxy.history import has_reply, marked, thread_begun, thread_continued, unstored
from memwarden.proxy.masking import masked
from memwarden.proxy.replies import Reply
from memwarden.proxy.request import (
    INSTRUCTING_ROLES,
    Addressed,
    ChatRequest,
    caller_versions,
    sampling_parameters,
)
from memwarden.proxy.weaving import weave
from memwarden.serving.context import assemble_context
from memwarden.serving.inputs import read_body
from memwarden.serving.outcomes import record_outcome

# A longer query is paid for on top of the policy's budget, so that a pasted document crowds nothing out.
LONGEST_QUERY_WITHIN_BUDGET = 1000
# No thread has this name: a caller's may not be blank.
_NEW_THREAD = " "


@dataclass(frozen=True, slots=True)
class Exchange:
    actor: Actor
    scope: Scope
    thread: str | None
    history: list[Said]
    run: Run
    for_model: dict[str, Any]


def begin(actor: Actor, headers: dict[str, str], content: bytes, *, default_model: str) -> Exchange:
    """Stores the run and no turn, so that the first token waits for no other write."""
    with use_tenant(actor.tenant_id):
        actor.require_write(WRITERS)
        request = read_body(ChatRequest, content)
        addressed = _addressed(request, headers)
        scope, body = addressed.scope(actor, addressed.scene), orjson.loads(content)
        history = marked([turn.said() for turn in request.messages if turn.role not in INSTRUCTING_ROLES])
        if not history:
            raise Invalid("Give a message besides the instructions.", field="messages")
        thread = addressed.thread
        if not thread and has_reply(history) and (space := find_space(scope.agent, scope.subject)):
            thread = thread_continued(space, history)
        query = next((turn for turn in reversed(history) if turn.role == "user"), history[-1]).text
        context = assemble_context(
            actor,
            scope,
            query=query,
            thread=thread or _NEW_THREAD,
            budget=addressed.budget or _budget(scope, query),
            caller_versions=caller_versions(body) or None,
        )
        theirs = masked(body["messages"], policy_in_force(scope.agent).document.privacy)
    body |= {"model": request.model or default_model, "messages": weave(context, theirs, history)}
    return Exchange(actor, scope, thread, history, context.run, body)


def finish(exchange: Exchange, reply: Reply, *, accepted: bool) -> list[Violation]:
    """Stores the outcome and the new turns; no turn of a refused request, which the caller sends again."""
    actor, run = exchange.actor, exchange.run
    with use_tenant(actor.tenant_id), transaction.atomic():
        try:
            space = lock_space(run.space_id)
        except SpaceErased:  # While the model was writing. Storing the turn would bring the subject back.
            return []
        if accepted:
            name = (
                exchange.thread
                or thread_continued(space, exchange.history)
                or thread_begun(space, exchange.history, suffix=run.id.hex[-8:])
            )
            if new := unstored(find_thread(space, name), exchange.history, reply.said()):
                post_messages(actor, exchange.scope, thread=name, messages=new)
        return record_outcome(
            actor,
            run,
            output=reply.text,
            status=Outcome.Status.FAILED if reply.error else Outcome.Status.OK,
            error=reply.error,
            model=reply.model or exchange.for_model["model"],
            params=sampling_parameters(exchange.for_model),
        )


def _addressed(request: ChatRequest, headers: dict[str, str]) -> Addressed:
    # With a default subject, everyone who talks to the agent would share one memory.
    subject = headers.get("subject", request.user or request.safety_identifier)
    if not subject:
        raise Invalid("Say whom this is with, in `user` or the header X-Memwarden-Subject.", field="user")
    return Addressed.model_validate(headers | {"subject": subject})


def _budget(scope: Scope, query: str) -> int | None:
    if len(query) <= LONGEST_QUERY_WITHIN_BUDGET:
        return None
    return policy_in_force(scope.agent).document.budgets.total + count_tokens(query)

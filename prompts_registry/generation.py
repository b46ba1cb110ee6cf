"""The one way that derived text is made: resolve the prompt, call the engine, validate, record."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Generic

from django.utils import timezone

from foundation.compiled import insert
from foundation.jobs.queue import TryAgain
from foundation.spaces.models import Space
from foundation.tenants.models import Agent, Team
from prompts_registry import pacing
from prompts_registry.endpoint import ModelError, complete, model_is_set, model_settings
from prompts_registry.models import BUILTIN_ENGINE, Generation, Source
from prompts_registry.parsing import ProtocolError, parse_answer, validated
from prompts_registry.refs import Ref
from prompts_registry.resolver import ResolvedPrompt, resolve
from prompts_registry.stages import Answer, Material, Stage


class GenerationFailed(TryAgain):
    """Already recorded. Let it leave the job, which is then retried."""

    def __init__(self, generation: Generation, after: timedelta | None) -> None:
        super().__init__(generation.error, after=after)
        self.generation = generation


@dataclass(frozen=True)
class Generated(Generic[Answer]):
    answer: Answer
    generation: Generation


def can_run(stage: Stage[Any, Any]) -> bool:
    return model_is_set() or stage.builtin_engine is not None


def generate(
    stage: Stage[Material, Answer],
    material: Material,
    *,
    owner: Agent | Team,
    space: Space | None,
    inputs: Sequence[Ref],
    trying: ResolvedPrompt | None = None,
) -> Generated[Answer]:
    """Call it outside any transaction and lock: it may take minutes, and a failure's record must stay.

    `owner` decides the prompt. Store what comes of the answer, then call `lineage.record_outputs`.
    """
    prompt = trying or resolve(stage, owner)
    generation = Generation(
        space=space,
        agent=owner if isinstance(owner, Agent) else None,
        team=owner if isinstance(owner, Team) else None,
        stage=stage.name,
        status=Generation.Status.SUCCEEDED,
        prompt=prompt.prompt,
        prompt_version=prompt.version,
        prompt_source=prompt.source,
        content_hash=prompt.content_hash,
        input_refs=[ref.as_json() for ref in inputs],
        trial=trying is not None,
    )
    with recorded(generation):
        engine = _ask_model if model_is_set() else _run_builtin
        answer = engine(stage, material, prompt, generation)
    return Generated(answer, generation)


@contextmanager
def recorded(generation: Generation) -> Iterator[None]:
    """Saves the generation however the attempt ends."""
    started = time.monotonic()
    try:
        yield
    except (ModelError, ProtocolError) as error:
        pause = error.retry_after if isinstance(error, ModelError) else None
        if pause and isinstance(error, ModelError) and error.status:
            generation.retry_at = timezone.now() + pause
        _record(generation, started, str(error))
        raise GenerationFailed(generation, pause) from None
    except TryAgain:  # It never got its turn, so there was no attempt.
        raise
    except Exception as error:
        _record(generation, started, f"The engine failed ({type(error).__name__}).")
        raise
    _record(generation, started)


def _record(generation: Generation, started: float, error: str = "") -> None:
    generation.duration_ms = round((time.monotonic() - started) * 1000)
    if error:
        generation.status, generation.error = Generation.Status.FAILED, error
    insert(generation)


def _run_builtin(
    stage: Stage[Material, Answer], material: Material, prompt: ResolvedPrompt, generation: Generation
) -> Answer:
    generation.model = BUILTIN_ENGINE
    if stage.builtin_engine is None:
        raise ModelError("This stage needs a language model, and none is set.")
    answer = stage.builtin_engine(material, "" if prompt.source == Source.BUILTIN else prompt.text)
    return validated(answer.model_dump(), stage.protocol, material)


def _ask_model(
    stage: Stage[Material, Answer], material: Material, prompt: ResolvedPrompt, generation: Generation
) -> Answer:
    settings = model_settings()
    generation.model, generation.params = settings.model, settings.params
    messages = [
        {"role": "system", "content": f"# Focus\n{prompt.text}\n\n# Protocol\n{stage.protocol_text}"},
        {"role": "user", "content": material.model_dump_json()},
    ]
    with pacing.turn(settings, patience_seconds=stage.timeout_seconds):
        completion = complete(
            settings,
            messages,
            name=stage.name,
            schema=stage.protocol.model_json_schema(),
            timeout=stage.timeout_seconds,
        )
    generation.params = settings.params | {"structured_output": completion.structured}
    generation.input_tokens, generation.output_tokens = completion.input_tokens, completion.output_tokens
    if completion.shortfall:
        raise ProtocolError(completion.shortfall)
    return parse_answer(completion.text, stage.protocol, material)

"""A person's chat with the model. It is paced, capped and recorded like any other generation."""

from collections.abc import Sequence
from typing import Any

from foundation.spaces.models import Space
from prompts_registry import pacing
from prompts_registry.endpoint import ModelError, converse, model_settings
from prompts_registry.generation import recorded
from prompts_registry.models import Generation, Source
from prompts_registry.refs import Ref

PLAYGROUND = "playground"
PATIENCE_SECONDS = 60


def chat(messages: list[dict[str, Any]], *, space: Space, inputs: Sequence[Ref]) -> str:
    """Raises `TryAgain`, whose message is fit to show. The reply is stored nowhere."""
    generation = Generation(
        space=space,
        agent_id=space.agent_id,
        stage=PLAYGROUND,
        status=Generation.Status.SUCCEEDED,
        prompt_source=Source.BUILTIN,
        input_refs=[ref.as_json() for ref in inputs],
        trial=True,
    )
    with recorded(generation):
        settings = model_settings()
        generation.model, generation.params = settings.model, settings.params
        with pacing.turn(settings, patience_seconds=PATIENCE_SECONDS):
            completion = converse(settings, messages, timeout=PATIENCE_SECONDS)
        generation.input_tokens, generation.output_tokens = completion.input_tokens, completion.output_tokens
        if not completion.text.strip():
            raise ModelError(completion.shortfall)
    return completion.text

"""Trying a draft on a real subject. Only the generation records are kept."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, Actor
from foundation.errors import Conflict, Invalid
from foundation.jobs.queue import TryAgain
from foundation.spaces.models import Space
from prompts_registry.generation import GenerationFailed, can_run, generate
from prompts_registry.models import Generation, Source
from prompts_registry.prompts import checked_text
from prompts_registry.resolver import ResolvedPrompt, resolve
from prompts_registry.stages import stage_named


@dataclass(frozen=True)
class Attempt:
    # Empty if the generation failed.
    output: str
    generation: Generation


@dataclass(frozen=True)
class Trial:
    today: Attempt
    draft: Attempt


def try_draft(actor: Actor, *, stage: str, text: str, space: Space) -> Trial:
    """Runs the prompt in force and the draft on the same material, so that only the prompt differs."""
    actor.require_write(ADMINS)
    declared, draft, owner = stage_named(stage), ResolvedPrompt(Source.DRAFT, checked_text(text)), space.agent
    if not can_run(declared):
        raise Invalid(_("This stage needs a language model, and none is set."), field="stage")
    if not (owner and declared.sample and (sample := declared.sample(space))):
        raise Invalid(_("This subject has nothing yet for this stage to work on."), field="subject")
    material, inputs = sample

    def attempt(prompt: ResolvedPrompt) -> Attempt:
        try:
            made = generate(declared, material, owner=owner, space=space, inputs=inputs, trying=prompt)
        except GenerationFailed as failure:
            return Attempt("", failure.generation)
        except TryAgain as busy:
            raise Conflict(str(busy)) from None
        return Attempt(declared.describe(made.answer), made.generation)

    return Trial(attempt(resolve(declared, owner)), attempt(draft))

from governance.drift.style import EMOJI
from governance.personas.document import Limits
from governance.policies.phrases import Wording


def broken_limits(limits: Limits, text: str) -> list[str]:
    """The names of the limits that an output breaks."""
    broken = {
        "avoided_phrases": limits.avoided_phrases
        and any(map(Wording(text).mentions, limits.avoided_phrases)),
        "most_characters": limits.most_characters and len(text) > limits.most_characters,
        "no_emoji": limits.no_emoji and EMOJI.search(text),
    }
    return [name for name, is_broken in broken.items() if is_broken]

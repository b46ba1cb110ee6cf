"""Who an agent is, and the words in which the model is told so."""

from pydantic import Field

from governance.authored.fields import Line, Lines, Paragraph
from governance.policies.sections.base import Section


class LinguisticStyle(Section):
    """How the agent talks."""

    tone: Line = Field("", title="Tone", description="Such as: warm and encouraging.")
    formality: Line = Field("", title="Formality", description="Such as: casual, first names.")
    vocabulary: Line = Field("", title="Vocabulary", description="Such as: everyday words, no jargon.")
    sentence_structure: Line = Field(
        "", title="Sentence structure", description="Such as: short sentences, one idea each."
    )
    common_phrases: Lines = Field([], title="Common phrases", description="Things that it likes to say.")


class InteractionPatterns(Section):
    """How the agent leads a conversation."""

    proactivity: Line = Field("", title="Proactivity", description="How much it offers unasked.")
    questioning_style: Line = Field("", title="Questioning style", description="When and how it asks.")
    error_handling: Line = Field(
        "", title="Error handling", description="What it does when it is wrong or does not know."
    )
    response_speed: Line = Field(
        "", title="Response speed", description="Such as: answers first, explains afterwards."
    )


class Limits(Section):
    """Constraints that a machine can check. Reported outputs that keep breaking them raise an alert."""

    avoided_phrases: Lines = Field(
        [], title="Avoided phrases", description="Found in any form of their words."
    )
    most_characters: int | None = Field(
        None, ge=1, le=1_000_000, title="Longest reply (characters)", description="Empty for no limit."
    )
    no_emoji: bool = Field(False, title="No emoji", description="Any emoji breaks this limit.")


class PersonaDocument(Section):
    """Who the agent is."""

    persona_id: Line = Field("", title="Identifier", description="Your own label for it. It is not served.")
    name: Line = Field("", title="Name", description="What the agent calls itself.")
    description: Paragraph = Field(
        "A helpful, honest assistant.", title="Description", description="Its role, in a sentence or two."
    )
    core_traits: Lines = Field([], title="Core traits", description="Such as: patient.")
    linguistic_style: LinguisticStyle = Field(default_factory=LinguisticStyle, title="Linguistic style")
    interaction_patterns: InteractionPatterns = Field(
        default_factory=InteractionPatterns, title="Interaction patterns"
    )
    knowledge_domain: Lines = Field([], title="Knowledge domain", description="What it knows well.")
    values_and_principles: Lines = Field([], title="Values and principles", description="What it stands for.")
    constraints: Lines = Field([], title="Constraints", description="What it never does, in your own words.")
    limits: Limits = Field(default_factory=Limits, title="Checked limits")

    def render(self) -> str:
        """Constraints come early, because a tight budget cuts from the end."""
        limits = self.limits
        constraints = [
            *self.constraints,
            *(f'Never say "{phrase}"' for phrase in limits.avoided_phrases),
            *([f"At most {limits.most_characters} characters a reply"] if limits.most_characters else []),
            *(["No emoji"] if limits.no_emoji else []),
        ]
        parts = {
            "Constraints": constraints,
            "Traits": self.core_traits,
            **_titled(self.linguistic_style),
            **_titled(self.interaction_patterns),
            "Knows about": self.knowledge_domain,
            "Values": self.values_and_principles,
        }
        lines = [f"You are {self.name}." if self.name else "", self.description]
        for title, value in parts.items():
            if value:
                lines.append(f"{title}: {value if isinstance(value, str) else '; '.join(value)}")
        return "\n".join(filter(None, lines))


def _titled(section: Section) -> dict[str, str | list[str]]:
    return {str(field.title): getattr(section, name) for name, field in type(section).model_fields.items()}

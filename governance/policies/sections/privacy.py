from pydantic import Field

from governance.policies.sections.base import Section


class Privacy(Section):
    """What the write gate hides. Secrets and card numbers are always removed."""

    pseudonymise_contacts: bool = Field(
        False,
        title="Pseudonymise emails and phone numbers",
        description="Each is replaced before storage by an alias, the same one every time it appears.",
    )
    mask_chats: bool = Field(
        True,
        title="Hide the same from the chat model",
        description="Applies to what the chat proxy sends on. Turn it off if the model must read these.",
    )

from pydantic import Field

from governance.policies.sections.base import Section


class Privacy(Section):
    """What the write gate hides."""

    pseudonymise_contacts: bool = Field(False, title="Pseudonymise emails and phone numbers")

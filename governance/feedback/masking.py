from django.conf import settings

from foundation.tenants.current import current_tenant_id
from foundation.text.redaction import pseudonymise_emails, pseudonymise_phones, redact
from governance.policies.sections.privacy import Privacy


def mask(text: str, privacy: Privacy) -> str:
    """Without secrets; and where the policy asks, with the aliases that contacts have in messages."""
    text = redact(text.replace("\0", ""))
    if not privacy.pseudonymise_contacts:
        return text
    key = f"{settings.SECRET_KEY}:{current_tenant_id()}".encode()
    return pseudonymise_phones(pseudonymise_emails(text, key).text, key).text

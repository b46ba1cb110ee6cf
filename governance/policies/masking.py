from django.conf import settings

from foundation.tenants.current import current_tenant_id
from foundation.text.redaction import Redacted, pseudonymise_emails, pseudonymise_phones, redact_counting
from governance.policies.sections.privacy import Privacy


def mask(text: str, privacy: Privacy) -> Redacted:
    """Without secrets; and where the policy asks, with aliases in place of emails and phone numbers."""
    text, secrets = redact_counting(text.replace("\0", ""))
    if not privacy.pseudonymise_contacts:
        return Redacted(text, secrets)
    key = f"{settings.SECRET_KEY}:{current_tenant_id()}".encode()
    text, emails = pseudonymise_emails(text, key)
    text, phones = pseudonymise_phones(text, key)
    return Redacted(text, secrets + emails + phones)

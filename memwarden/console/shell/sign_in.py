"""Signing in: for members only, and too slowly to guess a password."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from foundation.tenants.models import Membership
from memwarden.console.models import SignInAttempt

MOST_ATTEMPTS = 10
WITHIN = timedelta(minutes=5)


class SignInForm(AuthenticationForm):
    @property
    def has_sign_on(self) -> bool:
        return settings.SIGN_ON is not None

    def clean(self) -> dict[str, Any]:
        digest = salted_hmac("sign-in", self.cleaned_data.get("username", ""), algorithm="sha256").hexdigest()
        SignInAttempt.objects.filter(created_at__lt=timezone.now() - WITHIN).delete()
        # Recorded before it is counted, so that attempts made at the same moment count each other.
        attempt = SignInAttempt.objects.create(name_digest=digest)
        attempts = SignInAttempt.objects.filter(name_digest=digest)
        if attempts.count() > MOST_ATTEMPTS:
            attempt.delete()
            raise ValidationError(_("There have been too many attempts. Try again in five minutes."))
        cleaned = super().clean()
        if self.get_user():
            attempts.delete()
            if self.request:
                self.request.session.set_expiry(None)  # A sign-on that was given up has shortened it.
        return cleaned

    def confirm_login_allowed(self, user: Any) -> None:
        super().confirm_login_allowed(user)
        if not Membership.across_tenants.filter(user=user).exists():
            raise ValidationError(_("You are not a member of any tenant. Ask an admin to add you."))

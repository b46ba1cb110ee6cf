"""Denied access goes to the log, by ids only. In the audit chain, any caller could flood it."""

import logging
from typing import Any
from uuid import UUID

from django.contrib.auth.signals import user_login_failed
from django.dispatch import receiver

logger = logging.getLogger(__name__)


def log_denial(reason: str, **about: UUID | str | None) -> None:
    logger.warning("Denied: %s", reason, extra={"about": about})


@receiver(user_login_failed)
def _log_failed_sign_in(**_: Any) -> None:
    log_denial("wrong name or password")  # Without the name: people type passwords there.

"""The console's share of the settings."""

from typing import Any

UNFOLD: dict[str, Any] = {"SITE_TITLE": "Memwarden", "SITE_HEADER": "Memwarden", "SITE_URL": None}

# Unfold's scripts need 'unsafe-eval', so the console takes its styles and components and leaves them out.
CONTENT_SECURITY_POLICY: dict[str, Any] = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "font-src": ["'self'"],
        "img-src": ["'self'"],
        "connect-src": ["'self'"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

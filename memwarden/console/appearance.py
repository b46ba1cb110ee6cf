from typing import Any

UNFOLD: dict[str, Any] = {}
CONTENT_SECURITY_POLICY: dict[str, Any] = {"DIRECTIVES": {}}

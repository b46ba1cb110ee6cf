"""Django's settings. What an operator may set is in docs/configuration.md."""

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

import django_stubs_ext
from psycopg.conninfo import conninfo_to_dict
from pydantic import ValidationError

from memwarden.console.appearance import CONTENT_SECURITY_POLICY, UNFOLD  # noqa: F401
from memwarden.sign_on.configuration import PREFIX, sign_on_from_environment
from memwarden.site import installation

django_stubs_ext.monkeypatch()

_PACKAGE = Path(__file__).resolve().parent.parent

DEBUG = False
SECRET_KEY = installation.secret_key()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ALLOWED_HOSTS += os.environ.get("MEMWARDEN_ALLOWED_HOSTS", "").replace(",", " ").split()
ROOT_URLCONF = "memwarden.site.urls"
APPEND_SLASH = False  # The admin adds its own; REST paths have none.
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 1024 * 1024
KEY_REQUESTS_PER_SECOND = installation.whole_number("MEMWARDEN_KEY_REQUESTS_PER_SECOND", default=5000)
SIGN_ON_TOKEN_DAYS = installation.whole_number("MEMWARDEN_OIDC_TOKEN_DAYS", default=7)
LOG_REQUESTS = os.environ.get("MEMWARDEN_LOG_REQUESTS") == "1"
METRICS_TOKEN = os.environ.get("MEMWARDEN_METRICS_TOKEN", "")

_behind_tls = os.environ.get("MEMWARDEN_BEHIND_TLS") == "1"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = SECURE_SSL_REDIRECT = _behind_tls
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _behind_tls
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _behind_tls else 0
# Programs inside the network may call these directly; a redirect would come after the key was sent.
SECURE_REDIRECT_EXEMPT = [r"^api/v1/", r"^readyz$", r"^metrics$"]

INSTALLED_APPS = [
    "unfold",
    "unfold.contrib.filters",
    "unfold.contrib.forms",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "pgtrigger",
    "rest_framework",
    "simple_history",
    "foundation.tenants",
    "foundation.audit",
    "foundation.spaces",
    "foundation.jobs",
    "prompts_registry",
    "governance.reviews",
    "governance.rollouts",
    "governance.personas",
    "governance.policies",
    "governance.runs",
    "governance.feedback",
    "governance.rules",
    "governance.drift",
    "memory_core.search",
    "memory_core.threads",
    "memory_core.documents",
    "memory_core.memories",
    "memory_core.summaries",
    "memory_core.topics",
    "memory_core.profiles",
    "memwarden.workflows",
    "memwarden.api",
    "memwarden.console",
    "memwarden.sign_on",
]

MIDDLEWARE = [
    "memwarden.site.monitoring.name_requests",
    "memwarden.site.monitoring.time_requests",
    "django.middleware.security.SecurityMiddleware",
    "memwarden.api.middleware.skip_browser_middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "memwarden.site.bodies.refuse_large_forms",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

_connection = conninfo_to_dict(installation.database_dsn())
DATABASES = {
    "default": {
        "ENGINE": "foundation.postgresql",
        "NAME": _connection.pop("dbname", ""),
        "USER": _connection.pop("user", ""),
        "PASSWORD": _connection.pop("password", ""),
        "HOST": _connection.pop("host", ""),
        "PORT": _connection.pop("port", ""),
        "DATA_DIRECTORY": installation.data_dir() if installation.database_is_embedded() else None,
        "OPTIONS": {
            **_connection,
            # The pool's waits between tries to reconnect double, so it is made to start afresh often.
            "pool": {"min_size": 1, "max_size": 20, "timeout": 5, "reconnect_timeout": 2},
            "prepare_threshold": 0,  # Applies to foundation.compiled only: the ORM binds on the client.
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "tenants.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
try:
    SIGN_ON = sign_on_from_environment()
except ValidationError as error:
    _fault = error.errors()[0]
    _reason = _fault["msg"].removeprefix("Value error, ")
    raise installation.InstallationError(f"{PREFIX}{str(_fault['loc'][0]).upper()}: {_reason}.") from None
# A notice may name a subject, so it waits in the browser and not in the session table.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
SIMPLE_HISTORY_REVERT_DISABLED = True

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Inside the package once built, beside it in a checkout.
        "DIRS": [
            _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

ERASURE_LEDGER = Path(
    os.environ.get("MEMWARDEN_LEDGER") or installation.data_dir() / "erasures.jsonl"
).expanduser()

_smtp = urlsplit(os.environ.get("MEMWARDEN_SMTP_URL", ""))
EMAIL_HOST = _smtp.hostname or ""
EMAIL_USE_SSL, EMAIL_USE_TLS = _smtp.scheme == "smtps", _smtp.scheme not in ("smtps", "smtp+plain")
EMAIL_PORT = _smtp.port or (465 if EMAIL_USE_SSL else 587)
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_smtp.username or ""), unquote(_smtp.password or "")
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = os.environ.get("MEMWARDEN_MAIL_FROM", "memwarden@localhost")
WEBHOOKS_MAY_BE_PRIVATE = os.environ.get("MEMWARDEN_WEBHOOKS_ALLOW_PRIVATE") == "1"

TIME_ZONE = "UTC"
LOCALE_PATHS = [_PACKAGE / "console" / "locale"]  # Ahead of the catalogues of installed apps.
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"wordless": {"()": "foundation.logs.WordlessFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "wordless"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "psycopg.pool": {"level": "ERROR"},
        "memwarden.requests": {"level": "INFO"},
    },
}

REST_FRAMEWORK: dict[str, object] = {
    "DEFAULT_SCHEMA_CLASS": "memwarden.api.openapi.Schema",
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Memwarden",
    "DESCRIPTION": "Governs what AI agents remember and how they change.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": [],
}

"""Django's settings. What a site may change comes from the environment: docs/deployment.md."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from readroom.home import prepare_home, stored_key

_OFF = ("off", "no", "false", "0")

READROOM_VERSION = "0.2.0"
READROOM_HOME = prepare_home()
READROOM_IMPORT_DIR = Path(
    os.environ.get("READROOM_IMPORT_DIR") or READROOM_HOME / "import"
).resolve()
READROOM_URL = os.environ.get("READROOM_URL", "").rstrip("/")
READROOM_SILENCE_SECONDS = int(os.environ.get("READROOM_SILENCE_SECONDS") or 30)
READROOM_PASSWORDS = os.environ.get("READROOM_PASSWORDS", "").lower() not in _OFF
# `accounts.single_sign_on.configuration` reads these, and explains what is wrong with them.
READROOM_OIDC = {
    name.removeprefix("READROOM_OIDC_"): value
    for name, value in os.environ.items()
    if name.startswith("READROOM_OIDC_") and value
}
READROOM_PSEUDONYM_KEY = stored_key(READROOM_HOME / "pseudonym.key")
SECRET_KEY = stored_key(READROOM_HOME / "secret.key")

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if READROOM_URL:
    ALLOWED_HOSTS.append(urlsplit(READROOM_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [READROOM_URL]
if READROOM_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 180 * 24 * 3600

INSTALLED_APPS = [
    "readroom",
    "api",
    "catalog",
    "review",
    "validation.error_review",
    "validation.reports",
    "validation.scores",
    "training",
    "curation.checks",
    "curation.cohorts",
    "curation",
    "corpus",
    "jobs",
    "accounts",
    "manual",
    "common",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "common.middleware.SecurityHeaders",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "accounts.sign_in_required.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "common.middleware.SameUserOnly",
    "accounts.repeated_forms.FirstCopyOnly",
    "common.middleware.ShowRefusals",
    "jobs.full_disk.ExplainFullDisk",
]
ROOT_URLCONF = "readroom.urls"

# A wheel carries templates, static files and docs in this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
READROOM_DOCS = _ASSETS / "docs"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "common.templatetags.figures",
                "common.templatetags.form_keys",
                "common.templatetags.navigation",
                "curation.checks.templatetags.label_quality",
                "manual.templatetags.manual",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config(conn_max_age=60, conn_health_checks=True)}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": READROOM_HOME / "readroom.sqlite3",
            "CONN_MAX_AGE": 60,
            "OPTIONS": {
                # A deferred transaction that turns into a write fails at once instead of waiting.
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
                ),
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BROKER_FILE = None if os.environ.get("REDIS_URL") else READROOM_HOME / "broker.sqlite3"
CELERY_BROKER_URL = os.environ.get("REDIS_URL") or f"sqla+sqlite:///{BROKER_FILE}"
# Sending happens inside requests, so a broker that is down must fail fast. The sweeper resends.
_REDIS = {"socket_connect_timeout": 1, "socket_timeout": 2, "max_retries": 0}
# A message that a dead worker had fetched comes back after this. One too many does no harm.
_REDIS["visibility_timeout"] = READROOM_SILENCE_SECONDS
CELERY_BROKER_TRANSPORT_OPTIONS = {} if BROKER_FILE else _REDIS
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["accounts.backends.WithoutPassword"]
if READROOM_PASSWORDS:
    # A session names its backend, so without this one, those that began with a password end.
    AUTHENTICATION_BACKENDS.insert(0, "django.contrib.auth.backends.ModelBackend")
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_AGE = 7 * 24 * 3600
SESSION_EXPIRE_AT_BROWSER_CLOSE = True  # Reading rooms share computers.

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["api.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["api.parsing.LimitedJson"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "api.errors.error_response",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Readroom",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. Make a token under your name, top right.",
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/icon.svg",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "defaultModelsExpandDepth": -1},
    "POSTPROCESSING_HOOKS": [],
    "SERVE_INCLUDE_SCHEMA": False,
}

DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

USE_I18N = False
TIME_ZONE = os.environ.get("TZ") or "UTC"
LANGUAGE_CODE = "en-gb"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        # It warns about odd header values by quoting them, and those may identify a patient.
        "pydicom": {"level": "CRITICAL"},
    },
}

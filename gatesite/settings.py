"""Settings. Whatever an operator may change is an environment variable."""

from datetime import timedelta

import django_stubs_ext
import environ
from django.http.request import split_domain_port

from gatesite import __version__, environment
from gatesite.environment import CHECKOUT, variable

django_stubs_ext.monkeypatch()

DATA_DIR = environment.data_folder()
WORLDS_ROOT = environment.folder("GATESITE_WORLDS_ROOT")
SECRET_KEY = environment.secret_key(DATA_DIR)
LINK = environ.Env().bool("GATESITE_LINK", default=True)
DEBUG = environ.Env().bool("GATESITE_DEBUG", default=False)

NAMED_HOSTS = variable("GATESITE_ALLOWED_HOSTS").replace(",", " ").split()
PUBLIC_URL = ""
TRUSTED_PROXY = variable("GATESITE_TRUSTED_PROXY")
if _url := environment.public_url():
    PUBLIC_URL = _url.geturl()
    NAMED_HOSTS.append(split_domain_port(_url.netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    TRUSTED_PROXY = TRUSTED_PROXY or "127.0.0.1"
    if _url.scheme == "https":
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
        SECURE_SSL_HOST = _url.netloc
        # A plugin on this machine needs no proxy, and Java turns a redirected PUT into a GET.
        SECURE_REDIRECT_EXEMPT = [r"^api/", r"^health/"]
        SECURE_HSTS_SECONDS = 30 * 24 * 3600
        # These two ask to force HTTPS on every subdomain, which is not ours to decide: a map may live on one.
        SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *NAMED_HOSTS]

DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "gatesite",
    "gates",
    "gates.portals",
    "gates.triggers",
    "gates.link",
    "wizard",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "rest_framework_api_key",
    "simple_history",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "gatesite.static_files.StaticFilesMiddleware",
    "csp.middleware.CSPMiddleware",
    "gates.api.middleware.ignore_trailing_slash",
    "gates.turns.large_requests_take_turns",
    "gates.api.middleware.RefuseAbsurdIds",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "gatesite.sign_in_first.SignInFirst",
    "django.contrib.messages.middleware.MessageMiddleware",
    "gates.views.repeats.ActOnce",
    "gates.views.follow_ups.AnswerBusy",
    "gates.link.seats.free_seats_afterwards",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "gatesite.urls"
WSGI_APPLICATION = "gatesite.wsgi.application"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "/accounts/login/"
TIME_ZONE = "UTC"
USE_I18N = False

AUTHENTICATION_BACKENDS = ["gatesite.throttle.ThrottleBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# Counted for a name and an address together, so that a stranger cannot lock the admin out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False
AXES_SENSITIVE_PARAMETERS = ["username"]  # People type their password there by mistake.

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries templates and static files inside the `gatesite` app.
        "DIRS": [CHECKOUT / "templates"] if CHECKOUT else [],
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
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

STATIC_URL = "/static/"
STATICFILES_DIRS = [CHECKOUT / "static"] if CHECKOUT else []
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "gatesite.static_files.VersionedStorage"},
}
WHITENOISE_USE_FINDERS = True
# A list made at the start would hold wrong sizes once an upgrade or a rebuild replaces the files.
WHITENOISE_AUTOREFRESH = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "gates.api.auth.KeyAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["gates.api.auth.HasScope"],
    "DEFAULT_PARSER_CLASSES": ["gates.api.json.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["gates.api.json.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "gates.api.json.FirstRenderer",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "gates.api.paging.OptionalPages",
    "DEFAULT_SCHEMA_CLASS": "gates.api.schema.Schema",
    "EXCEPTION_HANDLER": "gates.api.problems.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Gatesite",
    "DESCRIPTION": "Gates and their exact, precomputed block changes.",
    "VERSION": __version__,
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["gates.api.auth.HasScope"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "keyless": {
            "class": "gatesite.logs.KeylessFormatter",
            "format": "%(asctime)s %(levelname)s %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "keyless"}},
    "loggers": {
        # Its default handlers would write a second, unfiltered copy.
        "django": {"handlers": [], "level": "WARNING"},
        # Warns whenever a request has to wait for a thread.
        "waitress.queue": {"level": "ERROR"},
        # Logs a traceback for each failed connection, whose cause the pages give.
        "paramiko": {"level": "CRITICAL"},
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
}

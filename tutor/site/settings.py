"""The one place that reads the environment. docs/configuration.md describes each variable."""

import os
import ssl
import sys
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured
from environ import Env

from tutor.local import postgres, valkey
from tutor.local.folders import data_dir, default_url
from tutor.site import variables as env
from tutor.site.logs import logging_config
from tutor.site.secret_key import stored_secret_key

django_stubs_ext.monkeypatch()

PACKAGE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = data_dir()
SECRET_KEY_IS_GENERATED = not env.text("TUTOR_SECRET_KEY")
SECRET_KEY = env.text("TUTOR_SECRET_KEY") or stored_secret_key(DATA_DIR)
DEBUG = False

# Addresses

TUTOR_URL = env.origin("TUTOR_URL", default_url(DATA_DIR))
HTTPS = urlsplit(TUTOR_URL).scheme == "https"
# Organizations bring their own domains, so OrganizationMiddleware checks each host against the database.
ALLOWED_HOSTS = ["*"]
ROOT_URLCONF = "tutor.site.urls"
PUBLIC_SCHEMA_URLCONF = "tutor.site.urls_root"
APPEND_SLASH = False

# Apps

SHARED_APPS = [
    "tutor.site",
    "tutor.local",
    "tutor.organizations",
    "tutor.operations",
    # Before django_tenants, whose copies of its templates have inline styles.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django_tenants",
    "tenants",
    "accounts",
    "billing",
    "tutor.operators",
    "tutor.usage",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
TENANT_APPS = [
    "accounts",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django.contrib.sessions",
    "billing.ledger",
    "retrieval",
    "retrieval.index",
    "tutor.courses",
    "tutor.people",
    "tutor.llm",
    "tutor.chat",
    "tutor.teaching",
    "tutor.practice",
    "tutor.evaluation",
    "tutor.integrations",
    "tutor.insights",
    "tutor.privacy",
]
INSTALLED_APPS = list(dict.fromkeys(SHARED_APPS + TENANT_APPS))

MIDDLEWARE = [
    "tutor.site.streaming.StreamingMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "tutor.operations.probes.ProbeMiddleware",
    "tutor.site.logs.RequestLogMiddleware",
    "tutor.site.csp.ContentSecurityPolicyMiddleware",
    "tenants.middleware.OrganizationMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "tutor.courses.preview.PreviewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "tutor.site.errors.ProblemMiddleware",
]

# Data

TENANT_MODEL = "tenants.Organization"
TENANT_DOMAIN_MODEL = "tenants.Domain"
TENANT_LIMIT_SET_CALLS = True
TENANT_SYNC_ROUTER = "tenants.router.SchemaRouter"
DATABASE_ROUTERS = [TENANT_SYNC_ROUTER]
EMBEDDED_DATABASE = not env.text("DATABASE_URL")
database_url = env.service_url("DATABASE_URL", ("postgresql", "postgres"), postgres.url(DATA_DIR))
DATABASES = {"default": Env.db_url_config(database_url, engine="tenants.backend")}
pool_size = env.count("TUTOR_DATABASE_POOL", 10, least=1)
# Set by asgi.py. Celery would open and close a pool for each job, so a worker is faster with one plain connection.
if env.flag("TUTOR_IS_WEB", default=False):
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
        # All stay open, since each remembers the catalogues of only so many organizations. See tenants/backend.
        "min_size": pool_size,
        "max_size": pool_size,
        "timeout": 10,
        # The pause between tries doubles. Giving up early lets the next request start again with short ones.
        "reconnect_timeout": 2,
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMBEDDED_VALKEY = not env.text("REDIS_URL")
REDIS_URL = env.service_url("REDIS_URL", ("redis", "rediss", "unix"), valkey.url(DATA_DIR))
if REDIS_URL.startswith("redis") and urlsplit(REDIS_URL).path.lstrip("/0123456789"):
    raise ImproperlyConfigured("REDIS_URL must give its database as a number, as in redis://cache.example.edu/0.")
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_FUNCTION": "django_tenants.cache.make_key",
    }
}

MEDIA_ROOT = DATA_DIR / "uploads"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
if S3_BUCKET := env.text("TUTOR_S3_BUCKET"):
    STORAGES = {
        "default": {
            "BACKEND": "storages.backends.s3.S3Storage",
            "OPTIONS": {
                "bucket_name": S3_BUCKET,
                "endpoint_url": env.service_url("TUTOR_S3_ENDPOINT") or None,
                "region_name": env.text("TUTOR_S3_REGION") or None,
                "access_key": env.text("TUTOR_S3_ACCESS_KEY") or None,
                "secret_key": env.text("TUTOR_S3_SECRET_KEY") or None,
                "max_memory_size": 8 * 2**20,  # Larger files wait on disk while they are read.
            },
        },
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }

# Jobs

CELERY_BROKER_URL = valkey.broker_url(REDIS_URL)
if REDIS_URL.startswith("rediss:"):  # Left alone, Celery accepts any certificate.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
CELERY_TASK_IGNORE_RESULT = True
# More than one organization may fill with ingest jobs, so that a bulk upload leaves room for small jobs.
CELERY_WORKER_CONCURRENCY = env.count("TUTOR_WORKER_SLOTS", 4, least=1)
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # Keeps no file.
# Fewer than a worker has slots, so that one organization's long scans leave room for the others.
INGEST_JOBS_PER_ORGANIZATION = env.count("TUTOR_INGEST_JOBS", 2, least=1)
CELERY_BEAT_SCHEDULE = {
    "billing": {"task": "billing.tasks.reconcile", "schedule": 600, "options": {"expires": 600}},
    "chores": {"task": "tenants.tasks.run_due_chores", "schedule": 10, "options": {"expires": 60}},
}

# Search

SEARCH_EMBEDDER = env.text("TUTOR_EMBEDDER", "sentence-transformers/all-MiniLM-L6-v2")
SEARCH_RERANKER = env.text("TUTOR_RERANKER", "cross-encoder/ms-marco-MiniLM-L6-v2")
SEARCH_MULTILINGUAL_EMBEDDER = env.text(
    "TUTOR_MULTILINGUAL_EMBEDDER", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
SEARCH_MULTILINGUAL_RERANKER = env.text("TUTOR_MULTILINGUAL_RERANKER", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")
SEARCH_BRIDGE = env.flag("TUTOR_BRIDGE", default=True)
SEARCH_DEVICE = env.matching(
    "TUTOR_DEVICE", r"auto|(cpu|cuda|mps|xpu)(:\d+)?", "auto", "auto, cpu or a torch device such as cuda:1"
)
# Left alone, these libraries report their use to their makers. They read this on import, in child processes too.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

# People

AUTH_USER_MODEL = "accounts.Member"
LOGIN_URL = "/accounts/login/"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
CSRF_FAILURE_VIEW = "tutor.site.errors.csrf_failure"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ACCOUNT_ADAPTER = "accounts.adapters.AccountAdapter"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGOUT_REDIRECT_URL = LOGIN_URL
ACCOUNT_REAUTHENTICATION_REQUIRED = True
# A lecture hall shares one address, so the tight limits are per account. The cache keeps organizations apart.
ACCOUNT_RATE_LIMITS = {
    "start_trial": "10/h/ip,3/h/key",
    "login": "600/m/ip",
    "login_failed": "100/m/ip,5/5m/key",
    "reset_password": "60/m/ip,5/h/key",
    "signup": "300/10m/ip,3/10m/key",
}
SOCIALACCOUNT_ADAPTER = "tutor.people.sso.SignOnAdapter"
MFA_ADAPTER = "accounts.adapters.SecondFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_TOLERANCE = 1
OUTBOUND_NETWORKS = env.networks("TUTOR_OUTBOUND_NETWORKS")

# Mail

EMAIL_ENABLED = bool(env.text("EMAIL_URL"))
# Of django-environ's other schemes, consolemail would print sign-in links in the log, and smtps is not what it says.
vars().update(Env.email_url_config(env.service_url("EMAIL_URL", ("smtp+tls", "smtp+ssl", "smtp"), "dummymail://")))
EMAIL_TIMEOUT = 20
DAILY_MAIL = env.count("TUTOR_DAILY_MAIL", 20_000)
TRIAL_DAILY_MAIL = env.count("TUTOR_TRIAL_DAILY_MAIL", 100)
DEFAULT_FROM_EMAIL = env.text("TUTOR_EMAIL_FROM", f"no-reply@{urlsplit(TUTOR_URL).hostname}")

# Billing

TUTOR_STRIPE_SECRET_KEY = env.text("TUTOR_STRIPE_SECRET_KEY")
TUTOR_STRIPE_WEBHOOK_SECRET = env.text("TUTOR_STRIPE_WEBHOOK_SECRET")
TUTOR_STRIPE_API_BASE = env.service_url("TUTOR_STRIPE_API_BASE", default="https://api.stripe.com").rstrip("/")
BILLING_ON = bool(TUTOR_STRIPE_SECRET_KEY and TUTOR_STRIPE_WEBHOOK_SECRET)
TUTOR_MONTHLY_QUESTIONS = env.count("TUTOR_MONTHLY_QUESTIONS", 100_000)
TUTOR_LEARNERS = env.count("TUTOR_LEARNERS", None)
TUTOR_STORED_PAGES = env.count("TUTOR_STORED_PAGES", None)
TUTOR_MONTHLY_BUDGET = env.dollars("TUTOR_MONTHLY_BUDGET", 500)
TUTOR_DAILY_BUDGET = env.dollars("TUTOR_DAILY_BUDGET", 1000)

# Language models

TUTOR_ANTHROPIC_API_KEY = env.text("TUTOR_ANTHROPIC_API_KEY")
TUTOR_ANTHROPIC_BASE_URL = env.service_url("TUTOR_ANTHROPIC_BASE_URL", default="https://api.anthropic.com")
TUTOR_MODEL = env.text("TUTOR_MODEL", "claude-sonnet-5-5")
TUTOR_SMALL_MODEL = env.text("TUTOR_SMALL_MODEL", "claude-haiku-5-5")
TUTOR_ANSWER_TIMEOUT = env.seconds("TUTOR_ANSWER_TIMEOUT", 60)
TUTOR_LOCAL_BASE_URL = env.service_url("TUTOR_LOCAL_BASE_URL")
# Never empty, or the SDK would look for a key of its own.
TUTOR_LOCAL_API_KEY = env.text("TUTOR_LOCAL_API_KEY", "none")
TUTOR_LOCAL_MODEL = env.text("TUTOR_LOCAL_MODEL", "local")
TUTOR_LOCAL_CONTEXT = env.count("TUTOR_LOCAL_CONTEXT", 0)

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package; a checkout has them beside it.
        "DIRS": [PACKAGE_DIR / "templates", PACKAGE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "tutor.site.tags",
                "tutor.site.charts",
                "tutor.usage.tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "tutor.courses.navigation.sidebar",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
LANGUAGE_CODE = env.language("TUTOR_LANGUAGE", "en")
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = "UTC"

# REST

API_RATE_MEMBER = env.count("TUTOR_API_RATE_MEMBER", 1200)
API_RATE_ADMIN = env.count("TUTOR_API_RATE_ADMIN", 60000)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["accounts.authentication.ApiKeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "tutor.site.pagination.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "tutor.site.openapi.EndpointSchema",
    "EXCEPTION_HANDLER": "tutor.site.errors.api_exception_handler",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Course Tutor",
    "DESCRIPTION": "Send an API key as `Authorization: Bearer KEY`. The key picks the organization.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_AUTHENTICATION": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # In place of the default hook, which names enums after their fields and so mixes up two fields called "status".
    "POSTPROCESSING_HOOKS": ["tutor.site.schema.add_problems"],
}

# Operations

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
# On macOS the system's libraries are not safe in a fork.
WEB_PROCESSES = env.count("TUTOR_WEB_PROCESSES", min(CORES, 4) if sys.platform == "linux" else 1, least=1)
if EMBEDDED_DATABASE and (wanted := WEB_PROCESSES * pool_size + CELERY_WORKER_CONCURRENCY) > postgres.CONNECTIONS:
    raise ImproperlyConfigured(
        f"The embedded database has {postgres.CONNECTIONS} connections to give, and TUTOR_WEB_PROCESSES times "
        f"TUTOR_DATABASE_POOL, plus TUTOR_WORKER_SLOTS, is {wanted}."
    )
TRUSTED_PROXIES = env.networks("TUTOR_TRUSTED_PROXIES", "127.0.0.1,::1")
METRICS_TOKEN = env.text("TUTOR_METRICS_TOKEN")
OUTSIDE_SERVICES = {
    name: env.text(name) for name in ("TUTOR_ANTHROPIC_BASE_URL", "TUTOR_STRIPE_API_BASE", "TUTOR_S3_ENDPOINT")
}
SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60 if HTTPS else 0
SILENCED_SYSTEM_CHECKS = [
    "security.W002",  # The content security policy says who may frame a page.
    "security.W005",  # Each host sends its own HSTS header, and a school's domain has subdomains that are not ours.
    "security.W021",  # Preloading needs those subdomains.
    "security.W008",  # The TLS proxy redirects from HTTP.
]
log_level = env.matching("TUTOR_LOG_LEVEL", "debug|info|warn(ing)?|error|critical", "warning", "INFO, WARNING or ERROR")
LOGGING = logging_config(log_level.upper())

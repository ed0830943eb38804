import os

from django.core.asgi import get_asgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"
os.environ.setdefault("TUTOR_DATABASE_POOL", "20")

application = get_asgi_application()

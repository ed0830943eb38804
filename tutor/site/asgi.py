import os

import django
from django.core.signals import request_started
from django.db import close_old_connections, reset_queries
from django.utils.module_loading import import_string

os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"
os.environ["TUTOR_IS_WEB"] = "true"
django.setup(set_prefix=False)
# These would take every request to a thread that has no connection. The handler gives back the ones that views use.
request_started.disconnect(close_old_connections)
request_started.disconnect(reset_queries)

application = import_string("tutor.site.handler.Handler")()

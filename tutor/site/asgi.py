import os

import django
from django.utils.module_loading import import_string

os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"
os.environ["TUTOR_IS_WEB"] = "true"
django.setup(set_prefix=False)

application = import_string("tutor.site.handler.Handler")()

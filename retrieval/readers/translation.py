"""Translation for the readers, whose child process has no Django."""

import gettext
import os
from pathlib import Path

LANGUAGE = os.environ.get("TUTOR_LANGUAGE") or "en"

_ = gettext.translation("django", Path(__file__).parents[1] / "locale", [LANGUAGE], fallback=True).gettext

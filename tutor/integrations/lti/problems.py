from django.utils.translation import gettext as _

from tenants.problems import Problem


class LaunchRefused(Problem):
    status = 403
    code = "launch_refused"


class StartAgain(LaunchRefused):
    def __init__(self, cause: str) -> None:
        super().__init__(cause + " " + _("Go back to your course, reload the page and open the tutor again."))

import os
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from tutor.local import processes
from tutor.local.folders import DEFAULT_PORT
from tutor.local.serving import check_port_is_free, serve
from tutor.operations import preflight

# Long enough for the answers that are streaming to end, so that a rolling restart drops none.
SECONDS_TO_DRAIN = 120


class Command(BaseCommand):
    help = "Start the database, broker, worker, scheduler and web server. Ctrl-C stops them all."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT)
        parser.add_argument("--host", default="127.0.0.1", help="Address to listen on. The default is loopback.")
        parser.add_argument("--demo", action="store_true", help="Add a sample organization, and print sign-in links.")
        parser.add_argument(
            "--only",
            choices=["web", "worker", "scheduler"],
            help="Run just this process, for use under a service manager or in a container.",
        )

    def handle(self, *args: Any, host: str, port: int, demo: bool, only: str | None, **options: Any) -> None:
        if not 0 < port < 2**16:
            raise CommandError("--port must be from 1 to 65535.")
        if only and demo:
            raise CommandError("--only and --demo do not go together. Run `course-tutor demo` instead.")
        if only:
            if only == "web":
                check_port_is_free(host, port)
            preflight.require_all_parts()
            connection.close()
            command = {
                "web": processes.web(host, port, seconds_to_finish=SECONDS_TO_DRAIN),
                "worker": processes.worker(),
                "scheduler": processes.scheduler(),
            }[only]
            os.execvp(command[0], command)
        serve(host, port, demo=demo)

"""Every page, endpoint and command, on a small and on a large organization.

    python -m benchmarks.interfaces [REGEX]

It walks the URL patterns, so a new route is timed without being named here. It fails if a query count grows, or if a
route refuses what it is sent. Calls skip the web server and are rolled back, so no job of theirs runs.
"""

# ruff: noqa: E402
import logging
import os
import statistics
import sys
from contextlib import ExitStack

from tests.environment import DATA_DIR

os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"

import django

django.setup()

from django.core.management import call_command
from django.db import connection

from benchmarks.bench import show
from benchmarks.interfaces import root_host, signing_in
from benchmarks.interfaces.calls import Calls
from benchmarks.interfaces.commands import command_costs
from benchmarks.interfaces.fakes import Fakes, start_fakes
from benchmarks.interfaces.routes import Refused, route_costs
from benchmarks.interfaces.rows import furnish
from benchmarks.interfaces.timing import Cost
from tenants.context import enter
from tenants.models import Organization
from tests.cast import populate
from tests.scenarios.test_outsiders import routes
from tutor.local import postgres, valkey
from tutor.site.celery import app as celery_app


def costs(size: str, fakes: Fakes, wanted: str) -> dict[str, Cost | Refused]:
    school = populate(Organization.objects.create(slug=size, name=size))
    with enter(school.organization):
        calls = Calls(school, furnish(school, size, fakes.stripe), fakes)
        special = signing_in.calls(school, fakes) | calls.special
        found = dict(route_costs(routes(), calls.common, special, calls.callers, wanted))
    with enter(None):
        found |= root_host.costs(school, fakes.stripe, wanted)
    Organization.objects.filter(slug__startswith="beside_").delete()  # Or `prepare` would make their schemas.
    return found | dict(command_costs(school, wanted))


def main(wanted: str = "") -> None:
    celery_app.conf.update(CELERY_TASK_ALWAYS_EAGER=True)
    logging.disable(logging.WARNING)
    with postgres.running(DATA_DIR, durable=False), valkey.running(DATA_DIR), ExitStack() as stack:
        call_command("migrate_schemas", shared=True, verbosity=0)
        fakes = start_fakes(stack)
        small, large = costs("small", fakes, wanted), costs("large", fakes, wanted)
        connection.close()
        connection.close_pool()
    refused = {name: each for name, each in [*small.items(), *large.items()] if isinstance(each, Refused)}
    rows = [
        [name, few[0], large[name][0], few[1], large[name][1]] for name, few in small.items() if name not in refused
    ]
    grown = [name for name, _, _, few, many in rows if many > few]
    medians = [statistics.median(row[column] for row in rows) for column in (1, 2)]
    notes = [
        "Median: {:.0f} ms small, {:.0f} ms large.".format(*medians),
        *(f"Refused: {name} {refusal}" for name, refusal in refused.items()),
        f"More queries when large: {', '.join(grown) or 'none'}.",
    ]
    headers = ["", "small, ms", "large, ms", "queries, small", "queries, large"]
    show(f"{len(rows)} interfaces", headers, sorted(rows, key=lambda row: -row[2]), *notes, digits=1)
    sys.exit(bool(grown or refused))


main(*sys.argv[1:])

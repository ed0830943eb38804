"""The installation's metrics in Prometheus's format. Any web process gives the same figures, so scrape just one."""

from collections.abc import Iterator
from itertools import accumulate

from django.db.models import Min
from django.utils import timezone
from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from tenants import metrics
from tenants.models import Chore, Organization
from tutor.site.celery import app as celery_app


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(InstallationCollector())
    return generate_latest(registry)


class InstallationCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        for metric in metrics.ALL:
            yield _histogram(metric) if isinstance(metric, metrics.Histogram) else _counter(metric)
        yield GaugeMetricFamily("tutor_organizations", "Organizations.", Organization.objects.count())
        yield GaugeMetricFamily("tutor_queue_depth", "Jobs that wait for a worker.", _queue_depth())
        yield GaugeMetricFamily("tutor_chore_delay_seconds", "How late the latest-running chore is.", _chore_delay())


def _counter(metric: metrics.Metric) -> Metric:
    family = CounterMetricFamily(metric.name, metric.description, labels=[metric.label])
    for (label, _), total in sorted(metric.totals().items()):
        family.add_metric([label], total)
    return family


def _histogram(metric: metrics.Histogram) -> Metric:
    family = HistogramMetricFamily(metric.name, metric.description, labels=[metric.label])
    totals = metric.totals()
    bounds = [*(str(float(bound)) for bound in metric.bounds), "+Inf"]
    for label in sorted({label for label, _ in totals}):
        counts = accumulate(totals.get((label, str(number)), 0) for number in range(len(bounds)))
        family.add_metric([label], list(zip(bounds, counts, strict=True)), totals[label, "sum"])
    return family


def _queue_depth() -> int:
    with celery_app.connection_for_read() as broker:
        broker.ensure_connection(max_retries=0)
        # Not passive: Valkey keeps no empty list, so an idle queue would count as missing.
        return broker.default_channel.queue_declare(celery_app.conf.task_default_queue).message_count


def _chore_delay() -> float:
    earliest = Chore.objects.aggregate(earliest=Min("due_at"))["earliest"]
    return max(0, (timezone.now() - earliest).total_seconds()) if earliest else 0

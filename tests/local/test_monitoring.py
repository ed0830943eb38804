from ipaddress import ip_network

import pytest
import redis
from django.core.checks import run_checks
from django.test import Client, override_settings
from prometheus_client.parser import text_string_to_metric_families

from tenants import metrics
from tests.environment import free_port
from tutor.site.celery import app as celery_app

TOKEN = "t" * 40


@pytest.fixture
def monitor(database, settings):
    settings.METRICS_TOKEN = TOKEN
    metrics.send()
    metrics.client().flushall()
    yield Client(headers={"host": "10.0.0.7:8000", "authorization": f"Bearer {TOKEN}"})
    metrics.client().flushall()


def scrape(monitor):
    families = text_string_to_metric_families(monitor.get("/metrics").text)
    return {
        (sample.name, *sorted(sample.labels.values())): sample.value for each in families for sample in each.samples
    }


def test_metrics_need_the_token(monitor, settings):
    assert monitor.get("/metrics", headers={"authorization": "Bearer wrong"}).status_code == 401
    settings.METRICS_TOKEN = ""
    assert monitor.get("/metrics", headers={"authorization": "Bearer "}).status_code == 404


def test_metrics_add_up(monitor):
    for seconds in (0.004, 0.005, 100):
        metrics.STAGE_SECONDS.observe("rerank", seconds)
    metrics.COST.add("small", 0.25)
    metrics.COST.add("small", 0.5)
    celery_app.conf.update(CELERY_TASK_ALWAYS_EAGER=False)
    celery_app.send_task("tenants.tasks.run_due_chores")

    samples = scrape(monitor)

    buckets = [samples["tutor_stage_seconds_bucket", bound, "rerank"] for bound in ("0.002", "0.005", "60.0", "+Inf")]
    assert buckets == [0, 2, 2, 3]
    assert samples["tutor_stage_seconds_sum", "rerank"] == pytest.approx(100.009)
    assert samples["tutor_model_cost_dollars_total", "small"] == 0.75
    assert samples["tutor_queue_depth",] == 1


def test_a_sample_is_dropped_quietly_when_valkey_is_away(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(metrics, "client", lambda: redis.Redis.from_url(f"unix://{tmp_path}/none"))
    metrics.QUESTIONS.add("answered")
    metrics.send()
    assert "Lost some samples" in caplog.text


def test_readiness_names_the_part_that_is_away(monitor, settings):
    assert monitor.get("/readyz").status_code == 200
    elsewhere = settings.CACHES["default"] | {"LOCATION": f"redis://127.0.0.1:{free_port()}"}
    with override_settings(CACHES={"default": elsewhere}):
        response = monitor.get("/readyz")
    assert (response.status_code, response.json()) == (503, {"database": True, "valkey": False, "storage": True})


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"HTTPS": False}, ["tutor.E002"]),
        ({"OUTSIDE_SERVICES": {"TUTOR_ANTHROPIC_BASE_URL": "http://gateway.example"}}, ["tutor.E003"]),
        ({"EMAIL_HOST": "mail.example", "EMAIL_HOST_PASSWORD": "secret"}, ["tutor.E003"]),
        ({"EMAIL_HOST": "mail.example", "EMAIL_HOST_PASSWORD": "secret", "EMAIL_USE_TLS": True}, []),
        ({"REDIS_URL": "redis://cache.example/0"}, ["tutor.E004"]),
        ({"METRICS_TOKEN": "secret"}, ["tutor.E005"]),
        ({"TRUSTED_PROXIES": [ip_network("0.0.0.0/0")]}, ["tutor.E006"]),
        ({"S3_BUCKET": "uploads"}, ["tutor.E008"]),
        ({"SECRET_KEY": "changeme"}, ["security.W009"]),
    ],
)
def test_the_deployment_check_catches_each_unsafe_setting(settings, changes, expected):
    safe = {"HTTPS": True, "SESSION_COOKIE_SECURE": True, "CSRF_COOKIE_SECURE": True, "SECURE_HSTS_SECONDS": 3600}
    for name, value in (safe | changes).items():
        setattr(settings, name, value)
    found = run_checks(tags=["security"], include_deployment_checks=True)
    assert [message.id for message in found if not message.is_silenced()] == expected

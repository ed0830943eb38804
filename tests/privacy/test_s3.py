"""On SeaweedFS, from conda-forge, which speaks S3. It is slow to start and stop, so this runs only with TEST_S3=1."""

import os
from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from benchmarks.several_machines import s3_server
from tenants.context import enter
from tenants.models import Organization
from tests.cast import populate
from tests.documents import add_document
from tests.privacy.exports import unzipped
from tutor.privacy.deletion import delete_if_due
from tutor.privacy.models import Keeping


@pytest.fixture
def bucket(settings, tmp_path):
    with ExitStack() as stack:
        s3 = {name.removeprefix("TUTOR_S3_").lower(): value for name, value in s3_server(stack, tmp_path).items()}
        names = {"bucket": "bucket_name", "endpoint": "endpoint_url", "region": "region_name"}
        options = {names.get(name, name): value for name, value in s3.items()}
        settings.STORAGES = settings.STORAGES | {
            "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
        }
        yield default_storage.bucket


@pytest.mark.skipif("TEST_S3" not in os.environ, reason="set TEST_S3=1")
def test_an_organization_s_files_are_exported_from_s3_and_deleted_with_it(school, bucket):
    with enter(None):
        west = populate(Organization.objects.create(slug="west", name="West"))
    kept, doomed = (add_document(each, "kiln.txt", "A kiln.").version.file.name for each in (school, west))
    assert {each.key for each in bucket.objects.all()} == {kept, doomed}
    assert (
        unzipped(school.api(school.owner).get("/api/v1/organization/export"))["files/pottery-101/kiln.txt"]
        == b"A kiln."
    )

    with enter(west.organization):
        Keeping.objects.create(delete_at=timezone.now() - timedelta(seconds=1))
        delete_if_due()

    assert [each.key for each in bucket.objects.all()] == [kept]
    assert not Organization.objects.filter(slug="west").exists()

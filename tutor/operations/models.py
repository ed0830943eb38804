from django.db import models


class Installation(models.Model):
    """One row, with what all processes on this database must agree on."""

    secret_key_digest = models.CharField(max_length=64)

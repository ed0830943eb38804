from django.db import models

LONGEST_RETENTION = 3650


class Keeping(models.Model):
    """How long the organization's data is kept. It has one row at most."""

    conversation_days = models.PositiveSmallIntegerField(null=True)  # Null: until their member deletes them.
    delete_at = models.DateTimeField(null=True)  # Set once an owner has asked to delete the organization.

    @classmethod
    def current(cls) -> "Keeping":
        return cls.objects.first() or cls(id=1)

from django.db import migrations
from pgvector.django import VectorExtension


class Migration(migrations.Migration):
    """A shared migration, so that the extension lands in `public`, where every organization's schema finds it."""

    dependencies = [("tenants", "0001_initial")]
    operations = [VectorExtension()]

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Keeping",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("conversation_days", models.PositiveSmallIntegerField(null=True)),
                ("delete_at", models.DateTimeField(null=True)),
            ],
        ),
    ]

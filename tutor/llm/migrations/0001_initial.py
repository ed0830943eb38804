import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("retrieval", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="MaskedDocument",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="masked",
                        serialize=False,
                        to="retrieval.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "destination",
                    models.CharField(
                        choices=[
                            ("any", "Any model that this service offers"),
                            ("anthropic", "Only Anthropic"),
                            ("anthropic_us", "Only Anthropic, in the United States"),
                            ("local", "Only the operator's own server"),
                            ("none", "No model: answer with quotes alone"),
                        ],
                        default="any",
                        max_length=20,
                        verbose_name="where text may be sent",
                    ),
                ),
                (
                    "mask_questions",
                    models.BooleanField(
                        default=False, verbose_name="mask email addresses, phone numbers and id numbers in questions"
                    ),
                ),
            ],
        ),
    ]

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("courses", "0001_initial")]

    # Sorts runs of digits by their value.
    operations = [
        migrations.RunSQL(
            "CREATE COLLATION by_number (provider = icu, locale = 'und-u-kn')", "DROP COLLATION by_number"
        )
    ]

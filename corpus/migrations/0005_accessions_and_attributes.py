from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_sent_forms"),
        ("corpus", "0004_log_earlier_deliveries"),
    ]

    operations = [
        migrations.AddField(
            model_name="exam",
            name="accession",
            field=models.CharField(blank=True, db_default="", max_length=128),
        ),
        migrations.AddField(
            model_name="exam",
            name="attributes",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="loggeddelivery",
            name="accession",
            field=models.CharField(blank=True, db_default="", max_length=128),
        ),
        migrations.AddField(
            model_name="loggeddelivery",
            name="attributes",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddIndex(
            model_name="exam",
            index=models.Index(
                condition=models.Q(("accession", ""), _negated=True),
                fields=["accession"],
                name="by_accession",
            ),
        ),
    ]

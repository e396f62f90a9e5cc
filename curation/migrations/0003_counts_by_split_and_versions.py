import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import Coalesce

LABELLED_SECTIONS = (0, 1, 2)  # as in `corpus.report_text.sentences`


def count_by_split(apps, schema_editor):
    """For readers who are blinded now. The next refresh counts the other datasets."""
    database = schema_editor.connection.alias
    blinded = apps.get_model("corpus", "Embargo").objects.using(database).values("dataset")
    states = apps.get_model("curation", "SentenceState").objects.using(database)
    places = apps.get_model("corpus", "Occurrence").objects.filter(
        sentence=models.OuterRef("pk"), section__in=LABELLED_SECTIONS, report__is_current=True
    )
    counts = {}
    for split in ("train", "validation", "test"):
        own = places.filter(report__exam__patient__split=split).values("sentence")
        reports = own.annotate(reports=models.Count("report", distinct=True)).values("reports")
        counts[f"reports_in_{split}"] = Coalesce(models.Subquery(reports), 0)
    states.filter(dataset__in=blinded).update(**counts)


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0001_initial"),
        ("curation", "0002_rename_standing"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="hit",
            name="struck_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="rule",
            name="impact_without",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="rule",
            name="samples",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="sentencestate",
            name="reports_in_test",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="sentencestate",
            name="reports_in_train",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="sentencestate",
            name="reports_in_validation",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tagging",
            name="coverage_without",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="tagging",
            name="read_with",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="tagging",
            name="report_stamps",
            field=models.JSONField(default=dict),
        ),
        migrations.CreateModel(
            name="FindingVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                ("group", models.CharField(blank=True, max_length=80)),
                ("definition", models.CharField(blank=True, max_length=500)),
                ("abbreviations", models.CharField(blank=True, max_length=200)),
                ("terms", models.TextField(blank=True)),
                ("is_retired", models.BooleanField(default=False)),
                ("replaced_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "finding",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="curation.finding",
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="curation.finding",
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
        migrations.RunPython(count_by_split, migrations.RunPython.noop),
    ]

from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import Coalesce

import curation.models

LABELLED_SECTIONS = (0, 1, 2)  # as in `corpus.report_text.sentences`


def count_by_split(apps: Any, schema_editor: Any) -> None:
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


def name_sources(apps: Any, schema_editor: Any) -> None:
    states = apps.get_model("curation", "SentenceState").objects
    source = models.Case(
        models.When(is_learned=True, then=models.Value("classifier")),
        default=models.Value("lexicon"),
    )
    suggested = states.using(schema_editor.connection.alias).exclude(suggested_kind="")
    suggested.update(suggested_by=source)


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
        migrations.CreateModel(
            name="LanguageModelAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.CharField(max_length=16)),
                ("suggestion", models.JSONField(default=dict)),
                ("fault", models.CharField(blank=True, max_length=40)),
            ],
        ),
        migrations.CreateModel(
            name="SentenceEmbedding",
            fields=[
                (
                    "sentence",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="embedding",
                        serialize=False,
                        to="corpus.sentence",
                    ),
                ),
                ("encoder", models.CharField(max_length=16)),
                ("vector", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="labelset",
            name="is_marked_current",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="labelset",
            name="name",
            field=models.CharField(blank=True, max_length=80),
        ),
        migrations.AddField(
            model_name="labelset",
            name="notes",
            field=models.TextField(blank=True, max_length=5000),
        ),
        migrations.AddField(
            model_name="sentencestate",
            name="attributes",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="sentencestate",
            name="other_suggestions",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="sentencestate",
            name="sources_disagree",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sentencestate",
            name="suggested_by",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="tag",
            name="attributes",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="tagging",
            name="source_order",
            field=models.JSONField(default=curation.models.every_source),
        ),
        migrations.AddField(
            model_name="tagging",
            name="suggestions_revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddConstraint(
            model_name="labelset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_marked_current", True)),
                fields=("dataset",),
                name="one_current_set",
            ),
        ),
        migrations.AddField(
            model_name="languagemodelanswer",
            name="sentence",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="model_answers",
                to="corpus.sentence",
            ),
        ),
        migrations.AddConstraint(
            model_name="languagemodelanswer",
            constraint=models.UniqueConstraint(
                fields=("sentence", "question"), name="one_model_answer"
            ),
        ),
        migrations.RemoveIndex(
            model_name="sentencestate",
            name="queue_by_doubt",
        ),
        migrations.AddIndex(
            model_name="sentencestate",
            index=models.Index(
                condition=models.Q(("wants_tag", True)),
                fields=["dataset", "-sources_disagree", "sureness"],
                name="queue_by_doubt",
            ),
        ),
        migrations.RunPython(name_sources, migrations.RunPython.noop),
        migrations.RunPython(count_by_split, migrations.RunPython.noop),
    ]

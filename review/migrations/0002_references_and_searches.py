import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def name_the_sources(apps: Apps, schema_editor: object) -> None:
    """So far, all of a study's reference came from one source."""
    known = apps.get_model("review", "Opinion").objects.exclude(reference=None)
    for source in ("uploaded", "readers"):
        known.filter(case__study__reference=source).update(reference_source=source)


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="searched_revision",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="opinion",
            name="reference_source",
            field=models.CharField(
                blank=True,
                choices=[
                    ("uploaded", "uploaded"),
                    ("readers", "made from this study's own readers, which flatters them"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="ReplacedReference",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("truth", models.BooleanField()),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("uploaded", "uploaded"),
                            ("readers", "made from this study's own readers, which flatters them"),
                        ],
                        max_length=10,
                    ),
                ),
                ("replaced_at", models.DateTimeField()),
                (
                    "opinion",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replaced_references",
                        to="review.opinion",
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.RunPython(name_the_sources, migrations.RunPython.noop),
    ]

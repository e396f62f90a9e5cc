import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_sent_forms"),
        ("corpus", "0002_rename_holdings"),
        ("jobs", "0002_job_worker_id"),
    ]

    operations = [
        migrations.CreateModel(
            name="KeptSentence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pseudonym", models.CharField(max_length=24)),
            ],
        ),
        migrations.CreateModel(
            name="LoggedDelivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("exam_key", models.CharField(max_length=128)),
                ("study_uid", models.CharField(blank=True, max_length=64)),
                ("pseudonym", models.CharField(max_length=24)),
                ("has_patient_id", models.BooleanField()),
                ("unpadded", models.CharField(blank=True, max_length=24)),
                (
                    "split",
                    models.CharField(
                        choices=[
                            ("train", "Train"),
                            ("validation", "Validation"),
                            ("test", "Test"),
                        ],
                        max_length=10,
                    ),
                ),
                ("age", models.PositiveSmallIntegerField(null=True)),
                ("sex", models.CharField(blank=True, max_length=1)),
                ("date", models.DateField(null=True)),
                ("text", models.TextField(blank=True)),
                ("status", models.CharField(blank=True, max_length=12)),
                ("issued", models.DateTimeField(null=True)),
                ("is_refused", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="LoggedImage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "view",
                    models.CharField(
                        choices=[
                            ("frontal", "Frontal"),
                            ("lateral", "Lateral"),
                            ("other", "Other"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=10,
                    ),
                ),
                ("projection", models.CharField(blank=True, max_length=2)),
                ("rendition", models.PositiveSmallIntegerField(default=0)),
                ("set_aside", models.CharField(blank=True, max_length=100)),
                ("view_if_chest", models.CharField(blank=True, max_length=10)),
                ("path", models.TextField()),
                ("name", models.CharField(max_length=255)),
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("pixel_digest", models.CharField(db_index=True, max_length=32)),
                ("has_burned_in_text", models.BooleanField(default=False)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Removal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digests", models.JSONField(default=list)),
                ("result", models.JSONField(default=dict)),
                ("lifted_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
        migrations.AddField(
            model_name="exam",
            name="asked_split",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name="image",
            name="is_sorted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="image",
            name="place",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="image",
            name="rendition",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="image",
            name="set_aside",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="image",
            name="view_if_chest",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name="import",
            name="keeps_non_chest",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="patient",
            name="unpadded",
            field=models.CharField(blank=True, max_length=24),
        ),
        migrations.AddField(
            model_name="report",
            name="status",
            field=models.CharField(blank=True, max_length=12),
        ),
        migrations.AddIndex(
            model_name="image",
            index=models.Index(
                condition=models.Q(("set_aside", ""), _negated=True),
                fields=["id"],
                name="set_aside",
            ),
        ),
        migrations.AddField(
            model_name="keptsentence",
            name="sentence",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpus.sentence"
            ),
        ),
        migrations.AddField(
            model_name="loggeddelivery",
            name="exam",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to="corpus.exam",
            ),
        ),
        migrations.AddField(
            model_name="loggeddelivery",
            name="report",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="corpus.report",
            ),
        ),
        migrations.AddField(
            model_name="loggeddelivery",
            name="source",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="deliveries",
                to="corpus.import",
            ),
        ),
        migrations.AddField(
            model_name="loggedimage",
            name="delivery",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="images",
                to="corpus.loggeddelivery",
            ),
        ),
        migrations.AddField(
            model_name="removal",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="removals",
                to="accounts.dataset",
            ),
        ),
        migrations.AddField(
            model_name="removal",
            name="job",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="removal", to="jobs.job"
            ),
        ),
        migrations.AddIndex(
            model_name="loggeddelivery",
            index=models.Index(fields=["exam_key"], name="deliveries_by_key"),
        ),
        migrations.AddIndex(
            model_name="loggeddelivery",
            index=models.Index(
                condition=models.Q(("study_uid", ""), _negated=True),
                fields=["study_uid"],
                name="deliveries_by_uid",
            ),
        ),
    ]

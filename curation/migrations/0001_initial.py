import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("corpus", "0001_initial"),
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Tagging",
            fields=[
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="tagging",
                        serialize=False,
                        to="accounts.dataset",
                    ),
                ),
                ("overlap_percent", models.PositiveSmallIntegerField(default=0)),
                ("tags_seen", models.PositiveIntegerField(default=0)),
                ("coverage", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                ("name", models.CharField(max_length=80)),
                ("group", models.CharField(blank=True, max_length=80)),
                ("definition", models.CharField(blank=True, max_length=500)),
                ("abbreviations", models.CharField(blank=True, max_length=200)),
                ("terms", models.TextField(blank=True)),
                ("is_retired", models.BooleanField(default=False)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="findings",
                        to="accounts.dataset",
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
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="LabelSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "policy",
                    models.CharField(
                        choices=[
                            (
                                "any-hit",
                                "Any-hit: also exams with one positive sentence and others undecided",
                            ),
                            (
                                "fully-covered",
                                "Fully covered: only exams with every sentence decided",
                            ),
                        ],
                        default="any-hit",
                        max_length=20,
                    ),
                ),
                (
                    "trust",
                    models.CharField(
                        choices=[
                            ("people", "People: tags and approved rules"),
                            ("suggestions", "Suggestions too, where people have not decided"),
                        ],
                        default="people",
                        max_length=20,
                    ),
                ),
                (
                    "uncertain",
                    models.CharField(
                        choices=[
                            ("present", "Count as present"),
                            ("absent", "Count as absent"),
                            ("masked", "Mask: they give no loss"),
                        ],
                        default="present",
                        max_length=10,
                    ),
                ),
                ("mask_unknowns", models.BooleanField(default=False)),
                (
                    "cohort",
                    models.CharField(
                        choices=[
                            ("all", "Every exam"),
                            ("adult-pa", "Adults with a PA image, as in TextRay"),
                        ],
                        default="all",
                        max_length=10,
                    ),
                ),
                ("findings", models.JSONField()),
                ("inputs", models.JSONField()),
                ("counts", models.JSONField()),
                ("folder_name", models.CharField(max_length=32)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="label_sets",
                        to="accounts.dataset",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="label_set",
                        to="jobs.job",
                    ),
                ),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120)),
                ("pattern", models.TextField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("positive", "positive"),
                            ("negative", "negative"),
                            ("neutral", "neutral"),
                            ("ambiguous", "ambiguous"),
                        ],
                        max_length=10,
                    ),
                ),
                ("findings", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("approved", "Approved"),
                            ("revoked", "Revoked"),
                        ],
                        default="proposed",
                        max_length=10,
                    ),
                ),
                ("origin", models.CharField(blank=True, max_length=200)),
                ("decided_at", models.DateTimeField(null=True)),
                ("matched_with", models.CharField(blank=True, max_length=16)),
                ("impact", models.JSONField(default=dict)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rules",
                        to="accounts.dataset",
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="curation.rule",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="RuleMatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("hedged", models.BooleanField()),
                ("concerns", models.BigIntegerField()),
                ("settles", models.BigIntegerField()),
                ("marks", models.JSONField()),
                (
                    "rule",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="matches",
                        to="curation.rule",
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rule_matches",
                        to="corpus.sentence",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Skip",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skips",
                        to="corpus.sentence",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "sentence",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="standing",
                        serialize=False,
                        to="corpus.sentence",
                    ),
                ),
                ("reports", models.PositiveIntegerField(default=0)),
                ("rank", models.PositiveIntegerField(default=0)),
                ("read_with", models.CharField(max_length=16)),
                ("suggested_kind", models.CharField(blank=True, max_length=10)),
                ("suggested_findings", models.JSONField(default=dict)),
                ("is_learned", models.BooleanField(default=False)),
                ("evidence", models.JSONField(default=list)),
                ("unexplained", models.JSONField(default=list)),
                ("sureness", models.FloatField(default=0)),
                ("family", models.CharField(max_length=16)),
                (
                    "source",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("adjudication", "Adjudication"),
                            ("tags", "Tags"),
                            ("rule", "Rule"),
                            ("suggestion", "Suggestion"),
                            ("dispute", "Dispute"),
                        ],
                        max_length=12,
                    ),
                ),
                ("kind", models.CharField(blank=True, max_length=10)),
                ("findings", models.JSONField(default=dict)),
                ("wants_tag", models.BooleanField(default=True)),
                ("leased_until", models.DateTimeField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="standings",
                        to="accounts.dataset",
                    ),
                ),
                (
                    "leased_to",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("positive", "positive"),
                            ("negative", "negative"),
                            ("neutral", "neutral"),
                            ("ambiguous", "ambiguous"),
                        ],
                        max_length=10,
                    ),
                ),
                ("findings", models.JSONField(default=dict)),
                ("is_adjudication", models.BooleanField(default=False)),
                ("key", models.UUIDField()),
                ("undoes", models.UUIDField(db_index=True, null=True)),
                ("accepted_suggestion", models.BooleanField(null=True)),
                ("seconds", models.FloatField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "checks_rule",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="checks",
                        to="curation.rule",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tags",
                        to="accounts.dataset",
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tags",
                        to="corpus.sentence",
                    ),
                ),
                (
                    "user",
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
        migrations.CreateModel(
            name="TextSearch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pattern", models.TextField()),
                ("split", models.CharField(blank=True, max_length=10)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="searches",
                        to="accounts.dataset",
                    ),
                ),
                (
                    "finding",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="curation.finding",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="jobs.job"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Hit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("marks", models.JSONField()),
                ("reports", models.PositiveIntegerField()),
                ("is_checked", models.BooleanField(default=False)),
                ("is_struck", models.BooleanField(default=False)),
                (
                    "sentence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hits",
                        to="corpus.sentence",
                    ),
                ),
                (
                    "search",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hits",
                        to="curation.textsearch",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.UniqueConstraint(fields=("dataset", "key"), name="one_row_per_key"),
        ),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.UniqueConstraint(
                condition=models.Q(("origin", ""), _negated=True),
                fields=("dataset", "origin"),
                name="one_rule_per_origin",
            ),
        ),
        migrations.AddConstraint(
            model_name="rulematch",
            constraint=models.UniqueConstraint(fields=("rule", "sentence"), name="one_match_row"),
        ),
        migrations.AddConstraint(
            model_name="skip",
            constraint=models.UniqueConstraint(fields=("user", "sentence"), name="one_skip_row"),
        ),
        migrations.AddIndex(
            model_name="standing",
            index=models.Index(
                condition=models.Q(("wants_tag", True)),
                fields=["dataset", "rank"],
                name="queue_by_rank",
            ),
        ),
        migrations.AddIndex(
            model_name="standing",
            index=models.Index(
                condition=models.Q(("wants_tag", True)),
                fields=["dataset", "sureness"],
                name="queue_by_doubt",
            ),
        ),
        migrations.AddIndex(
            model_name="standing",
            index=models.Index(
                condition=models.Q(("wants_tag", True)),
                fields=["dataset", "family", "rank"],
                name="families",
            ),
        ),
        migrations.AddIndex(
            model_name="standing",
            index=models.Index(
                fields=["dataset", "-reports", "sentence"], name="queue_by_frequency"
            ),
        ),
        migrations.AddIndex(
            model_name="standing",
            index=models.Index(
                condition=models.Q(("source", ""), _negated=True),
                fields=["dataset", "source"],
                name="by_source",
            ),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.UniqueConstraint(fields=("key", "sentence"), name="one_tag_per_key"),
        ),
    ]

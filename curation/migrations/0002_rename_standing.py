from django.db import migrations, models

# Only Python's names change. The table stays as it is.
RENAMES = [
    migrations.RenameModel(old_name="Standing", new_name="SentenceState"),
    migrations.AlterModelTable(name="sentencestate", table="curation_standing"),
    migrations.AlterField(
        model_name="sentencestate",
        name="dataset",
        field=models.ForeignKey(
            db_index=False,
            on_delete=models.PROTECT,
            related_name="sentence_states",
            to="accounts.dataset",
        ),
    ),
    migrations.AlterField(
        model_name="sentencestate",
        name="sentence",
        field=models.OneToOneField(
            on_delete=models.CASCADE,
            primary_key=True,
            related_name="state",
            serialize=False,
            to="corpus.sentence",
        ),
    ),
]


class Migration(migrations.Migration):
    dependencies = [("curation", "0001_initial")]
    operations = [migrations.SeparateDatabaseAndState(state_operations=RENAMES)]

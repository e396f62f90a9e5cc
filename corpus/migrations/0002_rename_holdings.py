from django.db import migrations

# Only Python's names change. The table stays as it is.
RENAMES = [
    migrations.RenameModel(old_name="Holdings", new_name="Inventory"),
    migrations.AlterModelTable(name="inventory", table="corpus_holdings"),
]


class Migration(migrations.Migration):
    dependencies = [("corpus", "0001_initial")]
    operations = [migrations.SeparateDatabaseAndState(state_operations=RENAMES)]

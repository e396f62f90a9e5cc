"""Bringing the database's tables up to date."""

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder


def migrate() -> None:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    if not plan:
        return
    if set(connection.introspection.table_names()) <= {MigrationRecorder.Migration._meta.db_table}:
        _create_tables(executor)
    # With nothing left to apply, this still adds the rows that Django's own apps need.
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _create_tables(executor: MigrationExecutor) -> None:
    """Straight from the models, which takes a tenth of the time of replaying every migration.

    So a migration may make nothing that the models do not describe.
    """
    executor.recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for app, name in executor.loader.graph.nodes:
            executor.recorder.record_applied(app, name)

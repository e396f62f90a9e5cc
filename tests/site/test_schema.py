import json

import pytest

from tests.site.browsing import Site

pytestmark = pytest.mark.site
DESCRIBE = """
import json
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
look, found = connection.introspection, {}
with connection.cursor() as cursor:
    for table in look.table_names():
        columns = look.get_table_description(cursor, table)
        found[table] = sorted(str((c.name, c.type_code, c.null_ok, c.default)) for c in columns)
        constraints = list(look.get_constraints(cursor, table).values())
        for each in constraints:
            if each["primary_key"]:  # SQLite lists these in the table's order, which may differ.
                each["columns"] = sorted(each["columns"])
        found[table] += sorted(map(str, constraints))
        cursor.execute(f"SELECT count(*) FROM {table}")
        found[table].append(cursor.fetchone())
# Django gives this table of its own, which stays empty, another width of id in each way.
del found["auth_group_permissions"]
print(json.dumps([found, sorted(MigrationRecorder(connection).applied_migrations())]))
"""


def test_a_new_site_gets_the_tables_and_rows_that_every_migration_would_give(site, tmp_path):
    site.migrate()
    replayed = Site(tmp_path / "replayed")
    assert replayed.run("migrate").returncode == 0
    tables, migrations = json.loads(site.python(DESCRIBE))
    assert [tables, migrations] == json.loads(replayed.python(DESCRIBE))
    assert "review_grade" in tables

"""PostgreSQL's indexes for searching sentences by their words and findings.

They are not in a migration: a first import is quicker without them, and a small site needs none.
"""

from contextlib import suppress

from django.db import IntegrityError, NotSupportedError, ProgrammingError, connection

WORTH_INDEXING = 50_000
INDEXES = {
    "by_finding": "curation_standing USING gin (findings, suggested_findings)",
    "sentence_trigrams": "corpus_sentence USING gin (UPPER(text) gin_trgm_ops)",
}


def index_sentences(count: int) -> None:
    if connection.vendor != "postgresql" or count < WORTH_INDEXING:
        return
    # Without the right to make the extension, or beside another job that does, go on without.
    without = suppress(ProgrammingError, NotSupportedError, IntegrityError)
    with connection.cursor() as cursor:
        with without:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        for name, definition in INDEXES.items():
            # IF NOT EXISTS would lock out taggers before it looked.
            cursor.execute("SELECT to_regclass(%s)", [name])
            if cursor.fetchone() == (None,):
                with without:
                    cursor.execute(f"CREATE INDEX {name} ON {definition}")

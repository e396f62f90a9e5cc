"""Readroom on a synthetic corpus of TextRay's shape. Each stage is a process of its own."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.large_corpus import write_table
from tests.deployed.servers import Postgres, Redis
from tests.site.browsing import Site

# As in docker-compose.yml.
TUNING = "shared_buffers=2GB work_mem=64MB max_wal_size=8GB random_page_cost=1.1 jit=off"
STAGES = ("ingest", "suggest", "decide", "rerank", "labels_cold", "labels_warm", "exports", "web")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("reports", type=int, help="21000, 210000 or 2100000")
parser.add_argument("--database", choices=["postgresql", "sqlite"], default="postgresql")
args = parser.parse_args()

with contextlib.ExitStack() as stack:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="readroom-scale-")))
    servers = {"DATABASE_URL": "", "REDIS_URL": ""}
    if args.database == "postgresql":
        postgres, redis = Postgres(*(f"-c {each}" for each in TUNING.split())), Redis()
        stack.callback(postgres.remove)
        stack.callback(redis.crash)
        servers = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
    site = Site(folder / "home", **servers)
    write_table(folder / "reports.csv", args.reports)
    print(f"{args.reports:,} reports on {args.database}", flush=True)
    for stage in STAGES:
        command = [sys.executable, "-m", "benchmarks.scale_stages", stage]
        subprocess.run(command, env=site.environment, check=True)

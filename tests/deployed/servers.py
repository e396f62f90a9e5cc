"""A PostgreSQL and a Redis of the tests' own, which they may restart."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Postgres:
    def __init__(self, *settings):
        self.folder, self._port = Path(tempfile.mkdtemp(prefix="readroom-postgres-")), free_port()
        self._settings = " ".join(settings)
        self.url = f"postgres://readroom@127.0.0.1:{self._port}/postgres"
        self._user = "postgres" if os.getuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-U", "readroom", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")
        self.start()

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self.folder} {self._settings}"
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def remove(self):
        self.crash()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [POSTGRES / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)


class Redis:
    def __init__(self):
        self._port = free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self.start()

    def start(self):
        command = ["redis-server", "--port", str(self._port), "--bind", "127.0.0.1", "--save", ""]
        self._process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir()
        )

    def crash(self):
        self._process.kill()
        self._process.wait()

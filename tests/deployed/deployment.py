"""The services of docker-compose.yml, as plain processes."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import psycopg2
import requests

from tests.deployed.servers import Postgres, Redis, free_port
from tests.site.browsing import ROOT, Site, wait_for

REQUIRED = dict.fromkeys(["POSTGRES_PASSWORD", "REDIS_PASSWORD"], "x") | {
    "READROOM_URL": "https://readroom.example",
    "READROOM_IMPORT_DIR": "/srv/exams",
}
SILENCE_SECONDS = 8


def compose_config(profile="gpu", **variables):
    command = [
        "docker-compose",
        "--env-file",
        os.devnull,
        "--profile",
        profile,
        "config",
        "--format",
        "json",
    ]
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def compose_services():
    done = compose_config(**REQUIRED, CPU_WORKER_QUEUES="cpu")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


class Deployment:
    def __init__(self, folder):
        self.folder, self.services, self.running = folder, compose_services(), {}
        self.postgres, self.redis, self.port = Postgres("-F"), Redis(), free_port()
        self.site = Site(
            folder / "home",
            DATABASE_URL=self.postgres.url,
            REDIS_URL=self.redis.url,
            READROOM_SILENCE_SECONDS=str(SILENCE_SECONDS),
        )
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self, name):
        _, *arguments = self.services[name]["command"]
        # Only what a container would keep to itself differs.
        local = {"0.0.0.0": "127.0.0.1", "/tmp/alive": str(self.folder / f"{name}.alive")}
        arguments = [local.get(each, each) for each in arguments]
        if name == "web":
            arguments.append(f"--port={self.port}")
        with (self.folder / f"{name}.log").open("a") as log:
            command = [sys.executable, ROOT / "manage.py", *arguments]
            self.running[name] = subprocess.Popen(
                command, env=self.site.environment, stdout=log, stderr=log
            )
        if name == "web":
            wait_for(self.health)

    def health(self):
        with contextlib.suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/health/").json()

    def connect(self):
        connection = psycopg2.connect(self.site.environment["DATABASE_URL"])
        connection.autocommit = True
        return contextlib.closing(connection)

    def sql(self, statement, *values):
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(statement, values)
            return cursor.fetchall() if cursor.description else None

    def signal(self, words, number):
        """To this site's processes whose command has the words. Returns their ids."""
        chosen = [pid for pid, command in self.site.processes().items() if words in command]
        assert chosen, words
        for pid in chosen:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        return chosen

    def stop(self):
        for process in self.running.values():
            process.send_signal(signal.SIGTERM)
        try:
            assert [process.wait(30) for process in self.running.values()] == [0] * len(
                self.running
            )
            wait_for(lambda: not self.site.processes(), 15)
        finally:
            for pid in self.site.processes():
                os.kill(pid, signal.SIGKILL)
            self.redis.crash()
            self.postgres.remove()


class Api:
    def __init__(self, deployment, username):
        code = f"from accounts.tokens import issue_token; print(issue_token(User.objects.get(username={username!r}), 'tests'))"
        self.token, self._url = deployment.site.python(code), f"{deployment.url}/api/v1/datasets/"

    def __call__(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        response = requests.request(method, self._url + path, headers=headers, **options)
        assert response.ok, response.text
        return (
            response.json()
            if response.headers.get("Content-Type") == "application/json"
            else response.content
        )

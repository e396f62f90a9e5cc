"""A real OpenID Connect provider, Debian's Glewlwyd, on a free port. Its people are made up."""

import contextlib
import json
import shutil
import socket
import sqlite3
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from joserfc.jwk import RSAKey

from tests.site.browsing import wait_for

SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
PASSWORD = "the directory's password"
SECRET = "a-client-secret-for-tests"
SETTINGS = """
port={port}
bind_address="127.0.0.1"
external_url="{url}"
login_url="login.html"
api_prefix="api"
static_files_path="{folder}/pages/"
static_files_mime_types=(
  {{extension=".html" mime_type="text/html"}},
  {{extension=".css" mime_type="text/css"}},
  {{extension=".js" mime_type="application/javascript"}},
  {{extension=".json" mime_type="application/json"}}
)
log_mode="console"
log_level="WARNING"
cookie_secure=0
session_key="provider"
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
hash_algorithm="SHA512"
database={{type="sqlite3" path="{folder}/provider.sqlite3"}}
"""
PEOPLE = {
    "use-glewlwyd-connection": True,
    "pbkdf2-iterations": 1,
    "data-format": {
        "groups": {"multiple": True, "read": True, "write": True},
        "nickname": {"multiple": False, "read": True, "write": True},
    },
}


@contextlib.contextmanager
def glewlwyd(folder):
    if not shutil.which("glewlwyd"):
        pytest.skip("glewlwyd is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    _prepare(folder)
    (folder / "settings").write_text(SETTINGS.format(port=port, url=url, folder=folder))
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(["glewlwyd", "-c", folder / "settings"], stdout=log, stderr=log)

    def answers():
        assert server.poll() is None, (folder / "log").read_text()
        with contextlib.suppress(requests.ConnectionError):
            return requests.get(f"{url}/config").ok

    try:
        wait_for(answers)
        yield Directory(url)
    finally:
        server.kill()
        server.wait()


def _prepare(folder):
    with contextlib.closing(sqlite3.connect(folder / "provider.sqlite3")) as database, database:
        database.execute("PRAGMA synchronous=OFF")
        database.executescript(SCHEMA.read_text())
        database.execute("UPDATE g_scope SET gs_password_required=1, gs_password_max_age=0")
        database.execute(
            "UPDATE g_user_module_instance SET gumi_parameters=?", [json.dumps(PEOPLE)]
        )
    # It serves no file through a link, and Debian's pages are full of them.
    ignore = shutil.ignore_patterns("config.json")
    shutil.copytree("/usr/share/glewlwyd/webapp", folder / "pages", ignore=ignore)
    shutil.copy("/usr/share/glewlwyd/templates/config.json", folder / "pages")


class Directory:
    def __init__(self, url):
        self.url, self.issuer = url, f"{url}/api/oidc"
        self.key = RSAKey.generate_key(2048)
        self._admin = self._session("admin", "password")
        self._people, self._clients = set(), set()
        claims = [
            {"name": name, "user-property": source, "type": "string", "mandatory": True}
            for name, source in (("groups", "groups"), ("preferred_username", "nickname"))
        ]
        parameters = {
            "iss": self.issuer,
            "jwt-type": "rsa",
            "jwt-key-size": "256",
            "key": self.key.as_pem(private=True).decode(),
            "cert": self.key.as_pem(private=False).decode(),
            "jwks-show": True,
            "access-token-duration": 600,
            "refresh-token-duration": 600,
            "code-duration": 600,
            "auth-type-code-enabled": True,
            "pkce-allowed": True,
            "pkce-required": True,
            "subject-type": "public",
            "name-claim": "mandatory",
            "email-claim": "mandatory",
            "claims": claims,
        }
        plugin = {"module": "oidc", "name": "oidc", "display_name": "OIDC"}
        self._call("POST", "mod/plugin/", plugin | {"parameters": parameters})

    def register(self, client_id, site_url):
        """The settings of a site that is this client, by their names after READROOM_OIDC_."""
        client = {
            "client_id": client_id,
            "name": client_id,
            "confidential": True,
            "client_secret": SECRET,
            "redirect_uri": [f"{site_url}/sign-in/provider/return/"],
            "authorization_type": ["code"],
            "token_endpoint_auth_method": ["client_secret_basic"],
            "scope": [],
        }
        if client_id not in self._clients:
            self._call("POST", "client/", client)
            self._clients.add(client_id)
        return {"ISSUER": self.issuer, "CLIENT_ID": client_id, "CLIENT_SECRET": SECRET}

    def set_person(self, login, groups=(), nickname=None, email=None):
        person = {
            "username": login,
            "password": PASSWORD,
            "name": f"Test account {login}",
            "nickname": nickname or login,
            "email": email or f"{login}@hospital.example",
            "groups": list(groups),
            "scope": ["openid"],
        }
        if login in self._people:
            self._call("PUT", f"user/{login}", person)
        else:
            self._call("POST", "user/", person)
            self._people.add(login)

    def agreeing(self, login):
        """A session in which they have typed their password, and let every client know them."""
        session = self._session(login, PASSWORD)
        for client_id in self._clients:
            grant = session.put(f"{self.url}/api/auth/grant/{client_id}", json={"scope": "openid"})
            grant.raise_for_status()
        return session

    def way_back(self, address, login):
        """Where the provider sends them, without a browser: a path and its query."""
        answer = self.agreeing(login).get(f"{address}&g_continue", allow_redirects=False)
        back = urlsplit(answer.headers["Location"])
        return f"{back.path}?{back.query}"

    def _session(self, login, password):
        session = requests.Session()
        answer = session.post(
            f"{self.url}/api/auth/", json={"username": login, "password": password}
        )
        answer.raise_for_status()
        return session

    def _call(self, method, path, body):
        answer = self._admin.request(method, f"{self.url}/api/{path}", json=body)
        assert answer.ok, answer.text

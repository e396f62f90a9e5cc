"""The nginx block of docs/deployment.md, before a real site, on a port other than 443."""

import re
import shutil
import subprocess

import pytest
import requests

from tests.deployed.servers import free_port
from tests.site.browsing import PASSWORD, ROOT, Site, wait_for

pytestmark = pytest.mark.deployed
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def documented_server(replacements):
    [block] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
    for documented, local in replacements.items():
        assert documented in block
        block = block.replace(documented, local)
    return block


@pytest.fixture
def proxied(tmp_path):
    if not shutil.which("nginx"):
        pytest.skip("nginx is not on PATH")
    port = free_port()
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout readroom.key -out readroom.pem"
    subject = "-subj /CN=readroom -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{certify} {subject}".split(), cwd=tmp_path, check=True, capture_output=True)
    site_port = free_port()
    server = documented_server(
        {
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/ssl/": f"{tmp_path}/",
            "127.0.0.1:8000": f"127.0.0.1:{site_port}",
        }
    )
    paths = "".join(f"{name}_temp_path {tmp_path}/{name};" for name in TEMPORARY)
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; pid {tmp_path}/nginx.pid; events {{}} http {{ {paths} {server} }}"
    )
    site = Site(tmp_path / "home", READROOM_URL=f"https://127.0.0.1:{port}")
    nginx = subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"])
    try:
        site.start("serve", "--web-only", port=site_port)
        wait_for((tmp_path / "nginx.pid").exists, 10)
        yield site
    finally:
        nginx.terminate()
        nginx.wait(10)
        site.stop()


def test_people_sign_in_and_follow_links_through_the_documented_proxy(proxied, tmp_path):
    token = proxied.python(
        "from accounts.tokens import issue_token; from catalog.datasets import create_dataset;"
        "create_dataset('One', None); create_dataset('Two', None);"
        f"print(issue_token(User.objects.create_superuser('lead', password={PASSWORD!r}), 'tests'))"
    )
    session = requests.Session()
    session.trust_env = False
    session.verify = str(tmp_path / "readroom.pem")
    page = session.get(f"{proxied.url}/sign-in/")
    form = {"username": "lead", "password": PASSWORD}
    form["csrfmiddlewaretoken"] = session.cookies["csrftoken"]
    signed_in = session.post(page.url, form, headers={"Origin": proxied.url})
    assert signed_in.ok and "sessionid" in session.cookies

    # This address is made from the Host header.
    headers = {"Authorization": f"Bearer {token}"}
    listed = session.get(f"{proxied.url}/api/v1/datasets/?limit=1", headers=headers).json()
    assert listed["next"].startswith(f"{proxied.url}/api/")

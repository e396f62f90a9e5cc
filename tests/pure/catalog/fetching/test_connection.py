import ssl
import subprocess

import pytest

from catalog.fetching.connection import check_archive
from common.refusal import Refusal
from tests.archives import Answer, stand_in


def test_without_an_archive_there_is_nothing_to_check():
    assert check_archive() is None


def test_the_check_asks_once_and_for_no_patient(monkeypatch):
    with stand_in() as archive:
        monkeypatch.setenv("READROOM_DICOMWEB_URL", archive.url)
        assert check_archive().endswith(f"127.0.0.1:{archive.server_port} answers searches.")
        [asked] = archive.asked
        assert asked.query["StudyInstanceUID"] == "2.25.0"
        assert asked.headers["Host"] == f"127.0.0.1:{archive.server_port}"

        archive.fault = lambda *_: Answer(200, b"<html>Sign in</html>")
        with pytest.raises(Refusal, match="not DICOMweb"):
            check_archive()
    with pytest.raises(Refusal, match="could not be reached"):
        check_archive()


def certificate(folder, name, *options):
    key, made = folder / f"{name}.key", folder / f"{name}.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    command = [*request.split(), "-subj", f"/CN={name}", "-keyout", key, "-out", made, *options]
    subprocess.run(command, check=True, capture_output=True)
    return made, key


def test_a_private_authority_is_trusted_once_it_is_named(monkeypatch, tmp_path):
    authority, key = certificate(tmp_path, "authority", "-addext", "keyUsage=keyCertSign")
    signed = ["-CA", authority, "-CAkey", key, "-addext", "subjectAltName=IP:127.0.0.1"]
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*certificate(tmp_path, "archive", *signed))
    with stand_in(tls) as archive:
        monkeypatch.setenv("READROOM_DICOMWEB_URL", archive.url)
        for wrong in ("", tmp_path / "missing", key, certificate(tmp_path, "another")[0]):
            monkeypatch.setenv("READROOM_DICOMWEB_CA_FILE", str(wrong))
            with pytest.raises(Refusal, match="READROOM_DICOMWEB_CA_FILE"):
                check_archive()
        assert not archive.asked
        monkeypatch.setenv("READROOM_DICOMWEB_CA_FILE", str(authority))
        assert "answers searches" in check_archive()

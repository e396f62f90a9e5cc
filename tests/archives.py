"""Archives on loopback: a stand-in with faults, and a real Orthanc. All their studies are made up."""

import contextlib
import io
import json
import shutil
import subprocess
import tempfile
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pydicom
import requests

from tests.deployed.servers import free_port
from tests.dicoms import dicom

PLUGIN = Path("/usr/share/orthanc/plugins/libOrthancDicomWeb.so")
CREDENTIALS = ("readroom", "secret")
MULTIPART = 'multipart/related; type="application/dicom"; boundary=part'
MORE = "299 archive: There are {} additional results that can be requested"


def study_uid(name):
    return f"2.25.{zlib.crc32(name.encode())}"


def identity(accession, patient, number, study=None):
    """The fields that place a file in an archive. `study` names one, by default as its accession."""
    uid = study_uid(study or accession)
    return {
        "AccessionNumber": accession,
        "PatientID": patient,
        "StudyInstanceUID": uid,
        "SeriesInstanceUID": f"{uid}.{number}",
        "SOPInstanceUID": f"{uid}.{number}.1",
        "SeriesNumber": number,
    }


def radiograph(accession, patient, number=1, study=None, size=(24, 20), **attributes):
    fields = identity(accession, patient, number, study) | {"Modality": "CR", "ViewPosition": "PA"}
    noise = np.random.default_rng(zlib.crc32(fields["SOPInstanceUID"].encode()))
    return dicom(noise.integers(0, 4096, size), **fields | attributes)


def pair(accession, patient, **options):
    return [
        radiograph(accession, patient, 1, **options),
        radiograph(accession, patient, 2, ViewPosition="LL", **options),
    ]


class Answer(NamedTuple):
    status: int = 200
    body: bytes = b""
    headers: tuple = ()
    cut: int = 0  # bytes that are promised and not sent


class Asked(NamedTuple):
    path: str
    query: dict
    headers: dict
    at: float

    @property
    def is_retrieval(self):
        return "multipart" in self.headers["Accept"]


def multipart(contents, status=200):
    head = b"--part\r\nContent-Type: application/dicom\r\n\r\n"
    body = b"".join(head + content + b"\r\n" for content in contents) + b"--part--"
    return Answer(status, body, (("Content-Type", MULTIPART),))


class StandIn(ThreadingHTTPServer):
    """`fault` takes a request and its right answer, and gives the answer that is sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/dicom-web"
        self.files, self.asked = [], []
        self.page_size = 1000
        self.fault = lambda asked, answer: answer
        self.at_once = self.most_at_once = 0
        self.lock = threading.Lock()

    def handle_error(self, request, client_address):
        """Clients hang up."""

    def store(self, *contents):
        self.files += [(pydicom.dcmread(io.BytesIO(each)), each) for each in contents]

    @property
    def retrievals(self):
        return [asked.path for asked in self.asked if asked.is_retrieval]

    def answer(self, asked):
        parts = asked.path.split("/")[3:]
        keywords = ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID")
        wanted = dict(zip(keywords, parts[::2], strict=False))
        wanted |= {key: value for key, value in asked.query.items() if key[0].isupper()}
        files = [
            (header, content)
            for header, content in self.files
            if all(str(header.get(key)).lower() == value.lower() for key, value in wanted.items())
        ]
        if asked.is_retrieval:
            return multipart(content for _, content in files) if files else Answer(404)
        headers = [header for header, _ in files]
        matches = [_match(h) for h in headers] if parts else _studies(headers)
        start = int(asked.query.get("offset", 0))
        page = matches[start : start + min(self.page_size, int(asked.query.get("limit", 1000)))]
        if not page:
            return Answer(204)
        left = len(matches) - start - len(page)
        sent = [("Content-Type", "application/dicom+json")]
        sent += [("Warning", MORE.format(left))] * bool(left)
        return Answer(200, json.dumps([each.to_json_dict() for each in page]).encode(), tuple(sent))


def _match(header, keywords=("SOPInstanceUID", "SeriesInstanceUID", "SOPClassUID", "Modality")):
    match = pydicom.Dataset()
    for keyword in keywords:
        setattr(match, keyword, header.get(keyword))
    return match


def _studies(headers):
    studies = []
    for uid in dict.fromkeys(header.StudyInstanceUID for header in headers):
        own = [header for header in headers if header.StudyInstanceUID == uid]
        study = _match(own[0], ("StudyInstanceUID", "AccessionNumber", "PatientID"))
        study.ModalitiesInStudy = sorted({header.Modality for header in own})
        study.NumberOfStudyRelatedInstances = len(own)
        studies.append(study)
    return studies


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        asked = Asked(address.path, query, dict(self.headers), time.monotonic())
        with server.lock:
            server.asked.append(asked)
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        answer = server.fault(asked, server.answer(asked))
        with server.lock:
            server.at_once -= 1
        self.send_response(answer.status)
        for name, value in (*answer.headers, ("Content-Length", len(answer.body))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body[: len(answer.body) - answer.cut])
        self.close_connection = bool(answer.cut)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def stand_in(tls=None):
    with StandIn() as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http:", "https:")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Orthanc(NamedTuple):
    root: str
    session: requests.Session

    @property
    def url(self):
        return f"{self.root}/dicom-web"

    def store(self, *contents):
        for content in contents:
            self.session.post(f"{self.root}/instances", content).raise_for_status()


def has_orthanc():
    return bool(shutil.which("Orthanc")) and PLUGIN.exists()


@contextlib.contextmanager
def orthanc(environment=None, **settings):
    """Debian's, on a free port. It serves this machine alone."""
    with tempfile.TemporaryDirectory(prefix="readroom-orthanc-") as folder:
        port = free_port()
        configuration = {
            "Plugins": [str(PLUGIN)],
            "DicomServerEnabled": False,
            "AuthenticationEnabled": True,
            "RegisteredUsers": dict([CREDENTIALS]),
            "SyncStorageArea": False,
            **settings,
            "RemoteAccessAllowed": False,
            "HttpPort": port,
            "StorageDirectory": f"{folder}/store",
        }
        Path(folder, "orthanc.json").write_text(json.dumps(configuration))
        log = Path(folder, "log")
        command = [shutil.which("Orthanc"), f"--logfile={log}", f"{folder}/orthanc.json"]
        with subprocess.Popen(command, env=environment) as process, requests.Session() as session:
            session.auth, session.trust_env = CREDENTIALS, False
            try:
                while not (log.exists() and "Orthanc has started" in log.read_text()):
                    assert process.poll() is None, log.read_text()
                    time.sleep(0.05)
                yield Orthanc(f"http://127.0.0.1:{port}", session)
            finally:
                process.kill()

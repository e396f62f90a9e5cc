"""The site with its embedded workers, in one process that Ctrl-C stops."""

import gc
import socket
import threading
from collections.abc import Callable, Sequence

import waitress
from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from accounts.invitations import issue_link, site_has_admin
from accounts.models import User
from accounts.single_sign_on.configuration import configured_provider
from common.refusal import Refusal
from common.uploads import MAX_UPLOAD_BYTES
from readroom.supervised_worker import SLOTS
from readroom.supervisor import stop_on_signals, supervise

EVERY_ADDRESS = ("0.0.0.0", "::")


def add_address_arguments(parser: CommandParser) -> None:
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on; loopback by default"
    )


def listen(host: str, port: int) -> socket.socket:
    try:
        configured_provider()  # A site that nobody could sign in to should not start.
    except Refusal as refusal:
        raise CommandError(str(refusal)) from None
    if host in EVERY_ADDRESS and not settings.READROOM_URL:
        raise CommandError(
            "Set READROOM_URL to the address that people will open, such as https://readroom.example."
        )
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {error}. Try another --port."
        ) from None


def serve(
    listener: socket.socket,
    say: Callable[[str], None],
    invite: Sequence[User] = (),
    web_only: bool = False,
) -> None:
    host, port = listener.getsockname()[:2]
    name = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    url = settings.READROOM_URL or f"http://{name}:{port}"
    settings.READROOM_IMPORT_DIR.mkdir(parents=True, exist_ok=True)
    server = waitress.create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=8,
        max_request_body_size=MAX_UPLOAD_BYTES + 2**20,
        url_scheme=url.partition(":")[0],
        ident="Readroom",
    )
    get_resolver().check()  # This imports every view, so that they are frozen too.
    gc.freeze()  # Otherwise a request may wait while the collector walks all of Django.
    stop = stop_on_signals()
    threading.Thread(target=server.run, daemon=True).start()
    lines = [f"Readroom is running at {url}/ (Ctrl-C stops it)."]
    if not site_has_admin():
        lines.append(f"Create the first admin with this one-time link:\n  {issue_link(None, url)}")
    for user in invite:
        lines.append(f"Read cases as {user}, in a private window:\n  {issue_link(user, url)}")
    say("\n".join(lines))
    if web_only:
        stop.wait()
    else:
        supervise(SLOTS, stop)

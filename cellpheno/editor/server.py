"""One page on loopback, for the one person who has its address."""

import json
import re
import secrets
import threading
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

from cellpheno.editor.session import Session
from cellpheno.errors import DataError, UsageError

LOOPBACK = "127.0.0.1"
# With any port, since a tunnel's near end may have another.
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")
MOST_BYTES = 2**22
SCRIPTS = ("link.js", "stage.js", "tools.js", "template.js", "timeline.js", "panel.js", "keys.js")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
Reply = tuple[HTTPStatus, str, bytes]


def _own_files() -> dict[str, tuple[str, bytes]]:
    """All that is ever served from the disk, by its path in the address."""
    page, shared = files(__package__) / "page", files("cellpheno.report") / "page" / "dom.js"
    script = b"".join(each.read_bytes() for each in (shared, *(page / name for name in SCRIPTS)))
    return {
        "": ("text/html; charset=utf-8", (page / "index.html").read_bytes()),
        "style.css": ("text/css; charset=utf-8", (page / "style.css").read_bytes()),
        "editor.js": ("text/javascript; charset=utf-8", script),
    }


def _json(content: Any, status: HTTPStatus = HTTPStatus.OK) -> Reply:
    return status, "application/json", json.dumps(content, allow_nan=False).encode()


def _refusal(status: HTTPStatus, cause: str) -> Reply:
    return _json({"error": cause}, status)


class Server(ThreadingHTTPServer):
    """It listens from the start, and answers once it is given a session to `serve`."""

    request_queue_size = 64

    def __init__(self, port: int) -> None:
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise UsageError(f"--port {port}: {error.strerror}; choose another") from error
        self.token, self.files = secrets.token_urlsafe(24), _own_files()
        self.url = f"http://{LOOPBACK}:{self.server_port}/{self.token}/"

    def serve(self, session: Session) -> None:
        """Until the page's Finish."""
        self.session = session
        self.serve_forever(poll_interval=0.1)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A tab that closes in the middle of a request is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 600

    def log_message(self, format: str, *args: Any) -> None:
        """Every path holds the token."""

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)
        if self.server.session.finished:
            threading.Thread(target=self.server.shutdown).start()

    def _admitted(self, token: str) -> bool:
        host = self.headers.get("Host", "")
        return (
            secrets.compare_digest(token.encode(), self.server.token.encode())
            and OWN_HOST.fullmatch(host) is not None
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        )

    def _answer(self, handle: Callable[[str], Reply]) -> None:
        token, slash, path = self.path.partition("?")[0].removeprefix("/").partition("/")
        headers: Mapping[str, str] = HEADERS
        try:
            if not self._admitted(token):
                reply = _refusal(HTTPStatus.FORBIDDEN, "use the address that the editor printed")
            elif not slash:
                reply, headers = (HTTPStatus.FOUND, "text/plain", b""), {"Location": f"/{token}/"}
            else:
                reply = handle(path)
        except (DataError, UsageError) as error:
            reply = _refusal(HTTPStatus.CONFLICT, str(error))
        except (LookupError, TypeError, ValueError, RecursionError) as error:
            reply = _refusal(HTTPStatus.BAD_REQUEST, f"cannot do that ({error!r})")
        except Exception as error:
            reply = _refusal(HTTPStatus.INTERNAL_SERVER_ERROR, f"failed ({error!r})")
        status, kind, body = reply
        self.send_response(status)
        for name, value in {**headers, "Content-Type": kind, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        if status != HTTPStatus.OK:  # its request may not have been read to the end
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def _get(self, path: str) -> Reply:
        session = self.server.session
        if path in self.server.files:
            return HTTPStatus.OK, *self.server.files[path]
        if path == "state":
            return _json(session.state())
        found = re.fullmatch(r"(frame|picture)/([0-9]{1,9})", path)
        if not found or int(found[2]) >= session.desk.frame_count:
            return _refusal(HTTPStatus.NOT_FOUND, "there is no such page")
        if found[1] == "frame":
            return _json(session.board.frame(int(found[2])))
        return HTTPStatus.OK, "image/jpeg", session.desk.picture(int(found[2]))

    def _post(self, path: str) -> Reply:
        if self.headers.get_content_type() != "application/json":
            return _refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send JSON")
        if not 0 < (length := int(self.headers.get("Content-Length", 0))) <= MOST_BYTES:
            return _refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"send 1 to {MOST_BYTES} bytes")
        return _json(self.server.session.act(path, **json.loads(self.rfile.read(length))))

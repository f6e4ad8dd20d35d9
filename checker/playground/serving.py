"""A plain static server for this computer alone. It sends no special headers, as a host may not."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tools import BuildError


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab was closed
            super().handle()


def server(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_QuietHandler, directory=str(folder)))
    except (OSError, OverflowError) as fault:
        raise BuildError(f"cannot serve on port {port} ({fault}); name another with --port") from None

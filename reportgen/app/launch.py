"""Starting the server on this computer's loopback address, and stopping it."""

from __future__ import annotations

import gc
import json
import logging
import secrets
import socket
import sys
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

import psutil

from reportgen import limits
from reportgen.app.store import Store, default_home, private_file
from reportgen.errors import ReportgenError, RequestError, SetupError

LOOPBACK = "127.0.0.1"
# Tried first, so that a tab that was left open finds the app again after a restart.
_USUAL_PORT = 8642


def serve(file: Path | None, port: int | None, browser: bool, say: Callable[[str], None]) -> None:
    """Until the page or a signal says stop. `say` is given the address."""
    try:
        store = Store(default_home())
        page = f"work/{_opened(store, file)}" if file else ""
    except OSError as error:
        text = f"Cannot keep work in {default_home()}: {error.strerror}. Make room, or name "
        raise SetupError("no_home", f"{text}another folder in REPORTGEN_HOME.") from None

    def address(port: int, token: str) -> str:
        return f"http://{LOOPBACK}:{port}/{page}?token={token}"

    if browser and port is None and (running := _running(store)):
        say(f"reportgen is already running: {address(running, store.invite())}")
        webbrowser.open(address(running, store.invite()))
        return
    with _listening(port) as listener, suppress(KeyboardInterrupt):
        port, token, stop = listener.getsockname()[1], secrets.token_hex(24), Event()
        _note_running(store, port)
        advice = "Open that address in a browser. To stop, choose Quit there or press Ctrl+C here."
        say(f"{address(port, token)}\n{advice}")
        if browser:  # it starts while the libraries load, and its request waits its turn
            visit = address(port, store.invite())
            Thread(target=webbrowser.open, args=[visit], daemon=True).start()
        _run(store, listener, token, stop)
    with suppress(OSError, SetupError):  # its terminal may be what has gone
        say("Stopped. Your work is saved.")


def _run(store: Store, listener: socket.socket, token: str, stop: Event) -> None:
    from waitress import create_server

    from reportgen.app.preview import rehearse
    from reportgen.app.server import make_app

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        make_app(store, listener.getsockname()[1], token, stop.set),
        sockets=[listener.dup()],
        threads=8,
        ident="reportgen",
        max_request_body_size=(limits.FILE_SIZE.most + 1) * limits.MEGABYTE,
    )
    sys.setswitchinterval(0.001)  # an answer must not wait behind a report that is being made
    gc.freeze()
    gc.enable()  # the other commands end before they would need it
    Thread(target=server.run, daemon=True).start()
    if not stop.wait(1):  # after the first page, and before the first click
        with suppress(ReportgenError):  # the user's own report will say why
            rehearse()
    while not stop.wait(0.25):  # on Windows, Ctrl+C cannot break an endless wait
        pass


def _opened(store: Store, file: Path) -> str:
    from reportgen.app.opening import open_path

    with store.new() as work:
        open_path(work, file)
    return work.id


def _listening(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, _USUAL_PORT))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except (OSError, OverflowError):
        text = f"Port {port} is in use, or is not allowed. Choose another, or name none."
        raise RequestError("bad_port", text) from None


def _note_running(store: Store, port: int) -> None:
    with suppress(OSError, psutil.Error), private_file(store.home / "running.json") as file:
        process = psutil.Process()
        file.write(json.dumps([process.pid, process.create_time(), port]).encode())


def _running(store: Store) -> int | None:
    """The port of the app that was last started, if its process still lives."""
    with suppress(OSError, ValueError, TypeError, psutil.Error):
        pid, started, port = json.loads((store.home / "running.json").read_bytes())
        process = psutil.Process(pid)
        if abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE:
            return int(port)
    return None

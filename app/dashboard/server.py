"""Serving the dashboard. It runs in the calling process, so nothing outlives the command."""

import contextlib
import errno
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from app.dashboard.options import ADDRESS, streamlit_options
from tca.errors import FillscopeError

_DEFAULT_PORTS = range(8501, 8601)
# Should text from a file ever reach Markdown, the browser still fetches nothing.
_HEADERS = [("Content-Security-Policy", "img-src 'self' data: blob:; media-src 'self'; frame-ancestors 'self'")]


def _listen(port: int | None) -> socket.socket:
    for candidate in _DEFAULT_PORTS if port is None else [port]:
        try:
            return socket.create_server((ADDRESS, candidate))
        except OSError as error:
            problem = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
    if port is None:
        raise FillscopeError(
            f"No port from {_DEFAULT_PORTS[0]} to {_DEFAULT_PORTS[-1]} is free.\nName one with --port."
        )
    raise FillscopeError(f"Port {port} {problem}.\nChoose another with --port, or leave it out to take a free one.")


def _is_watched() -> bool:
    """Whether a person is at a terminal with a display. Without one, `webbrowser` would start a text browser."""
    if sys.platform in ("darwin", "win32"):
        has_display = "SSH_CONNECTION" not in os.environ
    else:
        has_display = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    return has_display and sys.stdout.isatty() and not os.environ.get("CI")


def _announce(url: str) -> None:
    print(f"The dashboard is at {url} (Ctrl-C stops it).", flush=True)
    if _is_watched():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _import_pages() -> Callable[[Path], None]:
    from app.dashboard.main import show

    return show


def _run(root: Path, listener: socket.socket) -> None:
    import streamlit as st
    import uvicorn
    from streamlit.web.bootstrap import load_config_options

    port = listener.getsockname()[1]
    load_config_options(streamlit_options(port))

    def page() -> None:
        pages.result()(root)

    @contextlib.asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        # The socket is listening already, so a request made from now on is answered.
        _announce(f"http://{ADDRESS}:{port}")
        yield

    config = uvicorn.Config(
        st.App(page, lifespan=lifespan), log_level="error", headers=_HEADERS, timeout_graceful_shutdown=2
    )
    config.load()
    with ThreadPoolExecutor(1) as background:
        # The pages' libraries are imported while the browser starts and fetches its scripts.
        pages = background.submit(_import_pages)
        uvicorn.Server(config).run([listener])


def serve(root: Path, port: int | None = None) -> None:
    """Serve the store at `root` on 127.0.0.1 until Ctrl-C or SIGTERM. The default port is the first free from 8501."""
    on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _listen(port) as listener, contextlib.suppress(KeyboardInterrupt):
            _run(root, listener)
    finally:
        signal.signal(signal.SIGTERM, on_termination)

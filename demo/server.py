"""Running the server until it is told to stop."""

import signal
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress

import uvicorn
from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from ..errors import HSANError
from ..files.terminal import say
from .api import build_api
from .service import Service


def serve(
    model: str = "default",
    backend: str = "auto",
    *,
    host: str = "127.0.0.1",
    ports: Sequence[int] = (8000,),
    queue: int = 128,
    page: bool = False,
) -> None:
    """Serve on the first free one of `ports`. SIGTERM or Ctrl+C ends it once all requests are answered."""
    if page:
        from .mounting import mounted  # a missing Gradio is reported before the model loads

    with ExitStack() as stack:
        listener = stack.enter_context(_bind(host, ports))
        service = Service.load(model, backend)
        app = build_api(service, queue)
        if page:
            stack.enter_context(mounted(app, service))
        else:
            app.add_route("/", lambda request: RedirectResponse("docs"), include_in_schema=False)
        _run(app, listener)


def _bind(host: str, ports: Sequence[int]) -> socket.socket:
    """Take a port without listening yet, so that clients are refused while the model loads."""
    for port in ports:
        try:
            # asyncio turns Nagle's algorithm off only if the socket names its protocol.
            *kind, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
            with ExitStack() as stack:
                listener = stack.enter_context(socket.socket(*kind))
                if not hasattr(socket, "SO_EXCLUSIVEADDRUSE"):  # on Windows, this would share a busy port
                    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                listener.bind(address)
                stack.pop_all()
                return listener
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or "that is no host name"
    raise HSANError(f"cannot listen on port {ports[0]} of {host} ({cause}): choose another --port or --host")


def _run(app: FastAPI, listener: socket.socket) -> None:
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
    # Once it has stopped, uvicorn raises the signal again. By default that would skip our cleaning up.
    signal.signal(signal.SIGTERM, server.handle_exit)
    listener.listen()
    host, port = listener.getsockname()[:2]
    say(f"serving on http://{f'[{host}]' if ':' in host else host}:{port}/  (Ctrl+C stops it)")
    with suppress(KeyboardInterrupt):
        server.run([listener])

"""Taking in a request's body, or refusing it before time and memory are spent on it."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from .service import MAX_BODY_BYTES, MB

MAX_HELD_BYTES = 10 * MAX_BODY_BYTES
"""Of all the bodies in the queue."""

_SILENCE_SECONDS = 20
_LINGER_SECONDS = 5


class NotAdmittedError(HTTPException):
    """A request is refused before all of its body has been read."""


class Admission:
    """Counts the requests in the queue, from their first byte to their answer. It lives on the event loop."""

    def __init__(self, places: int) -> None:
        self.places = places
        self.requests = self._held_bytes = 0

    @asynccontextmanager
    async def body(self, request: Request) -> AsyncIterator[bytearray]:
        _check_size(int(request.headers.get("content-length", 0)))
        if (packing := request.headers.get("content-encoding", "identity")) != "identity":
            raise NotAdmittedError(415, f"the body is packed with {packing}: send plain JSON")
        if self.requests >= self.places:
            raise _busy()
        self.requests += 1
        body, chunks = bytearray(), request.stream()
        try:
            while chunk := await _next_chunk(chunks):
                body += chunk
                self._held_bytes += len(chunk)
                _check_size(len(body))
                if self._held_bytes > MAX_HELD_BYTES:
                    raise _busy()
            yield body
        finally:
            self.requests -= 1
            self._held_bytes -= len(body)


def parse_json(body: bytearray) -> Any:
    """Whatever the content type says, since `curl -d` calls everything a form."""
    try:
        return json.loads(body, strict=False)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        if error.msg == "Extra data":
            cause += ". Send one list, not JSON Lines"
    except UnicodeDecodeError as error:
        cause = f"byte {error.start:,} is not UTF-8"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError:
        cause = "a number is too long"
    raise HTTPException(400, f"the body is not JSON: {cause if body else 'it is empty'}")


def refuse(request: Request, error: Any) -> JSONResponse:
    """The handler of `NotAdmittedError`."""
    return _EarlyAnswer({"detail": error.detail}, error.status_code, error.headers)


class _EarlyAnswer(JSONResponse):
    """An answer to a client that may still be sending.

    Closing on unread data resets the connection, and such a client would never see why. So the answer goes at
    once, and the rest of the body is dropped for a few seconds more.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body", "body": b""})


async def _next_chunk(chunks: AsyncIterator[bytes]) -> bytes:
    try:
        async with asyncio.timeout(_SILENCE_SECONDS):
            return await anext(chunks, b"")
    except TimeoutError:
        raise NotAdmittedError(408, f"the body stopped arriving for {_SILENCE_SECONDS} seconds") from None


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise NotAdmittedError(
            413, f"the body is over the limit of {MAX_BODY_BYTES // MB} MB: send it in parts"
        )


def _busy() -> NotAdmittedError:
    return NotAdmittedError(503, "the queue is full: try again shortly", {"Retry-After": "1"})

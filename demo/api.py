"""The JSON endpoints."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from ..errors import HSANError
from ..files import Result
from ..files.terminal import inert
from ..files.writers import json_line
from ..labels import LABELS, parse_label
from .admission import Admission, NotAdmittedError, parse_json, refuse
from .openapi import describe
from .service import Service, TooLargeError, json_rows


def build_api(service: Service, places: int) -> FastAPI:
    """`places` is how many requests may be in the queue at once."""
    app = FastAPIOffline(  # FastAPI's own /docs loads its scripts from a CDN
        title="hsan",
        summary="Does this document say that this event happened?",
        version="1",
        redoc_url=None,
        exception_handlers={
            NotAdmittedError: refuse,
            HSANError: _explain,
            RequestValidationError: _explain_parameter,
            ClientDisconnect: lambda request, error: Response(status_code=499),
            Exception: _apologise,
        },
    )
    admission, threads = Admission(places), ThreadPoolExecutor(places, "hsan-request")

    async def answer(
        request: Request, task: str, judge: Callable[..., list[Result]], **options: Any
    ) -> Response:
        async with admission.body(request) as body:
            hung_up = asyncio.ensure_future(request.receive())  # nothing else can follow the body

            def progress(done: float) -> None:
                if hung_up.done():
                    raise ClientDisconnect

            def work() -> bytes:
                results = judge(json_rows(parse_json(body), task), progress=progress, **options)
                return b"[%b]" % b",".join(json_line(record) for _, own in results for record in own)

            try:
                content = await asyncio.get_running_loop().run_in_executor(threads, work)
            finally:
                hung_up.cancel()
        return Response(content, media_type="application/json")

    @app.post("/predict", **describe("predict"))
    async def predict(
        request: Request,
        read_all: Annotated[bool, Query(description="Read the whole document before answering Uu.")] = False,
    ) -> Response:
        """Say whether each document states its event as fact, denies it or hedges it."""
        return await answer(request, "predict", service.predict, read_all=read_all)

    @app.post("/scan", **describe("scan"))
    async def scan(
        request: Request,
        label: Annotated[
            list[str] | None, Query(description="Keep only these labels, such as CT-,PS+.")
        ] = None,
    ) -> Response:
        """Find the events of each document, with a record for each event."""
        names = ",".join(label or LABELS).replace(" ", "+").split(",")  # in a URL, a bare + is a space
        return await answer(
            request, "scan", service.scan, labels=[parse_label(name.lstrip("+")) for name in names]
        )

    @app.post("/crosscheck", **describe("crosscheck"))
    async def crosscheck(request: Request) -> Response:
        """Hold the documents of this request against each other."""
        return await answer(request, "crosscheck", service.crosscheck)

    @app.get("/health", operation_id="health")
    async def health() -> dict[str, str | int]:
        """Answers however busy the model is. `requests` are in the queue, which has `places` for them."""
        return {"status": "ok", "model": service.name, "requests": admission.requests, "places": places}

    return app


def _explain(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": inert(str(error))}, 413 if isinstance(error, TooLargeError) else 422)


def _explain_parameter(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return JSONResponse({"detail": f"{first['loc'][1]}: {first['msg']}"}, 422)


def _apologise(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": "the server failed on this request: its log has the cause"}, 500)

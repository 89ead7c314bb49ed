"""Mounting the page on the server, with everything of Gradio's that reaches other hosts switched off."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.middleware import Middleware
from gradio_client.utils import is_file_obj_with_meta, is_http_url_like, traverse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from .actions import Actions
from .page import HEAD, build_page
from .service import MAX_BODY_BYTES, MAX_UPLOAD_BYTES, Service


@contextmanager
def mounted(app: FastAPI, service: Service) -> Iterator[None]:
    """Put the page at the root of `app`, whose own routes come first.

    Gradio serves whatever lies in its temporary folder, which all its apps share. This one gets its own,
    which is removed afterwards.
    """
    with TemporaryDirectory(prefix="hsan-demo-") as name:
        folder = Path(name).resolve()
        os.environ.update(GRADIO_TEMP_DIR=str(folder), GRADIO_ANALYTICS_ENABLED="False")
        gr.mount_gradio_app(
            app,
            build_page(Actions(service, folder)),
            "/",
            head=HEAD,
            max_file_size=MAX_UPLOAD_BYTES,
            app_kwargs={
                "dependencies": [Depends(_refuse_remote_files)],
                "middleware": [Middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)],
            },
            footer_links=["api"],
            show_error=False,
            enable_monitoring=False,
            mcp_server=False,
            run_history=False,
            ssr_mode=False,
        )
        yield


async def _refuse_remote_files(request: Request) -> None:
    """Gradio fetches a URL that is given in the place of a file, whatever its size."""
    paths = [request.path_params.get("path_or_url")]
    if not request.headers.get("content-type", "").startswith("multipart/"):
        with suppress(ValueError):  # most requests have no JSON
            traverse(
                json.loads(await request.body()),
                lambda file: paths.append(file["path"]),
                is_file_obj_with_meta,
            )
    if any(map(is_http_url_like, paths)):
        raise HTTPException(403, "the demo fetches nothing from other hosts: upload the file")

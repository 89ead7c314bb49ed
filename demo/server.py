"""Serving the page, with everything of Gradio's that reaches other hosts switched off."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import gradio as gr
from fastapi import Depends, HTTPException, Request
from fastapi.middleware import Middleware
from gradio_client.utils import is_file_obj_with_meta, is_http_url_like, traverse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from ..errors import HSANError
from .actions import Actions
from .page import build_page
from .render import CSS
from .service import MAX_UPLOAD_BYTES


@contextmanager
def serving(model: Any, host: str | None = None, port: int | None = None) -> Iterator[gr.Blocks]:
    """Serve in the background. With no `host`, that is on loopback, or where a Space says.

    Gradio serves whatever lies in its temporary folder, which all its apps share. This one gets its own,
    which is removed afterwards.
    """
    with TemporaryDirectory(prefix="hsan-demo-") as name:
        folder = Path(name).resolve()
        with patch.dict(os.environ, GRADIO_TEMP_DIR=str(folder), GRADIO_ANALYTICS_ENABLED="False"):
            page = build_page(Actions(model, folder))
            try:
                _launch(page, host, port)
                yield page
            finally:
                page.close(verbose=False)


def _launch(page: gr.Blocks, host: str | None, port: int | None) -> None:
    try:
        page.launch(
            server_name=host,
            server_port=port,
            share=False,
            css=CSS,
            max_file_size=MAX_UPLOAD_BYTES,
            app_kwargs={
                "dependencies": [Depends(_refuse_remote_files)],
                "middleware": [Middleware(RequestBodyLimitMiddleware, max_body_size=2 * MAX_UPLOAD_BYTES)],
            },
            footer_links=["api"],
            enable_monitoring=False,
            mcp_server=False,
            run_history=False,
            ssr_mode=False,
            prevent_thread_lock=True,
            quiet=True,
        )
    except OSError as error:
        place = f"port {port}" if port else "any port"
        raise HSANError(f"cannot listen on {place} of {host}: choose another --port or --host") from error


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

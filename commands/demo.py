"""Serve a page, and an HTTP API, for trying a model.

  hsan demo
  hsan demo --model exported/ --port 8000

Only this machine can reach it, unless --host says otherwise. Cross-checking needs a Trucidator; the shipped
one reads single documents with the default model.
"""

import argparse

from ..files.terminal import say
from .options import add_model_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.set_defaults(model="trucidator")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="0.0.0.0 opens it to the network, with no login (default: 127.0.0.1)",
    )
    parser.add_argument("--port", type=_port, help="(default: the first free one from 7860)")


def run(args: argparse.Namespace) -> int:
    from ..demo.server import serving
    from ..runtime.loading import load

    with serving(load(args.model, args.backend), args.host, args.port) as page:
        say(f"serving on {page.local_url}  (Ctrl+C stops it)")
        page.block_thread()
    return 0


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a number from 1 to 65535, not {text!r}")
    return int(text)

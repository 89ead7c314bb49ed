"""Serve predict, scan and crosscheck as JSON over HTTP.

  hsan serve --port 8000
  curl localhost:8000/predict -d '[{"event": "The port reopened", "document": "It is still shut."}]'

Each takes a list of rows, and gives the command's records. /docs describes them. Only this machine can reach
the server, unless --host says otherwise.
"""

import argparse
from collections.abc import Callable

from .options import add_model_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, "8000")


def add_server_arguments(parser: argparse.ArgumentParser, default_port: str) -> None:
    add_model_arguments(parser)
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="0.0.0.0 opens it to the network, with no login (default: 127.0.0.1)",
    )
    parser.add_argument(
        "--port", type=_number(0, 65535), help=f"0 takes any that is free (default: {default_port})"
    )
    parser.add_argument(
        "--queue",
        type=_number(1, 1000),
        default=128,
        metavar="N",
        help="requests in hand at once; more get a 503 (default: 128)",
    )


def run(args: argparse.Namespace) -> int:
    from ..demo.server import serve

    ports = [8000 if args.port is None else args.port]
    serve(args.model, args.backend, host=args.host, ports=ports, queue=args.queue)
    return 0


def _number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"expected a number from {least} to {most}, not {text!r}")
        return int(text)

    return parse

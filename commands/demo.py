"""Serve a page for trying a model, beside the endpoints of `hsan serve`.

  hsan demo
  hsan demo --model exported/ --port 8000

Only this machine can reach it, unless --host says otherwise. Cross-checking needs the default model or a
Trucidator.
"""

import argparse

from .serve import add_server_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, "the first free one from 7860")


def run(args: argparse.Namespace) -> int:
    from ..demo.server import serve

    ports = range(7860, 7960) if args.port is None else [args.port]
    serve(args.model, args.backend, host=args.host, ports=ports, queue=args.queue, page=True)
    return 0

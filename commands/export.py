"""Write a model as a whole Hub repository.

The folder loads with AutoModel.from_pretrained(DIR, trust_remote_code=True), offline and without hsan.
"""

import argparse
from pathlib import Path

from ..files.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument(
        "--model",
        default="default",
        metavar="NAME|DIR",
        help="default, small, trucidator, a folder or a Hub id",
    )
    parser.add_argument("--onnx", action="store_true", help="include the ONNX graph, in float32")


def run(args: argparse.Namespace) -> int:
    from ..hub.export import export_repository

    export_repository(args.model, args.folder, args.onnx)
    say(f"wrote {args.folder}")
    return 0

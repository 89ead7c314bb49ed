"""Options that several commands share."""

import argparse
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from ..files import Columns, ReadOptions
from ..files.results import RESULT_WRITERS
from ..files.writers import WRITERS
from ..runtime.names import BACKENDS


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="default", metavar="NAME|DIR", help="a shipped model, a folder or a Hub id"
    )
    parser.add_argument(
        "--backend", default="auto", choices=BACKENDS, help="torch is the float32 reference (default: auto)"
    )


def add_input_arguments(parser: argparse.ArgumentParser, what: str) -> None:
    """Add the inputs, which `what` describes, `-o` and `--keep`."""
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=f"{what}; - is standard input")
    add_output_argument(parser, RESULT_WRITERS)
    parser.add_argument(
        "--keep",
        type=lambda names: [name.strip() for name in names.split(",") if name.strip()],
        action="extend",
        default=[],
        metavar="A,B",
        help="columns to carry into the output; a document has outlet, date, title, path and document",
    )


def add_output_argument(parser: argparse.ArgumentParser, suffixes: Iterable[str] = WRITERS) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=lambda name: None if name == "-" else Path(name),
        metavar="FILE",
        help=f"a file that ends in one of {', '.join(suffixes)} (default: standard output)",
    )


def add_table_arguments(parser: argparse.ArgumentParser, columns: Iterable[str]) -> None:
    """Add `--event-column` and so on for the fields in `columns`, and the options of `ReadOptions`."""
    group = parser.add_argument_group("reading")
    for name in columns:
        group.add_argument(f"--{name}-column", default=name, metavar="NAME", help=f"(default: {name})")
    group.add_argument("--encoding", metavar="NAME", help="such as gb18030 or cp1252 (default: detected)")
    group.add_argument("--delimiter", type=_delimiter, metavar="CHAR", help="or 'tab' (default: detected)")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook (default: the one with the columns)")
    group.add_argument("--subset", metavar="NAME", help="of a dataset that has several")
    group.add_argument("--split", metavar="NAME", help="of a dataset that has several")


def table_columns(args: argparse.Namespace) -> Columns:
    return Columns(*(getattr(args, f"{field.name}_column", field.name) for field in fields(Columns)))


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(*(getattr(args, field.name) for field in fields(ReadOptions)))


def _delimiter(text: str) -> str:
    if text in ("tab", r"\t"):
        return "\t"
    if len(text) != 1 or text in '"\r\n':
        raise argparse.ArgumentTypeError(f"expected one character, such as ; or the word tab, not {text!r}")
    return text

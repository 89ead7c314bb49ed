"""Does this document say that this event happened? Event factuality in English and Chinese."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from ..errors import HSANError
from ..files.terminal import say

COMMANDS = (
    "predict",
    "scan",
    "crosscheck",
    "dataset",
    "evaluate",
    "leaderboard",
    "export",
    "train",
    "publish",
    "serve",
    "demo",
)
"""Modules of this package. Each has a docstring, `add_arguments(parser)` and `run(args) -> int`.

They keep heavy imports inside `run`, so that `hsan --help` answers at once.
"""

EXTRAS = {
    "documents": ("docx", "pypdfium2", "trafilatura"),
    "tables": ("defusedxml", "openpyxl", "pyarrow", "xlsxwriter"),
    "data": ("datasets", "penman"),
    "evaluate": ("evaluate", "matplotlib", "sklearn"),
    "factualusion": ("requests", "urllib3"),
    "train": ("accelerate", "omegaconf", "opencc", "peft"),
    "serve": ("fastapi", "fastapi_offline", "starlette", "uvicorn"),
    "demo": ("gradio",),
}
"""The modules that each extra brings."""

REFUSED = 2
INTERRUPTED = 130  # as a shell reports SIGINT
PIPE_CLOSED = 141  # as a shell reports SIGPIPE


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="hsan", description=__doc__)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f".{name}", __package__)
        description = module.__doc__ or ""
        command = subparsers.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. What a user can mend ends in a message."""
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # a service may start with it closed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that has no Chinese
    try:
        parser = build_parser()
        args, unknown = parser.parse_known_args(argv)
        if "overrides" in args:
            args.overrides = unknown
        elif unknown:
            parser.error(f"unrecognized arguments: {' '.join(unknown)}")
        status = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        _drop_unwritten_output()
        return PIPE_CLOSED
    except KeyboardInterrupt as interrupt:
        return _report("interrupted", interrupt, INTERRUPTED)
    except HSANError as error:
        return _report(str(error), error)
    except OSError as error:
        return _report(
            f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error), error
        )
    except MemoryError as error:
        return _report("out of memory", error)
    except ModuleNotFoundError as error:
        extra = next((extra for extra, modules in EXTRAS.items() if error.name in modules), None)
        if extra is None:
            raise
        command = (argv or sys.argv[1:])[0]
        extra = command if command in EXTRAS else extra  # a command's own extra has all that it needs
        return _report(f'this needs {error.name}. In the checkout, run: pip install ".[{extra}]"', error)
    return status


def _report(message: str, error: BaseException, status: int = REFUSED) -> int:
    for line in (message, *getattr(error, "__notes__", ())):
        say(line)
    try:
        sys.stdout.flush()
    except OSError:
        _drop_unwritten_output()
    return status


def _drop_unwritten_output() -> None:
    """Keep Python from failing once more when it flushes standard output at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

"""JSON Lines, and JSON: a list of objects, or one object."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from ..errors import HSANError
from .limits import MAX_ROW_CHARS, ROW_TOO_LONG
from .rows import RawRow
from .text import numbered_lines, open_text

_DECODER = json.JSONDecoder(strict=False)  # allows a raw tab inside a string
_GAP = re.compile(r"[\s,]*")
_CHUNK = 2**20
_LIST = re.compile(r"\s*\[\s*[{\]]")
_INDENTED_OBJECT = re.compile(r"\s*\{\s*[\r\n]\s*\"")


def read_json(path: Path, encoding: str) -> Iterator[RawRow]:
    """Go by the content, not the suffix: `datasets`, for one, writes lines to .json files."""
    with open_text(path, encoding) as file:
        head = file.read(4096)
        file.seek(0)
        if _LIST.match(head) or _INDENTED_OBJECT.match(head):
            yield from _values(file)
        else:
            yield from _lines(file)


def _lines(file: TextIO) -> Iterator[RawRow]:
    for number, line in numbered_lines(file):
        place = f"line {number}"
        if line is None:
            yield RawRow(place, number, {}, ROW_TOO_LONG)
        elif text := line.lstrip("\ufeff").strip():  # joined files leave byte-order marks behind
            try:
                yield json_row(place, number, _DECODER.decode(text.removesuffix(",")))
            except (ValueError, RecursionError) as error:
                yield RawRow(place, number, {}, f"broken JSON: {_cause(error)}")


def _values(file: TextIO) -> Iterator[RawRow]:
    """Stream the items of a list, or objects that follow each other.

    Here nothing marks where the next row starts, so broken JSON is a fault of the whole file.
    """
    text = file.read(_CHUNK)
    in_list = text.lstrip().startswith("[")
    at = text.index("[") + 1 if in_list else 0
    number = lines_before = 0
    while True:
        at += len(_GAP.match(text, at)[0])  # type: ignore[index]
        if in_list and text.startswith("]", at):
            in_list, at = False, at + 1
            continue
        try:
            value, at = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            pending = len(text) - at
            more = file.read(min(max(_CHUNK, pending), MAX_ROW_CHARS - pending))
            if more:
                lines_before += text.count("\n", 0, at)
                text, at = text[at:] + more, 0
                continue
            if not pending and not in_list:
                return
            line = lines_before + text.count("\n", 0, getattr(error, "pos", at)) + 1
            too_long = f", or {ROW_TOO_LONG}" if pending >= MAX_ROW_CHARS else ""
            cause = _cause(error) if pending else "the list is not closed"
            raise HSANError(f"line {line}: broken JSON: {cause}{too_long}") from None
        number += 1
        yield json_row(f"item {number}", number, value)


def json_row(place: str, number: int, value: Any) -> RawRow:
    if isinstance(value, dict):
        return RawRow(place, number, value)
    return RawRow(place, number, {}, f"expected a JSON object, not {type(value).__name__}")


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"

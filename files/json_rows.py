"""JSON Lines, and JSON: a list of objects, or one object."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import ijson

from ..errors import HSANError
from .limits import MAX_ROW_CHARS, ROW_TOO_LONG
from .rows import RawRow
from .text import numbered_lines, open_text

_DECODER = json.JSONDecoder(strict=False)  # allows a raw tab inside a string
_NAN = re.compile(r'(?<!\\)": ?NaN')  # Python writes it for an empty cell of pandas
_CHUNK = 2**20
_LIST = re.compile(r"\s*\[\s*[{\]]")
_INDENTED_OBJECT = re.compile(r"\s*\{\s*[\r\n]\s*\"")


def read_json(path: Path, encoding: str) -> Iterator[RawRow]:
    """Go by the content, not the suffix: `datasets`, for one, writes lines to .json files."""
    with open_text(path, encoding) as file:
        head = file.read(4096)
        file.seek(0)
        if _LIST.match(head) or _INDENTED_OBJECT.match(head):
            yield from _values(file, "item" if _LIST.match(head) else "")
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


def _values(file: TextIO, prefix: str) -> Iterator[RawRow]:
    """Stream the items of a list, or objects that follow each other.

    Here nothing marks where the next row starts, so broken JSON is a fault of the whole file.
    """
    items = ijson.sendable_list()
    parser = ijson.get_backend("python").items_coro(items, prefix, multiple_values=True, use_float=True)
    number, line, pending, rest = 0, 1, 0, ""
    try:
        while chunk := file.readline(_CHUNK):
            text = (rest + chunk).rstrip('\\": Na')  # so that no NaN is cut in two
            rest = (rest + chunk)[len(text) :]
            if text:  # a byte that did not decode stays marked, as an escape
                parser.send(_NAN.sub('":null', text).encode(errors="backslashreplace"))
            if (pending := 0 if items else pending + len(chunk)) > MAX_ROW_CHARS:
                raise HSANError(f"line {line}: {ROW_TOO_LONG}")
            for item in items:
                number += 1
                yield json_row(f"item {number}", number, item)
            items.clear()
            line += chunk.endswith(("\n", "\r"))
        parser.close()
    except HSANError:
        raise
    except ijson.IncompleteJSONError:
        raise HSANError(
            f"line {line}: broken JSON: {'the list' if prefix else 'an object'} is not closed"
        ) from None
    except (ijson.JSONError, ValueError) as error:
        raise HSANError(f"line {line}: broken JSON: {getattr(error, 'msg', error)}") from None
    finally:
        with suppress(ijson.JSONError):  # or it complains when it is collected
            parser.close()


def json_row(place: str, number: int, value: Any) -> RawRow:
    if isinstance(value, dict):
        return RawRow(place, number, value)
    return RawRow(place, number, {}, f"expected a JSON object, not {type(value).__name__}")


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"

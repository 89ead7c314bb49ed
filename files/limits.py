"""Limits on users' files. Each is far above real use, and is checked before memory is spent."""

from ..errors import HSANError
from ..text_limits import MAX_DOCUMENT_CHARS

MAX_DOCUMENT_BYTES = 100 * 2**20
MAX_PDF_PAGES = 2_000
MAX_PAGE_ELEMENTS = 100_000
"""A heavy news page has about 5,000."""

MAX_WORD_XML_BYTES = 64 * 2**20
"""Parsed, it takes about ten times that."""

DETECTED_BYTES = 2**20
"""How much of a file its encoding is detected from."""

MAX_ROW_CHARS = 64_000_000
"""Room for the longest document with every character written as a JSON escape."""

MAX_PIPED_BYTES = 4 * 2**30
"""A pipe is copied to a temporary file, so an endless one must not fill the disk."""

MAX_TITLE_ROWS = 50
"""How many rows may stand above a header."""

MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_CELL_CHARS = 32_767
"""Excel's own limits."""

SAFE_EXPANDED_BYTES = 128 * 2**20
MAX_EXPANSION = 100
"""Text compresses to about a quarter of its size."""

SAFE_REPEATED_CHARS = 2**30
"""Parquet and Excel store a repeated cell once. Repeats cost time but no memory, so they get more room."""

ROW_TOO_LONG = f"the row is longer than the limit of {MAX_ROW_CHARS:,} characters"
DOCUMENT_TOO_LONG = f"the document is longer than the limit of {MAX_DOCUMENT_CHARS:,} characters"


def check_expansion(packed: int, expanded: int, *, repeats: bool = False) -> None:
    """Refuse compressed data that would expand hugely."""
    if expanded > max(SAFE_REPEATED_CHARS if repeats else SAFE_EXPANDED_BYTES, MAX_EXPANSION * packed):
        raise HSANError(
            f"{packed:,} bytes would expand to {expanded:,}, over the limit of {MAX_EXPANSION} times "
            "their size. If the file is sound, save it in a plain format"
        )

"""Users' files: the readers and writers that all commands share.

for row in read_table("pairs.xlsx", Columns(document="body"), required=("event", "document", "label")):
    if isinstance(row, BadRow):
        print(row.error)  # "row 7: unknown label 'CT': ..."
    else:
        print(row.id, row.event, row.label, row.get("truth"))

print(read_document("page.html").text)
"""

from ..disk import replacing
from ..records import Record
from .content import Content
from .documents import read_document
from .header import MissingColumnsError, SeveralSheetsError
from .inputs import Pairs, Rows, as_events, open_rows, read_events
from .records import check_output, read_records, write_records
from .results import Result, keep_columns, write_results
from .rows import BadRow, Columns, Row
from .shapes import (
    CROSSCHECK,
    EVIDENCE,
    PREDICTION,
    SCAN,
    SCORES,
    Shape,
    arrow_schema,
    as_columns,
    with_record_features,
)
from .table import ReadOptions, open_table, parse_rows, read_table
from .text import read_text

__all__ = [
    "CROSSCHECK",
    "EVIDENCE",
    "PREDICTION",
    "SCAN",
    "SCORES",
    "BadRow",
    "Columns",
    "Content",
    "MissingColumnsError",
    "Pairs",
    "ReadOptions",
    "Record",
    "Result",
    "Row",
    "Rows",
    "SeveralSheetsError",
    "Shape",
    "arrow_schema",
    "as_columns",
    "as_events",
    "check_output",
    "keep_columns",
    "open_rows",
    "open_table",
    "parse_rows",
    "read_document",
    "read_events",
    "read_records",
    "read_table",
    "read_text",
    "replacing",
    "with_record_features",
    "write_records",
    "write_results",
]

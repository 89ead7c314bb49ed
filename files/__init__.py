"""Users' files: the one reader and the one writer that all commands share.

for row in read_table("pairs.xlsx", Columns(document="body"), required=("event", "document", "label")):
    if isinstance(row, BadRow):
        print(row.error)  # "row 7: unknown label 'CT': ..."
    else:
        print(row.id, row.event, row.label, row.get("truth"))
"""

from ..disk import replacing
from .records import check_output, read_records, write_records
from .rows import BadRow, Columns, Row
from .shapes import CROSSCHECK, EVIDENCE, PREDICTION, SCORES, Record, Shape
from .table import ReadOptions, open_table, read_table
from .text import read_text

__all__ = [
    "CROSSCHECK",
    "EVIDENCE",
    "PREDICTION",
    "SCORES",
    "BadRow",
    "Columns",
    "ReadOptions",
    "Record",
    "Row",
    "Shape",
    "check_output",
    "open_table",
    "read_records",
    "read_table",
    "read_text",
    "replacing",
    "write_records",
]

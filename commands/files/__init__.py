"""Users' files: the one reader and the one writer that all commands share.

for row in read_table("pairs.xlsx", Columns(document="body"), required=("event", "document", "label")):
    if isinstance(row, BadRow):
        print(row.error)  # "row 7: unknown label 'CT': ..."
    else:
        print(row.id, row.event, row.label, row.get("truth"))
"""

from .rows import BadRow, Columns, Row
from .table import ReadOptions, read_table
from .text import read_text

__all__ = ["BadRow", "Columns", "ReadOptions", "Row", "read_table", "read_text"]

"""Which files of a folder are read, and in what order."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".arrow", ".xlsx", ".xls")
MARKDOWN_SUFFIXES = (".md", ".markdown")
HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
NEVER_TABLE_SUFFIXES = (*MARKDOWN_SUFFIXES, *HTML_SUFFIXES, ".pdf", ".docx")
DOCUMENT_SUFFIXES = (".txt", *NEVER_TABLE_SUFFIXES)  # Excel saves tables as .txt too
SAVED_DATASET_FILES = ("state.json", "dataset_dict.json")

# What systems and programs leave in a folder. "~$" marks Word's lock on an open file.
_HIDDEN = re.compile(r"\.|~\$|(thumbs\.db|desktop\.ini|__macosx|.*\.hsan-partial)$", re.IGNORECASE)
_WINDOWS_HIDDEN = 2
# A browser keeps a saved page's images and frames beside it, in a folder named in the user's language.
_PAGE_PARTS = re.compile(
    r"(.+)[_.-](files|fichiers|dateien|archivos|arquivos|ficheiros|bestanden|file)", re.I
)


def suffix_of(source: str | Path) -> str:
    """Return the suffix that tells the format: ".csv" for "A.CSV.gz"."""
    return Path(str(source).lower().removesuffix(".gz")).suffix


def walk(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield the files in and below `folder`, by name. A folder that cannot be listed is yielded itself."""
    if (real := folder.resolve()) in _above:  # a link that leads back up
        return
    try:
        with os.scandir(folder) as found:
            names = sorted(entry.name for entry in found if not _is_hidden(entry))
    except OSError:
        yield folder
        return
    for name in names:
        path = folder / name
        if not path.is_dir():
            yield path
        elif not _holds_page_parts(path):
            yield from walk(path, _above | {real})


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    if (
        os.name == "nt"
        and getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0) & _WINDOWS_HIDDEN
    ):
        return True
    return bool(_HIDDEN.match(entry.name))


def _holds_page_parts(folder: Path) -> bool:
    """The name alone does not tell, as case_files may be the user's own."""
    if not (match := _PAGE_PARTS.fullmatch(folder.name)):
        return False
    has_page = any(folder.with_name(match[1] + suffix).exists() for suffix in HTML_SUFFIXES)
    return has_page or any(any(folder.glob(pattern)) for pattern in ("*.css", "*.js", "*.js.*"))

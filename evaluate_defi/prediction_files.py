"""A file of predictions from any system, matched to the labelled rows."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import Field, TypeAdapter

from ..errors import HSANError
from ..files import EVIDENCE, SCORES, BadRow, Record, Row, read_table
from ..files.rows import column_key, is_blank, listing
from ..files.shapes import SPAN, unflatten
from ..files.sources import naming
from ..files.terminal import say
from ..files.writers import unguard_formula
from ..labels import ROLES, parse_label
from ..records import TextSpan
from .gold import Gold

# "label" comes last: in a file that also has one of the others, it is the gold label.
_LABEL_COLUMNS = ("prediction", "predicted", "pred", "label")
_PROBABILITIES = TypeAdapter(dict[str, Annotated[float, Field(ge=0, le=1)]])


def read_predictions(source: str, column: str | None, id_column: str, gold: Gold) -> list[Record]:
    """Return a record for each labelled row: by id where both sides have ids, and else by order."""
    table = list(read_table(source, required=(), optional=()))
    guarded = Path(source).suffix.lower() in (".csv", ".tsv")
    present = {key for row in table if isinstance(row, Row) for key in row.cells}
    with naming(source):
        wanted = [column] if column else _LABEL_COLUMNS
        column = next((name for name in wanted if column_key(name) in present), None)
        if column is None:
            raise HSANError(
                f"no column {listing(wanted)}: found {listing(sorted(present))}. "
                "Name it with --prediction-column"
            )
        id_column = id_column if column_key(id_column) in present else "id"
        records = [_record(row, column, guarded) for row in table]
        matched = _match(gold, [_id(row, id_column, guarded) for row in table], records)
    events = ((row["event"], record.get("event", "")) for row, record in zip(gold.rows, matched, strict=True))
    if other := sum(ours.strip() != theirs.strip() for ours, theirs in events if ours and theirs):
        say(f"{other:,} predictions name another event than their row. Are they for this table?")
    return matched


def _match(gold: Gold, ids: Sequence[str | None], records: list[Record]) -> list[Record]:
    wanted, given = [str(row["id"]) for row in gold.rows], [name for name in ids if name is not None]
    # A table without ids is matched by row number only if the predictions' ids are row numbers, as ours are.
    by_id = given and given != wanted and (gold.has_ids or set(given) <= set(wanted))
    if not by_id:
        if len(records) != len(wanted):
            raise HSANError(
                f"{len(records):,} predictions for {len(wanted):,} rows. Give one each, or use ids in both"
            )
        return records
    for side, names in (("predictions", given), ("labelled rows", wanted)):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise HSANError(f"the {side} repeat the ids {listing(repeated)}. Make them unique")
    unknown = set(given) - set(wanted)
    if len(unknown) == len(given):
        raise HSANError(
            f"no id matches: it has {listing(given[:3])}, and the labelled rows have {listing(wanted[:3])}. "
            "To match by order, remove its id column"
        )
    if unknown:
        say(f"{len(unknown):,} predictions are for no row, and are ignored: {listing(sorted(unknown))}")
    found = dict(zip(ids, records, strict=True))
    return [found.get(name, {"error": "there is no prediction for it"}) for name in wanted]


def _id(row: Row | BadRow, column: str, guarded: bool) -> str | None:
    if isinstance(row, BadRow) or is_blank(value := _cell(row, column, guarded)):
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _cell(row: Row, column: str, guarded: bool) -> Any:
    return unguard_formula(row.get(column)) if guarded else row.get(column)


def _record(row: Row | BadRow, column: str, guarded: bool) -> Record:
    """Only the label is required. Other fields are kept if they have the form that `hsan predict` writes."""
    if isinstance(row, BadRow):
        return {"error": row.error}
    if is_blank(row.get(column)):
        return {"error": str(row.get("error") or "its prediction is blank")}
    try:
        record: dict[str, Any] = {"label": parse_label(str(row.get(column)))}
    except HSANError as error:
        return {"error": str(error)}
    if isinstance(event := _cell(row, "event", guarded), str):
        record["event"] = event
    with suppress(KeyError, ValueError):
        record["scores"] = _PROBABILITIES.validate_python(unflatten(row.get, {"scores": SCORES})["scores"])
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        record["evidence"] = list(map(_span, unflatten(row.get, {"evidence": EVIDENCE})["evidence"]))
    for role in ROLES:
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            record[role] = _span(unflatten(lambda name: _cell(row, name, guarded), {role: SPAN})[role])
    return cast(Record, record)


def _span(span: dict[str, Any]) -> TextSpan:
    return {"start": int(span["start"]), "end": int(span["end"]), "text": str(span.get("text", ""))}

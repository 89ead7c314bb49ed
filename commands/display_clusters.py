"""The results of `crosscheck` on a terminal: each event's summary, and then its documents."""

from collections.abc import Iterable, Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..files import Result
from ..records import OtherSpan, Record
from ..summary_trucidator import Disagreement, Summary, summarise
from .display import label_text, one_line, scores_text, show_prediction

_SIDES = {"yes": ("CT+",), "no": ("CT-",), "maybe": ("PS+", "PS-"), "nothing": ("Uu",)}
_QUOTE_CHARS = 240
_MAX_NAMES = 12
_MAX_CONFLICTS = 20


def show_clusters(results: Iterable[Result]) -> None:
    records = [record for _, own in results for record in own]
    console = Console(highlight=False)
    for summary in summarise(records):
        console.print(Text(one_line(summary.event), "bold"))
        for part in (*_summary(summary), Text(), *_documents(summary.records)):
            console.print(Padding(part, (0, 0, 0, 4), expand=False))
        console.print()
    for record in records:
        if "error" in record:
            show_prediction(record, "")


def _summary(summary: Summary) -> Iterator[RenderableType]:
    yield Text.assemble(summary.verdict, "  ", label_text(summary.label))
    yield scores_text(summary.scores)
    if summary.note:
        yield Text(summary.note, "italic")
    for side, labels in _SIDES.items():
        if records := summary.stating(*labels):
            yield Text.assemble((f"Says {side}: ", "dim"), _names(record["id"] for record in records))
    if disagreements := summary.disagreements:
        yield _conflicts(disagreements[:_MAX_CONFLICTS])
        if len(disagreements) > _MAX_CONFLICTS:
            yield Text(
                f"and {len(disagreements) - _MAX_CONFLICTS:,} more conflicts: -o writes them all", "dim"
            )


def _conflicts(disagreements: list[Disagreement]) -> Table:
    table = Table("Conflict", "One side", "The other", show_lines=True, header_style="dim")
    for kind, (first, *others) in disagreements:
        rest = Text("\n").join(map(_side, others)) if others else Text("no trusted document says this", "dim")
        table.add_row(kind, _side(first), rest)
    return table


def _side(spans: list[OtherSpan]) -> Text:
    """The first document's words, with all who say the like."""
    return Text.assemble(_quote(spans[0]["text"]), "\n", (_names(span["id"] for span in spans), "dim"))


def _documents(records: Iterable[Record]) -> Iterator[RenderableType]:
    for record in records:
        stated, chance = record["stated"], record["hallucination"]
        yield Text.assemble(
            (_names([record["id"]]), "bold"),
            " states ",
            label_text(stated["label"]),
            f" of “{one_line(record['event'])}”" if record.get("negated") else "",
            (f"  hallucination {chance:.2f}", "bold red" if chance > 0.5 else "dim"),
        )
        for span in stated["evidence"][:1]:
            yield Padding.indent(_quote(span["text"]), 4)


def _quote(text: str) -> Text:
    return Text(one_line(text[:_QUOTE_CHARS]) + "…" * (len(text) > _QUOTE_CHARS))


def _names(ids: Iterable[str | int]) -> str:
    """A bare number would read as a count."""
    names = [f"document {id}" if str(id).isdigit() else one_line(str(id)) for id in dict.fromkeys(ids)]
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more

"""A scan as people read it on a terminal: first what each document denies and hedges, then its facts."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from ..files import Result, Row
from ..labels import MEANINGS
from ..records import Record
from .display import evidence_text, label_text, one_line, roles_text, show_prediction

_ORDER = ("CT-", "PS-", "PS+", "Uu", "CT+")


def show_scans(results: Iterable[Result], labels: Sequence[str] | None = None) -> None:
    """`labels` are those that were kept, if not all."""
    console = Console(highlight=False)
    nothing = f"no events labelled {' or '.join(labels)}" if labels else "no events"
    for row, records in results:
        if not isinstance(row, Row) or any("error" in record for record in records):
            show_prediction(records[0], "")
            continue
        counts = Counter(record["label"] for record in records)
        tally = ", ".join(f"{counts[label]} {MEANINGS[label]}" for label in _ORDER if counts[label])
        console.print(Text.assemble((one_line(str(row.id)), "bold"), (f"  {tally or nothing}", "dim")))
        for record in sorted(records, key=lambda record: _ORDER.index(record["label"])):
            heading, *details = _lines(record, row.document)
            console.print(Padding.indent(heading, 2))
            for line in details:
                console.print(Padding.indent(line, 6))
        console.print()


def _lines(record: Record, document: str) -> list[Text]:
    """A fact takes one line. Any other event also shows the sentence that decides it."""
    label = record["label"]
    heading = Text.assemble(label_text(label), (f" {record['scores'][label]:.2f}  ", "dim"))
    heading.append(one_line(record["event"]), "" if label == "CT+" else "bold")
    roles = roles_text(record)
    if label == "CT+":
        return [Text("   ").join(filter(None, (heading, roles)))]
    evidence = [evidence_text(span, document, record) for span in record["evidence"][:1]]
    return [heading, *evidence, *filter(None, [roles])]

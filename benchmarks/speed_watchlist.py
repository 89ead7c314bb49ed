"""What events cost that a document does not speak of."""

import statistics
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from ..dataset_scripts.features import CorpusRow
from ..prediction_hsan import Predictor
from .timing import seconds, unseen

EVENTS, ARTICLES = 50, 40
LONG_DOCUMENT_CHARS = 100_000
_LONG_EVENTS = 5  # of each kind


def watchlist_rates(model: Predictor, rows: Sequence[CorpusRow]) -> tuple[float, float]:
    """Pairs a second: for every event in every article, and for each event in its own article."""
    events, documents = ([row[key] for row in rows[:EVENTS]] for key in ("event", "document"))
    model.predict(events, documents)
    related = seconds(lambda: model.predict(unseen(events), unseen(documents)))
    grid = [(event, document) for document in unseen(documents[:ARTICLES]) for event in events]
    whole = seconds(lambda: model.predict([event for event, _ in grid], [document for _, document in grid]))
    return len(grid) / whole, len(events) / related


def long_document_costs(model: Predictor, rows: Sequence[CorpusRow]) -> tuple[float, float]:
    """Seconds for one absent event, and for one present event, in a long document that is new each time."""
    lengths = accumulate(len(row["document"]) for row in rows)
    inside = [row for row, length in zip(rows, lengths, strict=True) if length <= LONG_DOCUMENT_CHARS]
    document = "\n\n".join(row["document"] for row in inside)

    def cost(chosen: Sequence[CorpusRow]) -> float:
        calls = (partial(model.predict, row["event"], unseen([document])[0]) for row in chosen)
        return statistics.mean(map(seconds, calls))

    cost(inside[:1])  # a lone row opens sessions of its own
    return cost(rows[-_LONG_EVENTS:]), cost(inside[:: len(inside) // _LONG_EVENTS][:_LONG_EVENTS])

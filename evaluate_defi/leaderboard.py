"""Results on the same data, ranked and tested against the best, as Markdown."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..labels import SCORED_LABELS
from .bootstrap import paired_p
from .paper_scores import HEADER, PUBLISHED
from .results import METRICS, Result, read_results
from .tables import escape_markdown, markdown_table, percent

_F1 = ("macro_f1", "micro_f1", *(f"f1_{label}" for label in SCORED_LABELS))
_LEGEND = (
    "Scores are percentages, with 95% bootstrap intervals by cluster. *p* tests a model's MacF against the "
    "best one's: two-sided, paired, and not corrected for the number of models."
)
_REIMPLEMENTED = "A reimplementation is our reading of a published system, and not its authors' code."
_PAPERS_NOTE = (
    "These are the papers' own figures, on other data. They were not measured here, and cannot be compared "
    "with the tables above."
)


def leaderboard_markdown(results: Iterable[Result] | None = None, *, published: bool = True) -> str:
    """A table for each set of data, and then the papers' figures. By default, of the package's results."""
    boards = defaultdict(list)
    for result in read_results() if results is None else results:
        boards[result.data.digest].append(result)
    blocks = ["## Leaderboard", _LEGEND]
    if any(result.model.reimplements for board in boards.values() for result in board):
        blocks.append(_REIMPLEMENTED)
    for board in sorted(boards.values(), key=lambda board: board[0].data.title):
        data = board[0].data
        blocks += [
            f"### {escape_markdown(data.title)}",
            f"{data.rows:,} rows in {data.clusters:,} clusters; digest `{data.digest[:12]}`.",
            _ranking(board),
        ]
    if published:
        blocks += ["## Published figures", _PAPERS_NOTE]
        for title, rows in PUBLISHED.items():
            blocks += [f"### {title}", markdown_table(HEADER, rows)]
    return "\n\n".join(block.rstrip() for block in blocks) + "\n"


def _ranking(board: Sequence[Result]) -> str:
    ranked = sorted(board, key=lambda result: (-result.scores["macro_f1"], result.model.name))
    table = []
    for result in ranked:
        scores, best = result.scores, ranked[0]
        tested = result is not best and result.data.clusters > 1
        table.append(
            [
                escape_markdown(result.model.title),
                *(percent(scores[key], result.intervals.get(key)) for key in _F1[:2]),
                *(percent(scores.get(key)) for key in (*_F1[2:], "ece", "evidence_overlap")),
                f"{result.unjudged:,}",
                f"{paired_p(best.resamples, result.resamples):.3f}" if tested else "–",
            ]
        )
    return markdown_table(
        ["Model", *(METRICS[key] for key in _F1), "ECE", "Evidence", "Unjudged", "p"], table
    )

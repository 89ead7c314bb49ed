"""The package's results, for someone who has not met the measures or the data."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ..evaluate_defi.bootstrap import paired_p
from ..evaluate_defi.paper_scores import HEADER, PUBLISHED
from ..evaluate_defi.results import Data, Result, read_results
from ..files.report import TEMPLATES

_TEMPLATE = Path(__file__).with_name("templates") / "leaderboard.html"
_SIGNIFICANCE = 0.05
_ABOUT = {
    "rumours": "English news articles on rumours. People labelled whether each is for the claim, "
    "against it, or only reports it, which counts as possible.",
    "umr_chinese": "Chinese news, in which people labelled how certain the writer is of each event.",
    "uds_ih2": "English web text, in which people labelled whether each event happened.",
}


class Board(NamedTuple):
    data: Data
    about: str
    ranked: list[Result]
    close: list[Result]
    """Those that the winner does not beat by more than chance."""


def render_leaderboard(model: str) -> str:
    """`model` is the one behind the page."""
    by_data = defaultdict(list)
    for result in read_results():
        by_data[result.data.digest].append(result)
    boards = sorted(map(_board, by_data.values()), key=lambda board: board.data.title)
    return TEMPLATES.from_string(_TEMPLATE.read_text("utf-8")).render(
        model=model,
        is_measured=any(result.model.name == model for board in boards for result in board.ranked),
        boards=boards,
        published=PUBLISHED,
        published_header=HEADER,
    )


def _board(results: list[Result]) -> Board:
    best, *rest = sorted(results, key=lambda result: (-result.scores["macro_f1"], result.model.name))
    close = [result for result in rest if paired_p(best.resamples, result.resamples) >= _SIGNIFICANCE]
    return Board(best.data, _ABOUT.get(best.data.name, ""), [best, *rest], close)

"""Made-up clusters, with the verdict that common sense gives them.

Among checked rumours a denial nearly always wins, as a claim is checked because someone doubts it. In other
news it does not. These clusters keep the graphs from learning that.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..labels import LABELS
from ..records import Record
from ..speakers_trucidator import Speaker
from ..witnesses_trucidator import Cluster
from .clusters import LabelledCluster, StandIn, sure_scores

_VOICES = {
    "report": ("CT+", [Speaker(), Speaker(named=True), Speaker(named=True, authority=True, confirms=True)]),
    "hedge": ("PS+", [Speaker(), Speaker(named=True, anonymous=True)]),
    "doubt": ("PS-", [Speaker(), Speaker(named=True, authority=True)]),
    "denial": ("CT-", [Speaker(), Speaker(named=True)]),
    "official denial": ("CT-", [Speaker(named=True, authority=True)]),
    "bare denial": (
        "CT-",
        [
            Speaker(named=True, bare=True),
            Speaker(named=True, bare=True, party=True),
            Speaker(named=True, bare=True, party=True, debunks=True, debunks_elsewhere=True),
        ],
    ),
    "debunking": (
        "CT-",
        [Speaker(debunks=True, debunks_elsewhere=True, authority=both) for both in (False, True)],
    ),
}


class Scenario(NamedTuple):
    """The fewest and most reports of each voice, and the probability of CT+, CT-, PS+ and PS-."""

    voices: dict[str, tuple[int, int]]
    verdict: tuple[float, float, float, float]


SCENARIOS = (
    Scenario({"report": (2, 8)}, (1, 0, 0, 0)),
    Scenario({"report": (2, 6), "hedge": (1, 2)}, (0.9, 0, 0.1, 0)),
    Scenario({"hedge": (2, 10)}, (0, 0, 0.9, 0.1)),
    Scenario({"doubt": (2, 4)}, (0, 0, 0, 1)),
    Scenario({"denial": (2, 5)}, (0, 1, 0, 0)),
    Scenario({"report": (3, 4), "bare denial": (1, 1)}, (0.93, 0.07, 0, 0)),
    Scenario({"report": (2, 12), "bare denial": (1, 2)}, (0.93, 0.07, 0, 0)),
    Scenario({"report": (1, 1), "bare denial": (1, 1)}, (0.6, 0.4, 0, 0)),
    Scenario({"report": (1, 1), "denial": (1, 1)}, (0.5, 0.5, 0, 0)),
    Scenario({"report": (2, 2), "denial": (2, 2)}, (0.5, 0.5, 0, 0)),
    Scenario({"report": (3, 3), "denial": (1, 1)}, (0.85, 0.15, 0, 0)),
    Scenario({"report": (3, 8), "denial": (1, 1)}, (0.85, 0.15, 0, 0)),
    Scenario({"report": (4, 10), "official denial": (1, 1)}, (0.75, 0.25, 0, 0)),
    Scenario({"report": (1, 1), "official denial": (1, 1)}, (0.35, 0.65, 0, 0)),
    Scenario({"report": (15, 20), "debunking": (1, 1)}, (0.75, 0.25, 0, 0)),
    Scenario({"report": (1, 1), "denial": (3, 8)}, (0.05, 0.95, 0, 0)),
    Scenario({"report": (1, 2), "hedge": (0, 3), "debunking": (1, 2)}, (0.1, 0.9, 0, 0)),
)


_WORDINGS = (
    (
        "A bus crash near the border injured {} passengers, rescuers said.",
        "Rescuers say that {} passengers were injured when a bus crashed.",
        "The bus crashed near the border, and {} passengers were injured.",
        "After the crash, {} passengers from the bus were treated for injuries.",
    ),
    (
        "A {}-year-old woman won the city's marathon.",
        "The marathon was won by a {}-year-old woman from the suburbs.",
        "Crowds cheered as a {}-year-old woman won the race.",
        "The winner, a {}-year-old woman, had never run a marathon.",
    ),
    (
        "这起车祸造成{}人受伤，伤者已送医。",
        "据了解，车祸中共有{}人受伤。",
        "高速公路发生车祸，{}人受伤，道路一度封闭。",
        "救援人员表示，有{}人受伤，车祸原因正在调查。",
    ),
)
# By how many reports give the other value: the chance that the odd one is wrong, and that one of those is.
_ODD_ONE_OUT = {1: (0.42, 0.42), 2: (0.8, 0.08), 3: (0.9, 0.03)}


def scenario_clusters(count: int, stand_in: StandIn, rng: random.Random) -> Iterator[LabelledCluster]:
    """Two thirds dispute a stance, and the rest a detail."""
    yield from _stances(count - count // 3, stand_in, rng)
    for _ in range(count // 3):
        others, are_copies = rng.choice(list(_ODD_ONE_OUT)), rng.random() < 0.4
        wordings = rng.sample(rng.choice(_WORDINGS), 1 + others)
        values = rng.sample(range(18, 70), 2)
        rows = [
            {
                "event": wordings[0].format(""),
                "document": wordings[0 if are_copies else place].format(values[place > 0]),
                "label": "CT+",
                "verdict": [1, 0, 0, 0, 0],
                "wrong_detail": _ODD_ONE_OUT[others][place > 0],
            }
            for place in range(1 + others)
        ]
        articles = [stand_in.article(row, rng) for row in rows]
        for article in articles:
            article.report = replace(article.report)
            article.report.signature = [b"one story"] if are_copies else []
            article.stated = _plainly(article.stated, "CT+", rng)
        yield LabelledCluster(Cluster(articles, stand_in.processor.config), rows)


def _plainly(stated: Record, label: str, rng: random.Random) -> Record:
    return {
        **stated,
        "label": label,
        "scores": dict(zip(LABELS, sure_scores(label, rng).tolist(), strict=True)),
    }


def _stances(count: int, stand_in: StandIn, rng: random.Random) -> Iterator[LabelledCluster]:
    """A document's graph is that of a plain text of one to four sentences. Its words play no part."""
    for number in range(count):
        scenario, articles, rows = SCENARIOS[number % len(SCENARIOS)], [], []
        for voice, sizes in scenario.voices.items():
            label, speakers = _VOICES[voice]
            for _ in range(rng.randint(*sizes)):
                text = " ".join(["It happened.", *["People talked."] * rng.randrange(4)])
                row = {
                    "event": "It happened",
                    "document": text,
                    "label": label,
                    "verdict": [*scenario.verdict, 0],
                }
                article = stand_in.article(row, rng)
                article.report, article.speaker = replace(article.report), rng.choice(speakers)
                article.report.signature = []  # nobody's copy
                article.stated = _plainly(article.stated, label, rng)
                articles.append(article)
                rows.append(row)
        yield LabelledCluster(Cluster(articles, stand_in.processor.config), rows)

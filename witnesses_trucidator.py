"""A cluster's articles as witnesses: which are independent, and how much of a voice each has."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .clustering_trucidator import Article
from .conflicts_trucidator import Comparison, Dispute, order_in_time
from .text_details import find_details
from .text_duplicates import group_by_shared_key

if TYPE_CHECKING:
    from .configuration_trucidator import TrucidatorConfig

_LATER = 2.0  # the voice of a side that spoke only after the other had finished
_OUTDATED = 0.1
_MIN_CROWD, _FULL_CROWD = 2, 6  # how many other witnesses it takes for their silence to mean anything


class Novelty(NamedTuple):
    """How much of a report no independent one has.

    Attributes:
        details, words: The shares of its details, and of its wording.
        amount: The log of the number of such details.
        length: The log of its length in hundreds of tokens.
        crowd: From 0 to 1: whether there are enough other witnesses to tell.
    """

    details: float
    words: float
    amount: float
    length: float
    crowd: float


class Cluster:
    """Articles on one event.

    Attributes:
        event: In its main wording.
        copies: For each article, a number that it shares with its near-duplicates.
        witnesses: The same, shared also with the other articles of its outlet.
        sources: The same, shared with those copies that state the same thing. Each is one node.
        speaking: For each source, the article that stands for it.
    """

    def __init__(self, articles: Sequence[Article], config: "TrucidatorConfig") -> None:
        self.articles, self.config = list(articles), config
        self.event = next((each for each in articles if not each.negated), articles[0]).stated["event"]
        reports = [article.report for article in articles]
        signatures = [report.signature if config.merge_duplicates else [] for report in reports]
        self.copies = group_by_shared_key(signatures)
        self.witnesses = group_by_shared_key(
            [
                [copy, *filter(None, [report.source])]
                for copy, report in zip(self.copies, reports, strict=True)
            ]
        )
        self.sources = group_by_shared_key(
            [
                [(version, key) for key in signature]
                for version, signature in zip(map(self._version, articles), signatures, strict=True)
            ]
        )
        ordered = sorted(range(len(articles)), key=lambda number: reports[number].document.text, reverse=True)
        speaking = {self.sources[number]: number for number in ordered}
        self.speaking = [speaking[source] for source in range(len(speaking))]

    def __len__(self) -> int:
        return len(self.articles)

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison([article.report for article in self.articles], self.copies, self.witnesses)

    @cached_property
    def disputes(self) -> list[list[Dispute]]:
        """For each article."""
        return [self.comparison.disputes(number) for number in range(len(self))]

    @cached_property
    def has_trusted_word(self) -> bool:
        return any(article.report.trusted and article.side for article in self.articles)

    @cached_property
    def disputed(self) -> bool:
        """An outlet that takes back its own report is no dispute."""
        yes, no = ({each.report.source for each in self.articles if each.side == side} for side in (1, -1))
        return bool(yes and no) and (None in yes | no or len(yes | no) > 1)

    @cached_property
    def updates(self) -> list[int]:
        """For each article, 1 if it updates a figure that the event gives, -1 if it gives the old one."""
        figures = {(detail.type, detail.value) for detail in find_details(self.event)}

        def in_event(article: int, number: int) -> bool:
            detail = self.articles[article].report.details[number].detail
            return (detail.type, detail.value) in figures

        return [
            next(
                (
                    dispute.update
                    for dispute in disputes
                    if dispute.update and (in_event(number, dispute.detail) or in_event(*dispute.rivals[0]))
                ),
                0,
            )
            for number, disputes in enumerate(self.disputes)
        ]

    @cached_property
    def voices(self) -> list[float]:
        """For each source, how many witnesses it counts as, before the graphs weigh what it says."""
        articles = [self.articles[number] for number in self.speaking]
        heard = [
            (article.report.trusted or not self.has_trusted_word) and not self._taken_back(article)
            for article in articles
        ]
        keys = [(self.witnesses[n], article.side) for n, article in zip(self.speaking, articles, strict=True)]
        shared = Counter(key for key, counts in zip(keys, heard, strict=True) if counts)
        # Many reports of one party's denial are little more than one.
        echoes = defaultdict(set)
        for key, article in zip(keys, articles, strict=True):
            echoes[article.speaker.name, article.speaker.bare, article.side].add(key)
        dates = ([each.report.date for each in self.articles if each.side == side] for side in (1, -1))
        later_side = order_in_time(*dates)

        voices = []
        for number, article, key, counts in zip(self.speaking, articles, keys, heard, strict=True):
            voice = 1 / shared[key] if counts else 0.0
            if article.speaker.bare and article.stated["label"] in ("CT-", "PS-"):
                voice /= math.sqrt(len(echoes[article.speaker.name, True, article.side]))
            elif later_side and article.side == later_side:
                voice *= _LATER
            voices.append(voice * (_OUTDATED if self.updates[number] < 0 else 1))
        return voices

    @cached_property
    def only_voice(self) -> Article | None:
        """The article whose word stands, if no independent one that counts takes a side."""
        heard = [number for number, voice in zip(self.speaking, self.voices, strict=True) if voice]
        taking_sides = [number for number in heard if self.articles[number].side]
        if len({(self.witnesses[number], self.articles[number].side) for number in taking_sides}) > 1:
            return None
        return min((self.articles[number] for number in taking_sides or heard), key=clearest_first)

    def novelty(self, number: int) -> Novelty:
        report = self.articles[number].report
        crowd = (max(self.witnesses) - _MIN_CROWD) / (_FULL_CROWD - _MIN_CROWD)
        if crowd <= 0 or not len(report.document):
            return Novelty(0, 0, 0, 0, 0)
        index, unbacked = report.chooser.index(report.document), len(self.comparison.unbacked(number))
        alone = [
            self._witnesses_of_token[row] == {self.witnesses[number]} for row in index.tokens.rows.tolist()
        ]
        return Novelty(
            details=unbacked / (1 + len(report.details)),
            words=float(index.weights @ alone / index.weights.sum()),
            amount=math.log1p(unbacked) / 3,
            length=min(1.0, math.log(len(index.tokens.places) / 100)),
            crowd=min(1.0, crowd),
        )

    @cached_property
    def _witnesses_of_token(self) -> dict[int, set[int]]:
        found = defaultdict(set)
        for number in self.speaking:
            if len((report := self.articles[number].report).document):
                for row in report.chooser.index(report.document).tokens.rows.tolist():
                    found[row].add(self.witnesses[number])
        return found

    def _version(self, article: Article) -> object:
        """What copies must share, to be one node."""
        report = article.report
        if not self.config.tallies:
            return article.label
        if article.claims or report.trusted:
            return article.row
        return hash((article.label, report.date, *(detail.value for detail, _ in report.details)))

    def _taken_back(self, article: Article) -> bool:
        """Whether its outlet took the other side later."""
        report = article.report
        latest = self._latest.get((report.source, -article.side))
        return bool(article.side and report.date and latest and latest > report.date.timestamp())

    @cached_property
    def _latest(self) -> dict[tuple[str | None, int], float]:
        dated = [each for each in self.articles if each.report.source]
        times = [
            (each.report.date.timestamp(), each.report.source, each.side)
            for each in dated
            if each.report.date
        ]
        return {(source, side): time for time, source, side in sorted(times)}


def clearest_first(article: Article) -> tuple[bool, float, str]:
    return not article.report.trusted, -round(float(article.scores.max()), 3), str(article.report.id)

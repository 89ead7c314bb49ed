"""Rows to clusters: grouping them, finding their event, and reading each document."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from .claims_trucidator import check_claims
from .clustering_trucidator import Article, align_events, name_clusters
from .decoding_hsan import Reading
from .errors import HSANError
from .graphs_trucidator import document_graph
from .headline_trucidator import main_event
from .prediction_hsan import Predictor
from .records import Record
from .reports_trucidator import Report, cell
from .speakers_trucidator import find_speaker
from .witnesses_trucidator import Cluster

if TYPE_CHECKING:
    from .configuration_trucidator import TrucidatorConfig

Errors = dict[int, Record]
"""By their rows' places in the input."""


class TrucidatorProcessor:
    def __init__(self, reader: Predictor, config: "TrucidatorConfig") -> None:
        self.reader, self.config = reader, config

    def clusters(self, rows: Sequence[Mapping], errors: Errors) -> Iterator[Cluster]:
        """Read one cluster at a time. A row that cannot be judged goes into `errors`."""
        names, groups = name_clusters(rows, self.reader.processor.chooser), defaultdict(list)
        for number, name in enumerate(names):
            groups[str(name)].append(number)
        for numbers in groups.values():
            if not (articles := self._read({number: rows[number] for number in numbers}, names, errors)):
                continue
            for part in align_events(articles, self.reader) if self.config.align_events else [articles]:
                self._check_claims(part, articles)
                yield Cluster(part, self.config)

    def article(
        self, number: int, row: Mapping, cluster: str | int, report: Report, reading: Reading
    ) -> Article:
        stated = self.reader.record(reading)
        given = cell(row, "triggers")
        triggers = [] if given is None else [(item["start"], item["end"]) for item in given]
        graph = document_graph(reading, triggers, self.config.use_speakers)
        speaker = find_speaker(stated, report.document.text)
        return Article(number, cluster, report, stated, graph, speaker, cell(row, "event") is not None)

    def report(self, number: int, row: Mapping) -> Report:
        processor, text = self.reader.processor, cell(row, "document")
        processor.check("Any event", "" if text is None else text)
        return Report.of_row(row, _id_of(number, row), processor.index(text), processor.chooser)

    def _read(self, rows: dict[int, Mapping], names: list[str | int], errors: Errors) -> list[Article]:
        def refuse(number: int, error: object) -> None:
            errors[number] = {"id": _id_of(number, rows[number]), "error": str(error)}

        reports, events = {}, {}
        for number, row in rows.items():
            try:
                report = self.report(number, row)
                if (event := cell(row, "event")) is not None:
                    self.reader.processor.check(event, report.document.text)
                    events[number] = event
            except HSANError as error:
                refuse(number, error)
            else:
                reports[number] = report
        shared = (
            self._shared_event(list(reports.values()), list(events.values()))
            if reports.keys() - events
            else ""
        )
        readings = self.reader.read(
            [events.get(number, shared) for number in reports],
            [report.document.text for report in reports.values()],
            states=self.config.use_states,
        )
        articles = []
        for (number, report), reading in zip(reports.items(), readings, strict=True):
            if isinstance(reading, HSANError):
                refuse(number, reading if shared or number in events else "the document has no text to read")
            else:
                articles.append(self.article(number, rows[number], names[number], report, reading))
        return articles

    def _shared_event(self, reports: list[Report], given: list[str]) -> str:
        """The event for rows that have none: the commonest of the others', or else the story's main one."""
        if given:
            return Counter(sorted(given)).most_common(1)[0][0]
        return main_event(self.reader, reports) or ""

    def _check_claims(self, part: list[Article], cluster: list[Article]) -> None:
        """A trusted document that came with no event is a source for every event of its cluster."""
        trusted = [each for each in part if each.report.trusted]
        trusted = trusted or [each for each in cluster if each.report.trusted and not each.has_event]
        sources = [each.report for each in trusted if len(each.report.document)]
        for article in part if sources else ():
            if not article.report.trusted:
                article.claims = check_claims(self.reader, article.report, sources)


def _id_of(number: int, row: Mapping) -> str | int:
    return number + 1 if (name := cell(row, "id")) is None else name

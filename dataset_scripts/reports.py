"""Corpora for cross-checking: reports clustered by story, and summaries beside their articles."""

import re
from collections.abc import Iterator
from pathlib import Path

from datasets import Features, Value

from ..disk import digest
from ..runtime.names import DATA
from .builder import CorpusBuilder
from .corpus_files import Source, read_json_lines
from .features import TEXT, CorpusRow
from .rumours import is_validation_claim

REPORTS = Features({"id": TEXT, "cluster": TEXT, "document": TEXT})


class EcbBuilder(CorpusBuilder):
    """A topic has two stories of one kind, such as two earthquakes. Every fourth topic is the test split."""

    FEATURES = REPORTS

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for entry in read_json_lines(source.paths[0]):
            if (int(re.split(r"\D", entry["cluster"])[0]) % 4 == 0) == (source.split == "test"):
                yield {name: entry[name] for name in REPORTS}


class IncidentsBuilder(CorpusBuilder):
    """Half of the incidents guide settings, and half test them. None is for training."""

    FEATURES = Features({**REPORTS, "source": TEXT, "date": TEXT})

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for entry in read_json_lines(source.paths[0]):
            if (int(digest([entry["cluster"]]), 16) % 2 == 0) == (source.split == "test"):
                yield {name: entry[name] for name in self.FEATURES}


class ChineseNewsBuilder(CorpusBuilder):
    """Each article is a story of its own."""

    FEATURES = REPORTS

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for number, entry in enumerate(read_json_lines(source.paths[0])):
            if (number % 5 == 0) == (source.split == "validation"):
                yield {"id": str(number), "cluster": f"news_zh-{number}", "document": entry["text"]}


class QagsBuilder(CorpusBuilder):
    """A row for each sentence of a summary, which is `faithful` if most of its judges said so."""

    FEATURES = Features({**REPORTS, "summary": TEXT, "faithful": Value("bool")})

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for number, entry in enumerate(read_json_lines(source.paths[0])):
            if ("train", "train", "validation", "test")[number % 4] != source.split:
                continue
            cluster = f"{source.paths[0].stem}-{number}"
            for place, sentence in enumerate(entry["summary_sentences"]):
                votes = [vote["response"] == "yes" for vote in sentence["responses"]]
                yield {
                    "id": f"{cluster}.{place}",
                    "cluster": cluster,
                    "document": entry["article"],
                    "summary": sentence["sentence"],
                    "faithful": 2 * sum(votes) > len(votes),
                }


class EditedSummariesBuilder(CorpusBuilder):
    """Model-written summaries of QAGS's XSum articles: each as written, and with one fact changed."""

    FEATURES = QagsBuilder.FEATURES

    def locate(self, data_dir: Path | None) -> list[Source]:
        sources = super().locate(data_dir)
        return [source._replace(paths=(*source.paths, DATA / "summaries.jsonl")) for source in sources]

    def read(self, source: Source) -> Iterator[CorpusRow]:
        articles, entries = map(list, map(read_json_lines, source.paths))
        for entry in entries:
            if (entry["article"] % 2 == 0) != (source.split == "validation"):
                continue
            for place, summary in enumerate([entry["summary"], *entry["changed"]]):
                name, article = f"{entry['article']}.{place}", articles[entry["article"]]["article"]
                yield {
                    "id": name,
                    "cluster": name,
                    "document": article,
                    "summary": summary,
                    "faithful": place == 0,
                }


class RewritesBuilder(CorpusBuilder):
    """Each takes a stance on a claim, its `cluster`. None of it is news."""

    FEATURES = Features({**REPORTS, "label": TEXT})

    def locate(self, data_dir: Path | None) -> list[Source]:
        return [
            Source(split, "rewrites.jsonl", (DATA / "rewrites.jsonl",)) for split in ("train", "validation")
        ]

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for number, entry in enumerate(read_json_lines(source.paths[0])):
            if is_validation_claim(entry["claim"]) == (source.split == "validation"):
                yield {
                    "id": f"rewrite-{number}",
                    "cluster": entry["claim"],
                    "document": entry["fabrication"],
                    "label": entry["label"],
                }

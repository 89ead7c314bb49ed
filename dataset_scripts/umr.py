"""Chinese UMR: the author's stance on each event word, as (event, document, label) rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import penman

from ..errors import HSANError
from .builder import CorpusBuilder
from .corpus_files import Source
from .detokenize import Text, join
from .event_words import event_word
from .features import BY_OFFSETS, FACTUALITY, TAGGED, CorpusRow
from .umr_clauses import NoClause, Sentence

STRENGTHS = {
    "full-affirmative": "CT+",
    "full-negative": "CT-",
    "partial-affirmative": "PS+",
    "neutral-affirmative": "PS+",
    "partial-negative": "PS-",
    "neutral-negative": "PS-",
    "unspecified": "Uu",
}

_AUTHOR_EDGE = re.compile(r"\(author\s+:([a-z-]+)\s+(\w+)\s*\)")
_STANCE_EDGE = re.compile(rf"\((\w+)\s+:(?:{'|'.join(STRENGTHS)})\s+(\w+)\s*\)")
_BLOCK = re.compile(
    r"^Words:([^\n]*).*?^# sentence level graph:(.*?)^# alignment:(.*?)^# document level annotation:",
    re.MULTILINE | re.DOTALL,
)
_ALIGNMENT = re.compile(r"^(\w+) ?: *(.*)", re.MULTILINE)


class UmrBuilder(CorpusBuilder):
    """A file is a document and a cluster. `umr_clauses` words the events."""

    FEATURES = FACTUALITY

    def read(self, source: Source) -> Iterator[CorpusRow]:
        content = source.paths[0].read_text(encoding="utf-8-sig")
        name = Path(source.name).stem
        if not (stances := _author_labels(content)):  # such as upstream's 0025, whose graph is broken too
            self.report("files left out, as they have no author edge", name)
            return
        text = Text()
        homes = {}
        for sentence in _sentences(content):
            span = text.add(join(sentence.words))
            homes.update(dict.fromkeys(sentence.nodes, (sentence, span)))
        document = str(text)

        mentions = defaultdict(list)
        for variable, labels in stances.items():
            row_id = f"{name}-{variable}"
            if len(labels) > 1 or (label := labels.pop()) is None or variable not in homes:
                self.report("edges left out, as they give no one label to a node of the graph", row_id)
                continue
            sentence, span = homes[variable]
            try:
                mentions[sentence.clause(variable, label)].append((row_id, label, span))
            except NoClause as reason:
                self.report(f"events left out, as {reason}", row_id)

        for event, group in mentions.items():
            ids, verdicts, spans = zip(*group, strict=True)
            if len(set(verdicts)) > 1:
                for row_id in ids:
                    self.report("events left out, as the same words have another label", row_id)
                continue
            for row_id in ids[1:]:
                self.report("events merged into one with the same words", row_id)
            yield {
                "id": ids[0],
                "event": event,
                "document": document,
                "label": verdicts[0],
                "cluster": name,
                "evidence": list({span["start"]: span for span in spans}.values()),
            }


class UmrTaggedBuilder(CorpusBuilder):
    """Every word on which anyone takes a stance is an event word. Only the author's stance gives a label."""

    FEATURES = TAGGED

    def read(self, source: Source) -> Iterator[CorpusRow]:
        content = source.paths[0].read_text(encoding="utf-8-sig")
        if not (stances := _author_labels(content)):
            return
        edges = _STANCE_EDGE.findall(content)
        judged = {variable for _, variable in edges} - {holder for holder, _ in edges}
        document, events = "", {}
        for sentence in _sentences(content):
            text = Text()
            spans = [text.add(word) for word in sentence.words]
            for variable in sorted(judged & sentence.nodes.keys()):
                if places := sentence.positions_of(variable):
                    start, end = (len(document) + offset for offset in spans[places[0]].values())
                    label, *others = stances.get(variable, {None})
                    events[start] = event_word(start, end, labels=[label] if label and not others else None)
            document += f"{text}\n\n"
        name = Path(source.name).stem
        row = {"id": name, "document": document.rstrip(), "cluster": name, "complete": True}
        yield row | {"events": [events[start] for start in sorted(events)]}


class UmrTriggersBuilder(UmrTaggedBuilder):
    """A row for each event word that the author takes a stance on, given by its offsets."""

    FEATURES = BY_OFFSETS

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for row in super().read(source):
            document = row["document"]
            for event in filter(lambda event: event["labels"], row["events"]):
                start, end = event["start"], event["end"]
                line = {"start": document.rfind("\n", 0, start) + 1, "end": f"{document}\n".index("\n", end)}
                yield {
                    "id": f"{row['id']}-{start}",
                    "event": document[start:end],
                    "document": document,
                    "label": event["labels"][0],
                    "cluster": row["cluster"],
                    "evidence": [line],
                    "start": start,
                    "end": end,
                }


def _author_labels(content: str) -> dict[str, set[str | None]]:
    labels = defaultdict(set)
    for strength, variable in _AUTHOR_EDGE.findall(content):
        labels[variable].add(STRENGTHS.get(strength))
    return labels


def _sentences(content: str) -> Iterator[Sentence]:
    for number, (words, graph, alignment) in enumerate(_BLOCK.findall(content), 1):
        positions = {
            variable: [
                position - 1
                for first, last in re.findall(r"(\d+)-(\d+)", ranges)
                for position in range(max(int(first), 1), min(int(last), len(words.split())) + 1)
            ]
            for variable, ranges in _ALIGNMENT.findall(alignment)
        }
        try:
            yield Sentence(words.split(), penman.parse(graph), positions)
        except penman.DecodeError as error:
            raise HSANError(f"sentence {number}: broken graph ({error.message})") from error

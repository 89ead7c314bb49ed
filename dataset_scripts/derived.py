"""Training rows derived by rule from real text."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from ..runtime.names import DATA
from ..text_languages import unread_language
from ..text_sentences import split_sentences
from .builder import CorpusBuilder
from .cmrc2018 import read_contexts
from .corpus_files import Source, read_json_lines
from .cues import HEDGE, NEGATION, VERDICT
from .features import FACTUALITY, CorpusRow
from .rumours import BODIES_ALSO_IN_TEST, RumoursBuilder, read_csv
from .squad import read_paragraphs

# A plain statement at the start of a sentence, and what to put for its verb to give each label.
_STATEMENT = {
    "en": re.compile(
        r"(?:The|[A-Z][a-z]{4,})(?: [\w-]+){1,4}? (was|were|is|are) (?:[\w-]+ ){1,8}[\w-]+(?=[,.])"
    ),
    "zh": re.compile(
        r"[^，。、：；“”（）他她它其这此]{3,12}?(?<![也都就还则更但于可而便即])(是|位于|属于)[^，。、：；“”（）]{2,18}(?=[，。])"
    ),
}
_EDITS: dict[str, dict[str, tuple[str, ...]]] = {
    "en": {
        "CT+": ("{}", "{} indeed", "{}, records confirm,"),
        "CT-": ("{} not", "{} never", "{} by no means"),
        "PS+": ("{} reportedly", "{} possibly", "{} allegedly", "{} probably"),
        "PS-": ("{} probably not", "{} perhaps not", "{} most likely not"),
    },
    "zh": {
        "CT+": ("{}", "确实{}", "经证实{}"),
        "CT-": ("并不{}", "其实不{}", "从来都不{}"),
        "PS+": ("可能{}", "据说{}", "或许{}"),
        "PS-": ("未必{}", "不太可能{}", "恐怕不{}"),
    },
}
_STANCES = {"for": "CT+", "against": "CT-", "observing": "PS+"}
_CUES = {"PS+": (HEDGE,), "CT-": (NEGATION, VERDICT)}
_LEAD_CHARS = 600
_CONTENT_WORD = re.compile(r"[A-Za-z]{4,}|[^\x00-\xff]")


class EditedBuilder(CorpusBuilder):
    """An encyclopaedia's plain statement is the event; its passage keeps, negates or hedges it.

    Each statement also meets a random other passage, as `Uu`, if the two share few words.
    """

    FEATURES = FACTUALITY

    def read(self, source: Source) -> Iterator[CorpusRow]:
        path = source.paths[0]
        passages = list(read_contexts(path).values()) if "cmrc" in source.name else read_paragraphs(path)
        rng = random.Random(0)
        for number, passage in enumerate(passages):
            language = "zh" if "cmrc" in source.name else "en"
            for start, end in split_sentences(passage):
                statement = _STATEMENT[language].match(passage, start, end)
                if not statement or any(
                    cue.search(passage, start, end) for cue in (HEDGE, NEGATION, VERDICT)
                ):
                    continue
                label = rng.choice(list(_EDITS[language]))
                verb = rng.choice(_EDITS[language][label]).format(statement[1])
                edited = passage[: statement.start(1)] + verb + passage[statement.end(1) :]
                row: CorpusRow = {"id": f"{source.name}.{number}", "event": statement[0], "cluster": ""}
                evidence = [{"start": start, "end": end + len(edited) - len(passage)}]
                yield row | {"document": edited, "label": label, "evidence": evidence}
                other = rng.choice(passages)
                if _shared(statement[0], other) < 0.3:
                    yield row | {"id": f"{row['id']}.other", "document": other, "label": "Uu", "evidence": []}
                break


class HeadlinesBuilder(RumoursBuilder):
    """Emergent's headlines as one-sentence documents, in the splits of the rumours corpus's claims."""

    FEATURES = FACTUALITY

    def read(self, source: Source) -> Iterator[CorpusRow]:
        claims = {row["cluster"] for row in super().read(source)}
        for number, row in enumerate(read_csv(source.paths[2])):
            headline, label = row["articleHeadline"], _STANCES[row["articleHeadlineStance"]]
            claim = row["claimId"]
            if claim in claims and _shows(label, headline) and _in_language(headline, self.settings):
                yield {
                    "id": str(number),
                    "event": row["claimHeadline"],
                    "document": headline,
                    "label": label,
                    "cluster": claim,
                    "evidence": [{"start": 0, "end": len(headline)}],
                }


class CuedRumoursBuilder(RumoursBuilder):
    """The rumours rows whose label shows in the text: a hedge in the lead, or a denial anywhere.

    The corpus's PS+ covers any report that does not commit. Unfiltered, it teaches hedging plain reporting.
    `wording` puts the claim in a user's `own` words, or in a `foreign` language, as a model reworded it.
    """

    def locate(self, data_dir: Path | None) -> list[Source]:
        sources = super().locate(data_dir)
        return [source._replace(paths=(*source.paths, DATA / "claims.jsonl")) for source in sources]

    def read(self, source: Source) -> Iterator[CorpusRow]:
        *files, reworded = source.paths
        wordings, rng = {entry["claim"]: entry for entry in read_json_lines(reworded)}, random.Random(0)
        for row in super().read(source._replace(paths=tuple(files))):
            shown = row["document"][: _LEAD_CHARS if row["label"] == "PS+" else None]
            if row["id"].partition("-")[0] in BODIES_ALSO_IN_TEST:
                continue
            if _shows(row["label"], shown) and _in_language(row["document"], self.settings):
                others = wordings.get(row["cluster"], {}).get(self.settings.get("wording"))
                yield row | {"event": rng.choice(others or [row["event"]])}


def _shows(label: str, text: str) -> bool:
    return label not in _CUES or any(cue.search(text) for cue in _CUES[label])


def _in_language(text: str, settings: dict[str, str]) -> bool:
    """A few of the corpus's texts are not in English."""
    return "language" not in settings or unread_language(text, [settings["language"]]) is None


def _shared(statement: str, passage: str) -> float:
    """The share of a statement's longer words, or of its Chinese characters, that a passage has."""
    words = _CONTENT_WORD.findall(statement)
    return sum(word in passage for word in words) / max(1, len(words))

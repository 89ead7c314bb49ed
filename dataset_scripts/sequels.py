"""Real articles with a closing verdict from the templates, which settles their main event."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from ..runtime.names import DATA
from ..text_languages import script_of
from .corpus_files import Source
from .features import CorpusRow
from .frames import Frames, Sentence, assemble
from .model_labelled import RealBuilder

# At the end of an article, "it" may be anything. Only a verdict on "the report" is surely on the main event.
_NAMES_THE_REPORT = re.compile(
    r"report|story|claim|account|rumou?r|correction|article|报道|消息|说法|传|更正|新闻", re.I
)


class SequelsBuilder(RealBuilder):
    """The stated and hedged events of `real`. A closing line that is no verdict changes no label."""

    def locate(self, data_dir: Path | None) -> list[Source]:
        sources = super().locate(data_dir)
        return [source._replace(paths=(*source.paths, DATA / "frames")) for source in sources]

    def read(self, source: Source) -> Iterator[CorpusRow]:
        rng = random.Random(source.split)
        languages = {"Latin": Frames("en", source.split, rng), "Han": Frames("zh", source.split, rng)}
        for row in super().read(source):
            frames = languages.get(script_of(row["document"]))
            if frames is None or row["label"] not in ("CT+", "PS+"):
                continue
            sequel = rng.choice(
                [s for s in frames.sequels if s["label"] == "same" or _NAMES_THE_REPORT.search(s["text"])]
            )
            article = Sentence(re.sub(r"[\[\]<>]", " ", row["document"]))
            closed = assemble([article, frames.fill(sequel["text"], frames.events[0])], [1], "\n\n")
            if sequel["label"] == "same":
                yield row | {"document": closed["document"]}
            else:
                yield (
                    row
                    | closed
                    | {"label": sequel["label"], "evidence": closed["evidence"] + row["evidence"][:1]}
                )

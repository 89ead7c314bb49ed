"""Corpora with marked event words, for the tagger."""

from dataclasses import replace

from ..corpus import SPLITS, UPSTREAM_SPLITS, Corpus, Licence, Part, by_name
from .common import CC_BY_SA, NONE_STATED, NOT_CHECKED
from .derived import DERIVED, REAL_TEXTS
from .factuality import FACTUALITY

_REAL, _WRITTEN = DERIVED["real"], DERIVED["written"]
_FACTUALITY_BERT = "https://github.com/njjiang/factuality_bert"

EVENT_WORDS = by_name(
    replace(
        FACTUALITY["dlef"],
        name="dlef_triggers",
        summary="DLEF, with each event given by its trigger's offsets",
        builder="dlef.DlefTriggersBuilder",
    ),
    replace(
        FACTUALITY["umr_chinese"],
        name="umr_chinese_triggers",
        summary="Chinese UMR, with each event given by its word's offsets, for testing only",
        builder="umr.UmrTriggersBuilder",
    ),
    replace(
        FACTUALITY["umr_chinese"],
        name="umr_chinese_tagged",
        summary="Chinese UMR's documents with their event words, for testing only",
        builder="umr.UmrTaggedBuilder",
    ),
    Corpus(
        name="uds_ih2",
        summary="UDS-IH2: event words in English web text, scored by whether they happened",
        builder="event_words.UdsBuilder",
        source=_FACTUALITY_BERT,
        credit="Rudinger, White and Van Durme (2018)",
        licence=CC_BY_SA,
        parts=tuple(Part(split, (f"uds_ih2/{name}.jsonl",)) for split, name in UPSTREAM_SPLITS.items()),
    ),
    Corpus(
        name="uw",
        summary="UW: event words in English news, scored by how surely they happen",
        builder="event_words.UwBuilder",
        source=_FACTUALITY_BERT,
        credit="Lee, Artzi, Choi and Zettlemoyer (2015)",
        licence=NOT_CHECKED,
        parts=tuple(Part(split, (f"uw/{name}.jsonl",)) for split, name in UPSTREAM_SPLITS.items()),
    ),
    Corpus(
        name="ecb",
        summary="ECB+: event words in English news, with the mentions of each event joined",
        builder="event_words.EcbBuilder",
        source="https://github.com/tommasoc80/EventStoryLine",
        credit="Cybulska and Vossen (2014)",
        licence=Licence("CC BY 3.0", "cc-by-3.0", permits_sharing=True),
        parts=tuple(Part(split, ("ecb/articles.jsonl",)) for split in SPLITS[:2]),
    ),
    Corpus(
        name="polnear",
        summary="PolNeAR: who said what in English political news",
        builder="event_words.PolnearBuilder",
        source="https://github.com/networkdynamics/PolNeAR",
        credit="Newell, Margolin and Ruths (2018)",
        licence=NONE_STATED,
        parts=(Part("train", ("polnear/train.jsonl",)), Part("validation", ("polnear/dev.jsonl",))),
    ),
    Corpus(
        name="tagged",
        summary="Model-labelled event words in real English and Chinese news, with clause, cue and speaker",
        builder="tagged.TaggedBuilder",
        source="this package, and the corpora whose text it labels",
        credit="model-labelled, on the text of FNC-1, PolNeAR, ECB+, NTREX, CHEF and CRUD-RAG",
        licence=NONE_STATED,
        parts=(
            *(Part("train", (file,)) for file in REAL_TEXTS if file != "polnear/dev.jsonl"),
            Part("train", ("ntrex/sentences.jsonl",)),
        ),
        options={"language": None},
    ),
    replace(
        _REAL,
        name="real_tagged",
        summary="The events of `real` that have a known cue, placed on the words that their evidence shares",
        builder="tagged.RealTaggedBuilder",
        options={"language": None, "batch": None, "events": None, "wording": "text"},
    ),
    replace(
        _WRITTEN,
        name="frames_tagged",
        summary="The English and Chinese templates of `frames`, with each event's word and clause marked",
        builder="tagged.FramesTaggedBuilder",
        options={"language": None},
    ),
)

"""Corpora that the project wrote, labelled or adapted from other tasks."""

from dataclasses import replace

from ..corpus import SPLITS, Corpus, Licence, Part, by_name
from .common import CC_BY_SA, NONE_STATED
from .factuality import FACTUALITY
from .reading_comprehension import READING_COMPREHENSION

_RUMOURS = FACTUALITY["rumours"]
_SQUAD, _CMRC = READING_COMPREHENSION["squad"], READING_COMPREHENSION["cmrc2018"]
_CMRC_PARTS = tuple(Part("train", part.files, {"language": "zh"}) for part in _CMRC.parts[1:])

REAL_TEXTS = {
    "fnc1/train_bodies.csv": "en",
    "polnear/train.jsonl": "en",
    "polnear/dev.jsonl": "en",
    "ecb/articles.jsonl": "en",
    "chef/train.jsonl": "zh",
    "news_zh/articles.jsonl": "zh",
}

_WRITTEN = Corpus(
    name="written",
    summary="Model-written, model-labelled news and hard cases, in both languages",
    builder="model_labelled.WrittenBuilder",
    source="this package",
    credit="written and labelled by a language model",
    licence=Licence("as this package", permits_sharing=True),
    options=dict.fromkeys(("language", "kind", "batch", "events")),
)

DERIVED = by_name(
    _WRITTEN,
    replace(
        _WRITTEN,
        name="written_questions",
        summary="The written examples as extractive questions, for a source stage that needs no download",
        builder="model_labelled.QuestionsBuilder",
    ),
    Corpus(
        name="real",
        summary="Model-labelled events on real English and Chinese text, each in several wordings",
        builder="model_labelled.RealBuilder",
        source="this package, and the corpora whose text it labels",
        credit="model-labelled, on the text of FNC-1, PolNeAR, ECB+, CHEF, CRUD-RAG and CMRC 2018",
        licence=NONE_STATED,
        parts=(
            *(Part("train", (file,), {"language": language}) for file, language in REAL_TEXTS.items()),
            *_CMRC_PARTS,
        ),
        options=dict.fromkeys(("language", "batch", "events", "wording")),
        urls={**_RUMOURS.urls, **_CMRC.urls},
    ),
    Corpus(
        name="ntrex",
        summary="NTREX: sentences of news in five languages, for the chooser's embeddings",
        builder="ntrex.NtrexBuilder",
        source="https://github.com/MicrosoftTranslator/NTREX",
        credit="Federmann et al. (2022)",
        licence=CC_BY_SA,
        parts=tuple(Part(split, ("ntrex/sentences.jsonl",)) for split in SPLITS[:2]),
    ),
    Corpus(
        name="parallel",
        summary="Model-labelled events on NTREX's news, in five languages",
        builder="model_labelled.ParallelBuilder",
        source="https://github.com/MicrosoftTranslator/NTREX",
        credit="labelled by a language model, on the text of Federmann et al. (2022)",
        licence=CC_BY_SA,
        parts=(Part("train", ("ntrex/sentences.jsonl",)),),
        options=dict.fromkeys(("language", "wording")),
    ),
    replace(
        _WRITTEN,
        name="frames",
        summary="Model-written templates in five languages, with every frame crossed with every label",
        builder="frames.FramesBuilder",
        options=dict.fromkeys(("language", "kind")),
    ),
    Corpus(
        name="edited",
        summary="Statements of SQuAD and CMRC 2018 passages, kept, negated or hedged by rule",
        builder="derived.EditedBuilder",
        source=f"{_SQUAD.source} and {_CMRC.source}",
        credit=f"labelled by rule, on the text of {_SQUAD.credit} and {_CMRC.credit}",
        licence=CC_BY_SA,
        parts=(Part("train", ("squad/dev-v2.0.json",), {"language": "en"}), *_CMRC_PARTS),
        options={"language": None},
        urls={**_SQUAD.urls, **_CMRC.urls},
    ),
    replace(
        _RUMOURS,
        name="rumour_headlines",
        summary="Emergent's headlines on the rumours corpus's train and validation claims",
        builder="derived.HeadlinesBuilder",
        parts=_RUMOURS.parts[:2],
        options={"language": None},
    ),
    replace(
        _RUMOURS,
        name="rumours_cued",
        summary="The rumours rows whose hedge or denial shows in the text",
        builder="derived.CuedRumoursBuilder",
        parts=_RUMOURS.parts[:2],
        options=dict.fromkeys(("language", "wording")),
    ),
)

DERIVED |= by_name(
    replace(
        DERIVED["real"],
        name="real_sequels",
        summary="The articles of `real`, each with a closing verdict on its main event from the templates",
        builder="sequels.SequelsBuilder",
        options={"language": None, "wording": None, "events": "main"},
    ),
)

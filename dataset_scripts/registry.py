"""Every corpus by name. To add one, subclass `builder.CorpusBuilder` and list it here."""

from dataclasses import replace

from ..errors import HSANError
from .corpus import SPLITS, UPSTREAM_SPLITS, Corpus, Licence, Part

CC_BY_SA = Licence("CC BY-SA 4.0", "cc-by-sa-4.0", permits_sharing=True)
CC_BY_NC_ND = Licence("CC BY-NC-ND 4.0", "cc-by-nc-nd-4.0")
NON_COMMERCIAL = Licence("non-commercial research only")
NONE_STATED = Licence("none stated", "unknown")
NOT_CHECKED = Licence("not checked", "unknown")

_RAW = "https://raw.githubusercontent.com"
_TABLE_OPTIONS = ("encoding", "delimiter", "sheet")
_TABLE_COLUMNS = ("id", "event", "document", "label", "cluster")
_CLAIMS = "emergent/edata_all.csv"

_READING_COMPREHENSION = (
    Corpus(
        name="squad",
        summary="SQuAD 2.0: English extractive questions, some unanswerable",
        builder="squad.SquadBuilder",
        source="https://rajpurkar.github.io/SQuAD-explorer/",
        credit="Rajpurkar, Jia and Liang (2018)",
        licence=CC_BY_SA,
        parts=(Part("train", ("squad/train-v2.0.json",)), Part("validation", ("squad/dev-v2.0.json",))),
        urls={"squad": "https://rajpurkar.github.io/SQuAD-explorer/dataset"},
    ),
    Corpus(
        name="newsqa",
        summary="NewsQA in the MRQA format: English extractive questions on news",
        builder="mrqa.MrqaBuilder",
        source="https://github.com/mrqa/MRQA-Shared-Task-2019",
        credit="Trischler et al. (2017); the format by Fisch et al. (2019)",
        licence=Licence("NewsQA's own licence"),
        parts=(
            Part("train", ("newsqa/train/NewsQA.jsonl.gz",)),
            Part("train", ("newsqa/NewsQA*.jsonl",)),
            Part("validation", ("newsqa/dev/NewsQA.jsonl.gz",)),
        ),
    ),
    Corpus(
        name="race",
        summary="RACE: English multiple-choice questions from school exams",
        builder="race.RaceBuilder",
        source="https://www.cs.cmu.edu/~glai1/data/race/",
        credit="Lai et al. (2017)",
        licence=NON_COMMERCIAL,
        parts=tuple(Part(split, ("race/RACE.tar.gz",)) for split in SPLITS),
    ),
    Corpus(
        name="dream",
        summary="DREAM: English multiple-choice questions on dialogues",
        builder="dream.DreamBuilder",
        source="https://github.com/nlpdata/dream",
        credit="Sun et al. (2019)",
        licence=NON_COMMERCIAL,
        parts=tuple(Part(split, (f"dream/{name}.json",)) for split, name in UPSTREAM_SPLITS.items()),
        urls={"dream": f"{_RAW}/nlpdata/dream/bb64644c/data"},
    ),
    Corpus(
        name="chinese_squad",
        summary="Chinese SQuAD: SQuAD 2.0, machine-translated",
        builder="squad.SquadBuilder",
        source="https://github.com/pluto-junzeng/ChineseSquad",
        credit="pluto-junzeng, from Rajpurkar, Jia and Liang (2018)",
        licence=NON_COMMERCIAL,
        parts=(
            Part("train", ("chinese_squad/train-v2.0-zh.json",)),
            Part("validation", ("chinese_squad/dev-v2.0-zh.json",)),
        ),
    ),
    Corpus(
        name="cmrc2018",
        summary="CMRC 2018: Chinese extractive questions",
        builder="cmrc2018.Cmrc2018Builder",
        source="https://github.com/ymcui/cmrc2018",
        credit="Cui et al. (2019)",
        licence=CC_BY_SA,
        parts=(
            Part("train", ("cmrc2018/cmrc2018_train.json",)),
            Part("validation", ("cmrc2018/cmrc2018_dev.json",)),
            Part("test", ("cmrc2018/cmrc2018_trial.json",)),
        ),
        urls={"cmrc2018": f"{_RAW}/ymcui/cmrc2018/c0eb1b6b/data"},
    ),
    Corpus(
        name="cmrc2017",
        summary="CMRC 2017: Chinese cloze and user queries, as multiple choice",
        builder="cmrc2017.Cmrc2017Builder",
        source="https://github.com/ymcui/cmrc2017",
        credit="Cui et al. (2018)",
        licence=CC_BY_SA,
        parts=(
            Part("train", ("cmrc2017/*train*.zip",)),
            *(
                Part(split, (f"cmrc2017/{stem}.doc_query", f"cmrc2017/{stem}.answer"))
                for split, stem in (
                    ("train", "train"),
                    ("validation", "cloze.valid"),
                    ("validation", "user.valid"),
                    ("test", "cloze.test"),
                    ("test", "user.test"),
                )
            ),
        ),
    ),
    Corpus(
        name="c3",
        summary="C3: Chinese multiple-choice questions on dialogues (d) and mixed texts (m)",
        builder="dream.DreamBuilder",
        source="https://github.com/nlpdata/c3",
        credit="Sun et al. (2020)",
        licence=NON_COMMERCIAL,
        parts=tuple(
            Part(split, (f"c3/c3-{subset}-{name}.json",), {"subset": subset})
            for split, name in UPSTREAM_SPLITS.items()
            for subset in "dm"
        ),
        options={"subset": None},
        urls={"c3": f"{_RAW}/nlpdata/c3/1f41682e/data"},
    ),
    Corpus(
        name="xquad",
        summary="XQuAD: the same extractive questions in English and Chinese",
        builder="squad.SquadBuilder",
        source="https://github.com/google-deepmind/xquad",
        credit="Artetxe, Ruder and Yogatama (2020)",
        licence=CC_BY_SA,
        parts=tuple(Part("test", (f"xquad/xquad.{code}.json",), {"language": code}) for code in ("en", "zh")),
        options={"language": "en"},
        urls={"xquad": f"{_RAW}/google-deepmind/xquad/7d30520c"},
    ),
)

_FACTUALITY = (
    Corpus(
        name="rumours",
        summary="Emergent joined to FNC-1: news articles on claims whose truth was checked",
        builder="rumours.RumoursBuilder",
        source="https://github.com/FakeNewsChallenge/fnc-1 and https://github.com/thanhan/fc-aaai18",
        credit="Ferreira and Vlachos (2016), and the Fake News Challenge",
        licence=NONE_STATED,
        parts=tuple(
            Part(split, (f"fnc1/{stem}_stances.csv", f"fnc1/{stem}_bodies.csv", _CLAIMS))
            for split, stem in zip(SPLITS, ("train", "train", "competition_test"), strict=True)
        ),
        urls={
            "fnc1": f"{_RAW}/FakeNewsChallenge/fnc-1/29d473af",
            "emergent": f"{_RAW}/thanhan/fc-aaai18/9e67c94f",
        },
    ),
    Corpus(
        name="chef",
        summary="CHEF: Chinese claims with passages of news, and a verdict on each",
        builder="claims.ChefBuilder",
        source="https://github.com/MichelleHS777/PEFT-Chinese-Fact-Verification",
        credit="Hu et al. (2022)",
        licence=NONE_STATED,
        parts=(Part("train", ("chef/train.jsonl",)), Part("validation", ("chef/dev.jsonl",))),
    ),
    Corpus(
        name="guokr",
        summary="Guokr's Chinese fact-checks, with the verdict on each title",
        builder="claims.GuokrBuilder",
        source="https://github.com/IzabelWang/rumor_breaker",
        credit="Guokr's fact-checkers, collected by IzabelWang",
        licence=NONE_STATED,
        parts=tuple(Part(split, ("guokr/articles.jsonl",)) for split in SPLITS[:2]),
    ),
    Corpus(
        name="wice",
        summary="WiCE: Wikipedia sentences against the whole web pages that they cite",
        builder="claims.WiceBuilder",
        source="https://github.com/ryokamoi/wice",
        credit="Kamoi et al. (2023)",
        licence=Licence("ODC-BY", "odc-by", permits_sharing=True),
        parts=tuple(Part(split, ("wice/dev.jsonl",)) for split in SPLITS[:2]),
    ),
    Corpus(
        name="umr_chinese",
        summary="Chinese UMR: the author's stance on events, for testing only",
        builder="umr.UmrBuilder",
        source="https://github.com/umr4nlp/umr-data",
        credit="the creators of the Chinese UMRs (Hsiao-Jung Cheng, Nianwen Xue and others)",
        licence=CC_BY_NC_ND,
        parts=(Part("test", ("umr_chinese/chinese_umr-*.umr",)),),
    ),
    Corpus(
        name="dlef",
        summary="DLEF: English and Chinese news, with labelled triggers",
        builder="dlef.DlefBuilder",
        source="https://github.com/qz011/dlef (the folder dlef_corpus)",
        credit="Qian et al. (2019)",
        licence=NOT_CHECKED,
        parts=(
            Part("train", ("dlef/english.xml",), {"language": "en"}),
            Part("train", ("dlef/chinese.xml",), {"language": "zh"}),
        ),
        options={"language": "en"},
        takes_file=True,
    ),
    Corpus(
        name="eb_dlef",
        summary="EB-DLEF: news with event statements and evidence",
        builder="eb_dlef.EbDlefBuilder",
        source="the authors of DLEF, https://github.com/qz011/dlef",
        credit="the authors of EB-DLEF",
        licence=NOT_CHECKED,
        parts=tuple(Part(split, (f"eb_dlef/{split}.json",)) for split in SPLITS),
        takes_file=True,
    ),
    Corpus(
        name="table",
        summary="Any table of event, document and label: ExDLEF, or your own data",
        builder="table.TableBuilder",
        source="your own files",
        credit="the table's authors",
        licence=NONE_STATED,
        parts=tuple(Part(split, (f"table/{split}{end}",)) for split in SPLITS for end in (".*", "")),
        options=dict.fromkeys((*_TABLE_OPTIONS, *(f"{column}_column" for column in _TABLE_COLUMNS))),
        takes_file=True,
    ),
)

_BY_NAME = {corpus.name: corpus for corpus in (*_READING_COMPREHENSION, *_FACTUALITY)}
_RUMOURS, _SQUAD, _CMRC = (_BY_NAME[name] for name in ("rumours", "squad", "cmrc2018"))
_CMRC_PARTS = tuple(Part("train", part.files, {"language": "zh"}) for part in _CMRC.parts[1:])

_REAL_TEXTS = {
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

_DERIVED = (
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
            *(Part("train", (file,), {"language": language}) for file, language in _REAL_TEXTS.items()),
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

_REAL = next(corpus for corpus in _DERIVED if corpus.name == "real")
_FACTUALITY_BERT = "https://github.com/njjiang/factuality_bert"

_EVENT_WORDS = (
    replace(
        _BY_NAME["dlef"],
        name="dlef_triggers",
        summary="DLEF, with each event given by its trigger's offsets",
        builder="dlef.DlefTriggersBuilder",
    ),
    replace(
        _BY_NAME["umr_chinese"],
        name="umr_chinese_triggers",
        summary="Chinese UMR, with each event given by its word's offsets, for testing only",
        builder="umr.UmrTriggersBuilder",
    ),
    replace(
        _BY_NAME["umr_chinese"],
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
            *(Part("train", (file,)) for file in _REAL_TEXTS if file != "polnear/dev.jsonl"),
            Part("train", ("ntrex/sentences.jsonl",)),
        ),
        options={"language": None},
    ),
    replace(
        _REAL,
        name="real_sequels",
        summary="The articles of `real`, each with a closing verdict on its main event from the templates",
        builder="sequels.SequelsBuilder",
        options={"language": None, "wording": None, "events": "main"},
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

_CROSS_CHECKING = (
    Corpus(
        name="ecb_stories",
        summary="ECB+: English news articles, clustered by story",
        builder="reports.EcbBuilder",
        source="https://github.com/tommasoc80/EventStoryLine",
        credit="Cybulska and Vossen (2014)",
        licence=Licence("CC BY 3.0", "cc-by-3.0", permits_sharing=True),
        parts=tuple(Part(split, ("ecb/articles.jsonl",)) for split in ("train", "test")),
    ),
    Corpus(
        name="incidents",
        summary="Local reports on shootings, for measuring only. It names private people",
        builder="reports.IncidentsBuilder",
        source="https://github.com/cltl/LongTailQATask",
        credit="the authors of LongTailQATask",
        licence=NONE_STATED,
        parts=tuple(Part(split, ("incidents/reports.jsonl",)) for split in SPLITS[1:]),
    ),
    Corpus(
        name="news_zh",
        summary="CRUD-RAG: Chinese news articles, unlabelled",
        builder="reports.ChineseNewsBuilder",
        source="https://github.com/IAAR-Shanghai/CRUD_RAG",
        credit="the authors of CRUD-RAG, and the articles' publishers",
        licence=Licence("Apache 2.0; the publishers' text", "apache-2.0"),
        parts=tuple(Part(split, ("news_zh/articles.jsonl",)) for split in SPLITS[:2]),
    ),
    Corpus(
        name="qags",
        summary="QAGS: sentences of machine-written summaries, which people judged against their articles",
        builder="reports.QagsBuilder",
        source="https://github.com/W4ngatang/qags",
        credit="Wang, Cho and Lewis (2020)",
        licence=NONE_STATED,
        parts=tuple(
            Part(split, (f"qags/{subset}.jsonl",), {"subset": subset})
            for split in SPLITS
            for subset in ("cnndm", "xsum")
        ),
        options={"subset": None},
    ),
    Corpus(
        name="edited_summaries",
        summary="Model-written summaries of QAGS's articles, faithful or with one fact changed",
        builder="reports.EditedSummariesBuilder",
        source="this package, and https://github.com/W4ngatang/qags",
        credit="written and labelled by a language model, on the articles in Wang, Cho and Lewis (2020)",
        licence=NONE_STATED,
        parts=tuple(Part(split, ("qags/xsum.jsonl",)) for split in SPLITS[1:]),
    ),
    replace(
        _WRITTEN,
        name="rumour_rewrites",
        summary="Model-written fabrications on the rumours corpus's claims, with invented sources",
        builder="reports.RewritesBuilder",
        options={},
    ),
)

CORPORA = _BY_NAME | {corpus.name: corpus for corpus in (*_DERIVED, *_EVENT_WORDS, *_CROSS_CHECKING)}


def get_corpus(name: str) -> Corpus:
    """Return the corpus called `name`."""
    if name not in CORPORA:
        raise HSANError(f"unknown corpus {name!r}: expected one of {', '.join(CORPORA)}")
    return CORPORA[name]

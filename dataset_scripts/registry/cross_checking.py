"""Corpora of reports and summaries, for cross-checking."""

from dataclasses import replace

from ..corpus import SPLITS, Corpus, Licence, Part, by_name
from .common import NONE_STATED
from .derived import DERIVED

CROSS_CHECKING = by_name(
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
        DERIVED["written"],
        name="rumour_rewrites",
        summary="Model-written fabrications on the rumours corpus's claims, with invented sources",
        builder="reports.RewritesBuilder",
        options={},
    ),
)

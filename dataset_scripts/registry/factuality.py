"""Corpora that come with labels of factuality."""

from ..corpus import SPLITS, Corpus, Licence, Part, by_name
from .common import CC_BY_NC_ND, NONE_STATED, NOT_CHECKED, RAW

_TABLE_OPTIONS = ("encoding", "delimiter", "sheet")
_TABLE_COLUMNS = ("id", "event", "document", "label", "cluster")
_CLAIMS = "emergent/edata_all.csv"

FACTUALITY = by_name(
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
            "fnc1": f"{RAW}/FakeNewsChallenge/fnc-1/29d473af",
            "emergent": f"{RAW}/thanhan/fc-aaai18/9e67c94f",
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

"""Every corpus by name. To add one, subclass `builder.CorpusBuilder` and list it here."""

from ..errors import HSANError
from .corpus import SPLITS, Corpus, Licence, Part

CC_BY_SA = Licence("CC BY-SA 4.0", "cc-by-sa-4.0", permits_sharing=True)
CC_BY_NC_ND = Licence("CC BY-NC-ND 4.0", "cc-by-nc-nd-4.0")
NON_COMMERCIAL = Licence("non-commercial research only")
NONE_STATED = Licence("none stated", "unknown")
NOT_CHECKED = Licence("not checked", "unknown")

_RAW = "https://raw.githubusercontent.com"
_UPSTREAM_SPLITS = dict(zip(SPLITS, ("train", "dev", "test"), strict=True))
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
            Part("train", ("newsqa/train/NewsQA.jsonl*",)),
            Part("train", ("newsqa/NewsQA*.jsonl*",)),
            Part("validation", ("newsqa/dev/NewsQA.jsonl*",)),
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
        parts=tuple(Part(split, (f"dream/{name}.json",)) for split, name in _UPSTREAM_SPLITS.items()),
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
        parts=tuple(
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
    Corpus(
        name="c3",
        summary="C3: Chinese multiple-choice questions on dialogues (d) and mixed texts (m)",
        builder="dream.DreamBuilder",
        source="https://github.com/nlpdata/c3",
        credit="Sun et al. (2020)",
        licence=NON_COMMERCIAL,
        parts=tuple(
            Part(split, (f"c3/c3-{subset}-{name}.json",), {"subset": subset})
            for split, name in _UPSTREAM_SPLITS.items()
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
)

CORPORA = {corpus.name: corpus for corpus in (*_READING_COMPREHENSION, *_FACTUALITY)}


def get_corpus(name: str) -> Corpus:
    """Return the corpus called `name`."""
    if name not in CORPORA:
        raise HSANError(f"unknown corpus {name!r}: expected one of {', '.join(CORPORA)}")
    return CORPORA[name]

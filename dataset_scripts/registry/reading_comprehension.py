"""Corpora for the source stage."""

from ..corpus import SPLITS, UPSTREAM_SPLITS, Corpus, Licence, Part, by_name
from .common import CC_BY_SA, NON_COMMERCIAL, RAW

READING_COMPREHENSION = by_name(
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
        urls={"dream": f"{RAW}/nlpdata/dream/bb64644c/data"},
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
        urls={"cmrc2018": f"{RAW}/ymcui/cmrc2018/c0eb1b6b/data"},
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
        urls={"c3": f"{RAW}/nlpdata/c3/1f41682e/data"},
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
        urls={"xquad": f"{RAW}/google-deepmind/xquad/7d30520c"},
    ),
)

import re
from random import Random

import pytest

from hsan.dataset_scripts.factualusion.substitution import substitute


def altered(document, event="It happened", seed=0, **columns):
    copies = substitute([{"document": document, "event": event, **columns}], seed)
    return copies[0] if copies else None


@pytest.mark.parametrize(
    ("template", "old"),
    [
        ("Ann left {0} for good, and {0} mourned.", "Peru"),
        ("They met in {0}, and liked {0}.", "Paris"),
        ("On {0} it sank, and by {0} night it was gone.", "Monday"),
        ("It sank in {0}, on {0} 1st.", "March"),
        ("Of {0} sailors, all {0} live.", "1,250"),
        ("Of {0} sailors, all {0} live.", "three"),
        ("It sank in {0}, late in {0}.", "2014"),
        ("他离开{0}，{0}震动。", "秘鲁"),
        ("他離開{0}，{0}震動。", "美國"),
        ("船于周{0}沉没，星期{0}晚获救。", "三"),
        ("船上{0}人，{0}人获救。", "37"),
        ("船于{0}月沉没，{0}月底获救。", "12"),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_an_entity_changes_alike_in_document_and_event(template, old, seed):
    text = template.format(old)
    row = altered(text, text, seed)
    new = re.fullmatch(template.format("{}").replace("{}", "(.+)", 1).replace("{}", r"\1"), row["document"])[
        1
    ]
    assert new != old
    assert row["event"] == row["document"]


@pytest.mark.parametrize(
    "text",
    [
        "Michael Jordan met Chad and Georgia.",
        "Paris Hilton landed in Paris.",
        "Paris said so, and India agreed with her.",
        "Anatole France wrote it. France was old.",
        "Mr. Cuba and Cuba Gooding came.",
        "Theresa May spoke. May I? April laughed.",
        "Wednesday Addams came on Wednesday.",
        "马里奥和王中国来了，乔治亚也来了。",
        "阿纳托尔·法国说，张三人很好，周一围也来了。",
        "发展中国家在印度洋和内蒙古。",
        "MH370 and COVID-19 at 10:30 or 3 p.m., see https://example.org/a?b=25",
        "他18时20分下班，两周一次。",
    ],
)
def test_persons_and_lookalikes_stay(text):
    assert altered(text) is None


def test_an_event_in_other_words_follows_the_document():
    row = altered("公司裁员30%。", "公司裁员三成")
    assert "两三四五六七八九"[int(row["document"][4]) - 2] == row["event"][4] != "三"
    assert altered("The Syrian army lost 25 men.", "Syria lost men")["event"] == "Syria lost men"


def test_two_places_never_become_one():
    for seed in range(20):
        names = altered("Peru, Chile, Japan, Norway", seed=seed)["document"].split(", ")
        assert len({*names, "Peru", "Chile", "Japan", "Norway"}) == 8


def test_every_date_becomes_another_real_one():
    for day in range(1, 32):
        month, new = map(int, re.findall(r"\d+", altered(f"1月{day}日", seed=day)["document"]))
        assert 2 <= month <= 12 and 1 <= new <= 28 and new != day


def test_the_truth_of_an_altered_claim_is_unknown():
    assert altered("It left Peru.", "It left Peru", truth="true")["truth"] == "unknown"
    assert altered("It left Peru.", "It left", truth="true")["truth"] == "true"


def test_triggers_follow_their_words():
    random = Random(0)
    for seed in range(50):
        words = random.choices(["sank", "Peru", "37", "on Monday", "沉没", "美国", "5月", "x"], k=12)
        text = ", ".join([*words, "Chile"])
        spans = [
            {"start": m.start(), "end": m.end(), "label": m[0]} for m in re.finditer("sank|沉没|Chile", text)
        ]
        row = altered(text, seed=seed, triggers=spans)
        assert row == altered(text, seed=seed, triggers=spans)
        assert [row["document"][t["start"] : t["end"]] for t in row["triggers"]] == [
            t["label"] for t in spans[:-1]
        ]

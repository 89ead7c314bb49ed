"""Finding details, and the conflicts among them."""

import random

import pytest

from hsan.summary_trucidator import summarise
from hsan.text_details import find_details

FIRE = [
    "A warehouse fire in Lyon killed 12 people on Tuesday, the mayor said. A 47-year-old guard raised the "
    "alarm.",
    "Twelve people were killed when a warehouse caught fire in Lyon on Tuesday. The alarm came from a guard, "
    "47.",
    "Firefighters in Lyon say a dozen people died in Tuesday's warehouse fire. They used 30 engines.",
]
WIRE = (
    "The central bank raised its main rate to 4.5% on Thursday, its governor Maria Keller told reporters in "
    "Vienna. She said that prices had been rising faster than wages for most of the year, and that the board "
    "was united. Lenders are expected to pass the rise on to borrowers within weeks, although savers will "
    "have to wait longer. Unions called the decision a mistake, and warned that building firms were already "
    "laying off their workers."
)
QUAKE = [
    "周二，四川省泸定县发生地震，造成12人死亡。县长张伟表示，救援仍在进行。",
    "四川省泸定县星期二发生的地震已造成十二人死亡，多处道路中断。",
    "记者获悉，泸定县周二地震造成12人死亡，学校全部停课。",
]


def check(model, texts, **columns):
    rows = [
        {"id": number, "event": "It happened", "document": text}
        | {key: own[number] for key, own in columns.items()}
        for number, text in enumerate(texts)
    ]
    records = model.crosscheck(rows)
    for text, record in zip(texts, records, strict=True):
        for conflict in record["conflicts"]:
            assert text[conflict["start"] : conflict["end"]] == conflict["text"]
            assert all(
                texts[each["id"]][each["start"] : each["end"]] == each["text"] for each in conflict["others"]
            )
    return records


def marked(record):
    return [(conflict["kind"], conflict["text"]) for conflict in record["conflicts"]]


@pytest.mark.parametrize(
    ("type", "wordings"),
    [
        ("count", ["12 dead", "a dozen dead", "Twelve dead", "十二人死亡", "12人"]),
        (
            "count",
            ["1,200,000 votes", "1.2 million votes", "120万人", "one million two hundred thousand votes"],
        ),
        ("age", ["a 35-year-old", "aged thirty-five", "thirty-five years old", "一名35岁男子"]),
        ("money", ["$5m", "five million dollars", "500万美元"]),
        ("percent", ["5%", "five per cent", "百分之五"]),
        ("weekday", ["on Tuesday", "周二", "星期二"]),
        ("month", ["in March", "3月", "三月"]),
        ("time", ["at 9:30 p.m.", "at 21:30", "晚上九点半"]),
        ("place", ["the U.S.", "the United States", "美国", "美國"]),
    ],
)
def test_wordings_of_one_detail_get_one_value(type, wordings):
    found = [[(detail.type, detail.value) for detail in find_details(text)] for text in wordings]
    assert found == [found[0]] * len(found) and [own for own, _ in found[0]] == [type]


@pytest.mark.parametrize("text", ["one of them may march", "see https://a.example/12", "一个问题，十分严重"])
def test_words_that_only_look_like_details(text):
    assert find_details(text) == []


def test_any_text_gives_details_in_order():
    rng = random.Random(0)
    pieces = [
        *"0129.,:-$%  十二万点年月日人岁周零",
        "dozen",
        "a ",
        "half ",
        "hundred ",
        "and ",
        "May ",
        "pm",
        "The ",
        "Mr ",
        "İ",
        "٣",
    ]
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=8))
        edges = [edge for detail in find_details(text) for edge in (detail.start, detail.end)]
        assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges), text


@pytest.mark.parametrize("texts", [FIRE, QUAKE, [FIRE[0], FIRE[0].replace("12", "at least 10")]])
def test_other_wordings_and_lone_details_are_no_conflict(model, texts):
    for record in check(model, texts):
        assert record["conflicts"] == [] and record["hallucination"] < 0.2


@pytest.mark.parametrize(
    ("texts", "old", "new", "kind"),
    [
        (FIRE, "12", "40", "number"),
        (FIRE, "Tuesday", "Friday", "date"),
        (QUAKE, "12", "50", "number"),
        (QUAKE, "周二", "周五", "date"),
    ],
)
def test_the_report_that_differs_is_marked(model, texts, old, new, kind):
    odd, *others = check(model, [texts[0].replace(old, new), *texts[1:]])
    assert marked(odd) == [(kind, new)]
    assert odd["hallucination"] > 0.5 > max(record["hallucination"] for record in others)


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("4.5", "6.5", "number"),
        ("Thursday", "Monday", "date"),
        ("Maria Keller", "Anna Roth", "name"),
        ("Vienna", "Madrid", "place"),
    ],
)
def test_an_altered_copy_is_not_merged_with_its_original(model, old, new, kind):
    original, copy, altered = check(model, [WIRE, WIRE, WIRE.replace(old, new)])
    assert (marked(original), marked(altered)) == ([(kind, old)], [(kind, new)])
    assert [(each["id"], each["text"]) for each in original["conflicts"][0]["others"]] == [(2, new)]
    assert altered["hallucination"] > 0.5 > original["hallucination"] == copy["hallucination"]


@pytest.mark.parametrize(
    ("text", "old", "new", "event"),
    [
        (
            "A fire in Lyon killed 12 people on Monday.",
            "12",
            "40",
            "A fire in Lyon killed some people on Monday.",
        ),
        (
            "A fire in Lyon killed 12 people on Monday.",
            "Monday",
            "Friday",
            "A fire in Lyon killed 12 people.",
        ),
        ("A 12-year-old girl won the race.", "12", "15", "A girl won the race."),
        ("泸定县发生地震，造成12人死亡。", "12", "40", "泸定县发生地震，造成多人死亡。"),
    ],
)
def test_a_found_event_leaves_out_what_the_reports_dispute(model, text, old, new, event):
    records = model.crosscheck({"cluster": 1, "document": each} for each in (text, text.replace(old, new)))
    assert [record["event"] for record in records] == [event] * 2


def test_a_summary_puts_wordings_of_one_value_on_one_side(model):
    [summary] = summarise(check(model, [*FIRE[1:], FIRE[0].replace("12", "40")]))
    [(kind, sides)] = summary.disagreements
    assert (kind, sorted([span["id"] for span in side] for side in sides)) == ("number", [[0, 1], [2]])


def test_an_altered_copy_is_found_among_many(model):
    *copies, altered = check(model, [WIRE] * 60 + [WIRE.replace("4.5", "6.5")])
    assert altered["hallucination"] > 0.5 > max(record["hallucination"] for record in copies)
    assert {tuple(marked(record)) for record in copies} == {(("number", "4.5"),)}


def test_one_figure_against_another_is_unsure(model):
    assert all(
        0.15 < each["hallucination"] < 0.6 for each in check(model, [FIRE[0].replace("12", "40"), FIRE[1]])
    )


def test_an_updated_figure_is_a_conflict_but_no_hallucination(model):
    texts = [FIRE[0].replace("12", "15"), *FIRE[1:]]
    records = check(model, texts, date=["2024-03-06", "2024-03-05", "2024-03-05"])
    assert marked(records[0]) == [("number", "15")]
    assert max(record["hallucination"] for record in records) < 0.2


def test_a_trusted_figure_outranks_a_majority(model):
    trusted, *others = check(model, [FIRE[0].replace("12", "40"), *FIRE[1:]], trusted=[True, False, False])
    assert trusted["hallucination"] < 0.1 and others[0]["hallucination"] > 0.5


def summary(model, text, source=WIRE):
    return model.crosscheck([{"document": text}, {"document": source, "trusted": True}])[0]


def test_a_summary_against_its_source(model):
    faithful = "The central bank raised its main rate to 4.5% on Thursday."
    assert marked(summary(model, faithful)) == [] and summary(model, faithful)["hallucination"] < 0.5
    for text, source, expected in [
        (faithful.replace("4.5", "7"), WIRE, ("number", "7")),
        (
            f"{faithful} The weather was cold all week.",
            WIRE,
            ("unsupported", "The weather was cold all week."),
        ),
        (f"{faithful} Unions promised 900 strikes.", WIRE, ("unsupported", "900")),
        (faithful, WIRE.replace("raised", "may raise"), ("stance", faithful)),
    ]:
        record = summary(model, text, source)
        assert marked(record) == [expected] and record["hallucination"] > 0.5


def test_a_hedge_that_stays_a_hedge_is_faithful(model):
    record = summary(model, "The central bank may raise its main rate.", WIRE.replace("raised", "may raise"))
    assert marked(record) == [] and record["hallucination"] < 0.5

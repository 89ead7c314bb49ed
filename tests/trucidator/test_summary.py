from hsan.labels import LABELS
from hsan.summary_trucidator import summarise


def record(id, stated, label="CT+", score=0.8, cluster="a", **more):
    scores = {name: score if name == label else (1 - score) / 4 for name in LABELS}
    return {"id": id, "event": "It rained", "cluster": cluster, "label": label, "scores": scores} | {
        "stated": {"label": stated},
        **more,
    }


def span(text, **more):
    return {"start": 0, "end": len(text), "text": text, **more}


def test_each_cluster_gets_a_verdict_in_words():
    agreed, leaning, open_ = summarise(
        [
            record(1, "CT+"),
            record(2, "CT+", "CT-", cluster="b", disputed=True),
            {"id": 3, "error": "the document is blank"},
            record(4, "CT-", "CT-", cluster="b", disputed=True),
            record(5, "CT+", score=0.45, cluster="c", disputed=True),
        ]
    )
    assert agreed.verdict == "By these reports, it happened."
    assert leaning.verdict == "The reports disagree. On balance, it did not happen."
    assert [[own["id"] for own in leaning.stating(label)] for label in ("CT+", "CT-")] == [[2], [4]]
    assert open_.verdict == "The reports disagree, and do not settle it."


def test_a_detail_is_listed_once_with_a_side_for_each_version():
    twelve = [span("12", kind="number", others=[span("21", id="c")])]
    theirs = [
        span("21", kind="number", others=[span("12", id="a"), span("12", id="b")]),
        span("in Oslo", kind="unsupported", others=[]),
    ]
    conflicts = {"a": twelve, "b": twelve, "c": theirs}
    [summary] = summarise(record(id, "CT+", conflicts=own) for id, own in conflicts.items())
    assert summary.disagreements == [
        ("number", [[span("12", id="a"), span("12", id="b")], [span("21", id="c")]]),
        ("unsupported", [[span("in Oslo", id="c")]]),
    ]

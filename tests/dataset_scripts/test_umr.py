import penman
import pytest

from hsan import HSANError
from hsan.dataset_scripts import load_corpus
from hsan.dataset_scripts.umr_clauses import NoClause, Sentence

FILE = """################################################################################
# meta-info
# :: snt1
Index: 1 2 3 4 5 6
Words: 老王 没有 卖 那 船 。

# sentence level graph:
(s1x / 卖-01 :ARG0 (s1p / person :name (s1n / name :op1 "老王"))
    :ARG1 (s1x2 / 船 :mod (s1x3 / 那)) :polarity - :aspect performance)

# alignment:
s1x: 3-3
s1p: 0-0
s1x2: 5-5
s1x3: 4-4

# document level annotation:
(s1s0 / sentence :modal ((root :modal author) (author :full-negative s1x) (author :full-affirmative s1p)))

################################################################################
# meta-info
# :: snt2
Index: 1 2 3 4
Words: 港口 可能 关闭 。

# sentence level graph:
(s2x / 关闭-01 :ARG1 (s2x2 / 港口) :aspect performance)

# alignment:
s2x: 3-3
s2x2: 1-1

# document level annotation:
(s2s0 / sentence :modal ((author :neutral-affirmative s2x)))
"""


def clause(words, graph, label="CT+"):
    return Sentence(words.split(), penman.parse(graph), {}).clause("e", label)


def test_rows_have_clauses_without_their_cues(data, write):
    write("umr_chinese/chinese_umr-0001.umr", FILE)
    rows = load_corpus("umr_chinese", data)["test"]
    assert [(row["event"], row["label"], row["evidence"]) for row in rows] == [
        ("老王卖那船", "CT-", [{"start": 0, "end": 8}]),
        ("港口关闭", "PS+", [{"start": 8, "end": 15}]),
    ]
    assert (rows[1]["document"], rows[1]["cluster"]) == ("老王没有卖那船。港口可能关闭。", "chinese_umr-0001")


def test_a_broken_graph_matters_only_in_a_file_with_author_edges(data, write, caplog):
    broken = FILE.replace(":ARG1 (s2x2 / 港口)", ":ARG1 (((")
    write("umr_chinese/chinese_umr-0001.umr", FILE)
    write("umr_chinese/chinese_umr-0025.umr", broken.replace("(author", "(s1p"))
    assert load_corpus("umr_chinese", data)["test"]["event"] == ["老王卖那船", "港口关闭"]
    assert "no author edge (1): chinese_umr-0025" in caplog.text
    write("umr_chinese/chinese_umr-0025.umr", broken)
    with pytest.raises(HSANError, match=r"0025\.umr: sentence 2: broken graph"):
        load_corpus("umr_chinese", data)


def test_a_stance_that_is_contradicted_is_left_out(data, write, caplog):
    write("umr_chinese/chinese_umr-0001.umr", FILE + "(author :full-negative s2x)")
    assert load_corpus("umr_chinese", data)["test"]["event"] == ["老王卖那船"]
    assert "no one label to a node of the graph (1): chinese_umr-0001-s2x" in caplog.text


@pytest.mark.parametrize(
    ("words", "graph", "expected"),
    [
        ("他 说 不 会 来", "(e / 说-01 :ARG0 (a / 他) :ARG1 (b / 来-01 :ARG0 a :polarity -))", "他说不会来"),
        ("工人 修 的 桥", "(a / 桥 :ARG1-of (e / 修-01 :ARG0 (b / 工人)))", "工人修桥"),
        ("他 向 村民 道歉", "(e / 道歉-01 :ARG0 (a / 他) :ARG2 (b / 村民))", "他向村民道歉"),
        ("总部 设 在 青岛", "(e / 设-01 :ARG1 (a / 总部) :ARG2 (b / 青岛))", "总部设在青岛"),
    ],
)
def test_clauses(words, graph, expected):
    assert clause(words, graph) == expected


@pytest.mark.parametrize(
    ("words", "graph", "reason"),
    [
        ("他 不 来", "(e / 来-01 :ARG0 (a / 他) :polarity -)", "covers their negation"),
        ("他 可能 来", "(e / 可能-01 :ARG1 (a / 来-01))", "itself a negation or a modal"),
        ("下雨 了", "(e / 下雨-01)", "no core argument"),
        ("他 是 船长", "(e / identity-91 :ARG1 (a / 他) :ARG2 (b / 船长))", "no predicate"),
    ],
)
def test_doubtful_events_get_no_clause(words, graph, reason):
    with pytest.raises(NoClause, match=reason):
        clause(words, graph)


def test_events_can_be_given_by_their_triggers(data, write):
    write("umr_chinese/chinese_umr-0001.umr", FILE)
    rows = load_corpus("umr_chinese_triggers", data)["test"]
    found = [(row["document"][row["start"] : row["end"]], row["label"]) for row in rows]
    assert found == [("卖", "CT-"), ("关闭", "PS+")]
    assert rows[1]["document"][slice(*rows[1]["evidence"][0].values())] == "港口可能关闭。"

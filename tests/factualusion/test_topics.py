import pytest

from hsan.dataset_scripts.factualusion.topics import main_topics, terms


def test_terms():
    assert terms("The ferry sank in 2014") == ["ferry", "sank"]
    assert terms("渡轮沉没，救") == terms("渡轮 沉没 ， 救") == ["渡轮", "轮沉", "沉没"]


@pytest.mark.parametrize(
    "stories",
    [
        ("ferry sank harbour storm rescue ", "bank raised rates inflation markets "),
        ("渡轮在港口沉没。", "央行宣布加息抗通胀。"),
    ],
)
def test_documents_on_one_story_share_a_topic(stories):
    a, b, *rest = main_topics([story * size for size in (3, 4, 5) for story in stories], 2, seed=0)
    assert a != b
    assert rest == [a, b, a, b]


def test_a_document_that_shares_nothing_is_alone():
    assert main_topics([], None, 0) == []
    assert len(set(main_topics(["ferry", "bank", "?"], None, 0))) == 3
    assert main_topics(["ferry", "ferry sank", "bank"], None, 0) == [0, 0, 3]

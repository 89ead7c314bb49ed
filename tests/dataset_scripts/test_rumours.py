import pytest

from hsan.dataset_scripts import load_corpus
from hsan.dataset_scripts.rumours import is_validation_claim, read_bodies
from hsan.errors import HSANError

EMERGENT = """claimId,claimHeadline,claimTruth,articleHeadline,articleHeadlineStance
a,The dam broke,false,Dam breaks!,for
a,The dam broke,false,Dam holds,against
a,The dam broke,false,Dam news,observing
a,The dam broke,false,Shared,for
a,The dam broke,false,Two minds,for
a,The dam broke,false,Two minds,against
b,A whale sang,unknown,Shared,for
b,A whale sang,unknown,Whale sings,for
"""
STANCES = """Headline,Body ID,Stance
DAM BREAKS,1,agree
Dam news,1,discuss
Dam holds,2,disagree
Dam holds,3,agree
Dam breaks,4,disagree
Dam news,5,discuss
Dam breaks,6,agree
Dam holds,6,agree
Dam news,7,agree
Shared,7,agree
Two minds,7,discuss
Dam breaks,7,unrelated
Whale sings,1,agree
"""


@pytest.fixture
def files(write):
    write("fnc1/train_stances.csv", STANCES)
    write(
        "fnc1/train_bodies.csv",
        "Body ID,articleBody\n" + "".join(f'{n}," Body\r\n{n}"\n' for n in range(1, 8)),
    )
    return write("emergent/edata_all.csv", EMERGENT)


def test_votes_become_labels_and_whole_claims_are_held_out(data, files):
    splits = load_corpus("rumours", data)
    labels = {row["id"]: row["label"] for row in splits["train"]}
    assert labels == {"1-a": "CT+", "2-a": "CT+", "3-a": "CT-", "4-a": "CT-", "5-a": "PS+"}
    assert splits["validation"].to_list() == [
        {
            "id": "1-b",
            "event": "A whale sang",
            "document": " Body\r\n1",
            "label": "CT+",
            "cluster": "b",
            "truth": "unknown",
        }
    ]


def test_the_held_out_claims_never_change():
    assert [claim for claim in "abcdefghijkl" if is_validation_claim(claim)] == ["b", "d", "e", "l"]


def test_bodies_are_unchanged(data, files):
    assert read_bodies(data / "fnc1/train_bodies.csv")["3"] == " Body\r\n3"


def test_a_missing_companion_is_named(data, files):
    files.unlink()
    with pytest.raises(HSANError, match=r"emergent/edata_all\.csv"):
        load_corpus("rumours", data)

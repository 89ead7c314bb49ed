"""What the shipped graphs make of reports that take sides."""

import random
from itertools import pairwise

import pytest

EVENT = "Acme dumped waste in the river"
YES, MAYBE = "Acme dumped waste in the river", "Acme may have dumped waste in the river"
NO, BARE, HOAX = "Acme did not dump any waste", "Acme denied it", "Police found the story to be a hoax"


def reports(*texts, **columns):
    """Rows that are nobody's copies."""
    rng = random.Random(0)
    fillers = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz  ", k=90)) for _ in texts]
    return [
        {"id": number, "event": EVENT, "document": f"{text} ({filler})."}
        | {name: values[number] for name, values in columns.items()}
        for number, (text, filler) in enumerate(zip(texts, fillers, strict=True))
    ]


@pytest.mark.parametrize("confirmations", [3, 20])
def test_a_bare_denial_does_not_outweigh_confirmations(model, confirmations):
    *confirming, denying = model.crosscheck(reports(*[YES] * confirmations, BARE))
    assert denying["label"] == "CT+" and denying["scores"]["CT+"] > 0.75 and denying["disputed"]
    assert max(record["hallucination"] for record in confirming) < 0.25


def test_many_reports_of_one_partys_denial_are_not_many_witnesses(model):
    assert model.crosscheck(reports(*[YES] * 3, *[BARE] * 4))[0]["label"] == "CT+"


@pytest.mark.parametrize("denial", [NO, BARE, HOAX])
def test_hallucination_rises_with_every_independent_denial(model, denial):
    chances = [
        model.crosscheck(reports(YES, *[denial] * count))[0]["hallucination"] for count in (0, 1, 2, 5, 20)
    ]
    assert all(before < after for before, after in pairwise(chances)) and chances[-1] > 0.5


def test_a_debunking_outweighs_a_report_but_not_twenty(model):
    assert model.crosscheck(reports(YES, MAYBE, HOAX))[0]["label"] == "CT-"
    assert model.crosscheck(reports(*[YES] * 20, HOAX))[0]["label"] == "CT+"


@pytest.mark.parametrize("count", [2, 3, 12])
@pytest.mark.parametrize("hedge", [MAYBE, "Acme perhaps dumped waste"])
def test_hedges_stay_hedges(model, count, hedge):
    for record in model.crosscheck(reports(*[hedge] * count)):
        assert record["label"] == "PS+" and record["hallucination"] < 0.2 and not record["disputed"]


def test_one_against_one_is_unsure_and_marked_on_both_sides(model):
    yes, no = model.crosscheck(reports(YES, NO))
    assert max(yes["scores"].values()) < 0.7 and yes["disputed"]
    for own, other in (yes, no), (no, yes):
        [conflict] = own["conflicts"]
        assert conflict["kind"] == "stance"
        assert [(span["id"], span["text"]) for span in conflict["others"]] == [
            (other["id"], other["stated"]["evidence"][0]["text"])
        ]


def test_a_trusted_document_outranks_all(model):
    *others, trusted = model.crosscheck(reports(*[YES] * 6, BARE, trusted=[False] * 6 + [True]))
    assert trusted["label"] == "CT-" and trusted["hallucination"] < 0.1
    assert min(record["hallucination"] for record in others) > 0.8


def chance_of_three_against_one(model, sources):
    return model.crosscheck(reports(YES, YES, YES, NO, source=sources))[0]["scores"]["CT+"]


def test_one_outlet_is_one_witness(model):
    one, three = ["Post", "post ", "Post", "Times"], ["Post", "Mail", "Sun", "Times"]
    assert chance_of_three_against_one(model, one) < 0.7 < chance_of_three_against_one(model, three)


@pytest.mark.xfail(strict=True, reason="the shipped graphs give 0.72")
def test_three_outlets_clearly_outweigh_one(model):
    assert chance_of_three_against_one(model, ["Post", "Mail", "Sun", "Times"]) > 0.75


def test_an_outlet_that_takes_back_its_report_is_no_dispute(model):
    first, _ = model.crosscheck(reports(YES, NO, source=["Post"] * 2, date=["2024-05-01", "May 3, 2024"]))
    assert (first["label"], first["disputed"]) == ("CT-", False)


def test_the_later_word_counts_for_more(model):
    early, late = (
        model.crosscheck(reports(YES, NO, date=dates))[0]["scores"]["CT-"]
        for dates in (["2024-05-02", "2024-05-01"], ["2024-05-01", "2024-05-02"])
    )
    assert early < 0.5 < late


def test_fifty_copies_count_once(model):
    rows = reports(YES, MAYBE, NO)
    copies = [rows[0] | {"id": f"copy {number}"} for number in range(50)]
    for with_copies, without in zip(model.crosscheck(rows + copies), model.crosscheck(rows), strict=False):
        assert with_copies["scores"] == pytest.approx(without["scores"], abs=1e-5)


def test_a_cluster_of_one_gives_what_it_states_and_says_so(model):
    [record] = model.crosscheck(reports(NO))
    assert record["scores"] == pytest.approx(record["stated"]["scores"], abs=1e-4)
    assert "only what one document states" in record["note"]


def test_an_event_and_its_negation_are_not_pooled_as_agreeing(model):
    rows = reports(YES, NO, event=[EVENT, "Acme did not dump waste in the river"])
    assert all("note" in record for record in model.crosscheck(rows))
    yes, no = model.crosscheck([row | {"cluster": "river"} for row in rows])
    assert yes["stated"]["label"] == no["stated"]["label"] == "CT+"
    assert yes["disputed"] and (no["main_event"], no["negated"]) == (EVENT, True)


def test_an_unrelated_event_is_not_taken_for_a_negation(model):
    events = ["The dam burst", "The dam burst", "The harbour did not open again"]
    records = model.crosscheck(reports(*events, event=events, cluster=[1] * 3))
    assert [(record["label"], record["disputed"]) for record in records] == [("CT+", False)] * 3


def test_every_event_of_a_cluster_is_aligned(model):
    events = [
        "Prices fell",
        "A singer married",
        "The dam burst",
        "Teachers went on strike",
        "A comet was discovered",
    ]
    events.append("A comet was not discovered")
    records = model.crosscheck(reports(*events, event=events, cluster=[1] * 6))
    assert [record["disputed"] for record in records] == [False] * 4 + [True] * 2

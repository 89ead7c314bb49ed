import numpy as np
import pytest

from hsan.evaluate_defi.bootstrap import bootstrap, interval, number_clusters, paired_p
from hsan.evaluate_defi.scoring import data_digest, score


def record(label, confidence):
    return {"label": label, "scores": {label: confidence}}


def test_the_interval_of_a_mean_is_the_normal_one():
    values = np.random.default_rng(0).normal(size=400)
    margin = 1.96 * values.std() / 20
    assert interval(bootstrap(values)) == pytest.approx(
        (values.mean() - margin, values.mean() + margin), abs=0.015
    )


@pytest.mark.parametrize("seed", range(3))
def test_copies_within_a_cluster_add_no_certainty(seed):
    values = np.random.default_rng(seed).normal(size=30)
    copied = bootstrap(np.tile(values, 4), list(range(30)) * 4, seed=seed, resamples=50)
    assert copied == pytest.approx(bootstrap(values, seed=seed, resamples=50))


def test_the_draws_never_change():
    """Stored results are paired with new ones only while this holds."""
    assert bootstrap([1, 10, 100], statistic=np.sum, resamples=3).tolist() == [12, 120, 102]


def test_rows_without_a_cluster_stand_alone():
    assert number_clusters(["a", "", None, "a", "", 0, 0]).tolist() == [0, 1, 2, 0, 3, 4, 4]


def test_the_paired_test_is_two_sided():
    gaps = np.arange(999) - 23.5
    assert paired_p(gaps, 0) == paired_p(0, gaps) == 0.05
    assert paired_p(gaps, gaps) == 1


def test_calibration():
    records = [record("CT+", 1.0), record("CT-", 0.9), record("CT+", 0.6), record("CT+", 0.5), {"error": "x"}]
    scores = score([{"label": "CT+"}] * 5, records)
    assert scores["ece"] == pytest.approx((2 * 0.45 + 0.4 + 0.5) / 4)
    assert scores["confident_half_accuracy"] == 0.5
    assert (scores["accuracy"], scores["unjudged"], scores["confusion"]["CT+"]["unjudged"]) == (0.6, 1, 1)


def test_ties_in_confidence_do_not_favour_the_first_rows():
    records = [record("CT+", 1.0)] * 3 + [record("Uu", 1.0)]
    assert score([{"label": "CT+"}] * 4, records)["confident_half_accuracy"] == 0.75


def test_only_the_first_evidence_counts_and_touching_is_not_overlapping():
    rows = [{"label": "CT+", "evidence": [{"start": 10, "end": 20}]}] * 4 + [{"label": "CT+", "evidence": []}]
    found = ([(19, 30)], [(20, 30)], [(0, 5), (10, 20)], [], [(10, 20)])
    records = [{"label": "CT+", "evidence": [{"start": a, "end": b} for a, b in spans]} for spans in found]
    scores = score(rows, records)
    assert (scores["evidence_overlap"], scores["evidence_rows"]) == (0.25, 4)


def test_what_cannot_be_measured_is_not_made_up():
    scores = score([{"label": "CT+", "cluster": "one"}] * 2, [{"label": "CT+"}] * 2)
    assert (scores["ece"], scores["evidence_overlap"], scores["intervals"]) == (None, None, {})


def test_the_digest_follows_content_and_grouping_not_names(gold):
    renamed = [row | {"id": 0, "cluster": row["cluster"] * 2} for row in gold]
    assert data_digest(renamed) == data_digest(gold)
    for change in ({"label": "Uu"}, {"event": "e"}, {"document": "d"}, {"cluster": "new"}):
        assert data_digest([gold[0] | change, *gold[1:]]) != data_digest(gold)

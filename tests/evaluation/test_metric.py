import random

import evaluate
import numpy as np
import pytest
from sklearn.metrics import f1_score

from hsan.evaluate_defi import evaluate_defi
from hsan.evaluate_defi.evaluate_defi import defi_scores
from hsan.labels import LABELS
from hsan.runtime.names import PACKAGE


@pytest.fixture(scope="module")
def metric(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(PACKAGE)
        return evaluate.load("./evaluate_defi", cache_dir=str(tmp_path_factory.mktemp("metric")))


def test_the_metric_has_the_packages_labels():
    assert evaluate_defi.LABELS == LABELS


@pytest.mark.parametrize("seed", range(8))
def test_names_and_ids_agree_with_scikit_learn(metric, seed):
    rng = random.Random(seed)
    present, count = rng.sample(range(5), rng.randint(1, 5)), rng.randint(1, 60)
    gold, predicted = rng.choices(present, k=count), rng.choices(range(5), k=count)
    each = f1_score(gold, predicted, labels=range(5), average=None, zero_division=0)
    expected = {f"f1_{label}": value for label, value in zip(LABELS, each, strict=True)} | {
        f"{mean}_f1": f1_score(gold, predicted, labels=range(3), average=mean, zero_division=0)
        for mean in ("macro", "micro")
    }
    names = [LABELS[index] for index in predicted]
    for predictions in (predicted, np.array(predicted), names):
        assert metric.compute(predictions=predictions, references=gold) == pytest.approx(expected)


def test_rows_can_be_added_one_by_one(metric):
    metric.add(prediction="CT-", reference=1)
    metric.add(prediction=0, reference="PS+")
    assert metric.compute()["micro_f1"] == 0.5


def test_the_papers_check():
    """F1 of 63.43, 60.71 and 87.30 give MacF 70.48."""
    gold, predicted = [], []
    for label, hits in (("CT-", 6343), ("PS+", 6071), ("CT+", 8730)):
        misses = 10_000 - hits
        gold += [label] * 10_000 + ["Uu"] * misses
        predicted += [label] * hits + ["Uu"] * misses + [label] * misses
    scores = defi_scores(predicted, gold)
    assert [round(100 * scores[key], 2) for key in ("f1_CT-", "f1_PS+", "f1_CT+", "macro_f1")] == [
        63.43,
        60.71,
        87.30,
        70.48,
    ]


def test_no_prediction_is_a_miss():
    assert defi_scores([None, "CT+"], ["CT+", "CT+"])["f1_CT+"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("label", ["CT", 5, -1, 0.7, None])
def test_an_unknown_label_is_refused(metric, label):
    with pytest.raises(ValueError, match="unknown label"):
        metric.compute(predictions=[0], references=[label])

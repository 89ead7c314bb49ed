"""Fitting the scores of a trained model to how often it is right."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional as F

from ..labels import LABELS

_PRIOR_ROWS = 10.0  # pulls towards no change, so that a small validation set cannot do harm


def fit_calibration(
    log_scores: np.ndarray, presence: Sequence[float], labels: Sequence[int], power_before: float = 0.0
) -> tuple[float, list[float], float]:
    """The temperature, each label's bias and the power of `presence` under which `labels` are most likely."""
    logits, gold = torch.tensor(log_scores, dtype=torch.float64), torch.tensor(labels)
    log_presence = torch.from_numpy(np.outer(np.log(presence), np.array(LABELS) != "Uu"))
    fitted = torch.zeros(2 + len(LABELS), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([fitted], max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> torch.Tensor:
        optimizer.zero_grad()
        log_temperature, power, bias = fitted[0], power_before + fitted[1], fitted[2:]
        calibrated = logits / log_temperature.exp() + bias + power * log_presence
        loss = F.cross_entropy(calibrated, gold, reduction="sum") + _PRIOR_ROWS * fitted.square().sum()
        loss.backward()
        return loss

    optimizer.step(objective)
    log_temperature, change, *bias = fitted.tolist()
    temperature, power = float(np.exp(log_temperature)), max(power_before + change, 0.0)
    return round(temperature, 4), [round(value, 4) for value in bias], round(power, 4)

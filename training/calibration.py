"""Fitting the scores of a trained model to how often it is right."""

import numpy as np
import torch
from torch.nn import functional as F

_PRIOR_ROWS = 10.0  # pulls towards no change, so that a small validation set cannot do harm


def fit_calibration(log_scores: np.ndarray, labels: list[int]) -> tuple[float, list[float]]:
    """The temperature, and the bias for each label, under which `labels` are most likely."""
    logits, gold = torch.tensor(log_scores, dtype=torch.float64), torch.tensor(labels)
    log_temperature = torch.zeros((), dtype=torch.float64, requires_grad=True)
    bias = torch.zeros(logits.shape[1], dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([log_temperature, bias], max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> torch.Tensor:
        optimizer.zero_grad()
        loss = F.cross_entropy(logits / log_temperature.exp() + bias, gold, reduction="sum")
        loss = loss + _PRIOR_ROWS * (log_temperature.square() + bias.square().sum())
        loss.backward()
        return loss

    optimizer.step(objective)
    return round(log_temperature.exp().item(), 4), [round(value, 4) for value in bias.tolist()]

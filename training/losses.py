"""HSAN's objectives, as means over a batch.

Answer logits are (batch, choice, bound). Ext has two bounds, start and end, weighed by ε; Mch has one.
"""

from torch import Tensor
from torch.nn import functional as F

IGNORED = -100


def answer_loss(logits: Tensor, answer: Tensor, epsilon: float) -> Tensor:
    """Eq. 17 and 22, and the cross-entropy terms of Eq. 18 to 20 and 23."""
    return _weigh(F.cross_entropy(logits.float(), answer[:, : logits.shape[-1]], reduction="none"), epsilon)


def distillation_loss(student: Tensor, teacher: Tensor, temperature: float, epsilon: float) -> Tensor:
    """The terms KL(q ‖ p) of Eq. 18 to 20 and 23, where q is the student's distribution."""
    log_q, log_p = ((logits.float() / temperature).log_softmax(1) for logits in (student, teacher.detach()))
    return _weigh((log_q.exp() * (log_q - log_p)).sum(1), epsilon)


def imitation_loss(logits: Tensor, scores: Tensor) -> Tensor:
    """Cross-entropy of label logits against another model's scores."""
    return F.cross_entropy(logits.float(), scores)


def span_loss(span_logits: Tensor, spans: Tensor) -> Tensor:
    """Cross-entropy of each span's start and end. A span that is unknown adds nothing."""
    return F.cross_entropy(span_logits.float(), spans, ignore_index=IGNORED, reduction="none").mean()


def _weigh(losses: Tensor, epsilon: float) -> Tensor:
    return (epsilon * losses[:, 0] + (1 - epsilon) * losses[:, -1]).mean()

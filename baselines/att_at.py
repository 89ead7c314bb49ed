"""Att_2+AT (Qian et al. 2019): LSTM-Attn, trained also on inputs that are perturbed to raise its loss."""

from dataclasses import replace

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from .base import Batch
from .lstm_attn import LSTMAttn


class AttAT(LSTMAttn):
    title = "Att_2+AT"

    class Settings(LSTMAttn.Settings):
        epsilon: NonNegativeFloat = 0.02
        """The perturbation's norm, as a share of that of the passage's states: encoders differ in scale."""

    settings: Settings

    def loss(self, batch: Batch, labels: Tensor) -> Tensor:
        if not torch.is_grad_enabled():
            return super().loss(batch, labels)
        clean, perturbation = self.attack(batch, labels)
        return clean + super().loss(replace(batch, states=batch.states + perturbation), labels)

    def attack(self, batch: Batch, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the small change of the states that raises it fastest."""
        change = torch.zeros_like(batch.states, requires_grad=True)  # frozen states get no gradient
        loss = super().loss(replace(batch, states=batch.states + change), labels)
        [gradient] = torch.autograd.grad(loss, change, retain_graph=True, materialize_grads=True)
        direction = nn.functional.normalize(gradient.flatten(1), dim=1).view_as(gradient)
        norm = (batch.states.detach() * batch.passage_mask[..., None]).norm(dim=(1, 2), keepdim=True)
        return loss, self.settings.epsilon * norm * direction

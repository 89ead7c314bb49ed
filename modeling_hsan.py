"""HSAN: the Heterogeneous Spectral Attention Network of Qian, Li, Zhu and Zhou."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel
from transformers import initialization as init
from transformers.activations import ACT2FN
from transformers.utils import ModelOutput

from .configuration_hsan import PIPELINES, HSANConfig
from .deberta_hsan import shorten_attention
from .labels import LABELS
from .layers_hsan import (
    MASKED,
    AttributionLayer,
    NearZeroLinear,
    SharedAdapter,
    SpanLayer,
    SpectralLayer,
    TaskAdapter,
    XavierLinear,
)
from .pipeline_hsan import EventFactualityPipeline  # noqa: F401  (remote code travels only if imported here)
from .processing_hsan import HSANProcessor, has_tokenizer, hub_options
from .scanning_hsan import Scanner
from .tagger_hsan import Tagger, Tags, lower_layers


@dataclass
class HSANOutput(ModelOutput):
    """
    Args:
        loss: The cross-entropy of `logits`, if `labels` were given.
        logits: (batch, choice). The choices are the options, or the tokens in extractive source training.
        answer_logits: (batch, choice, bound): a start and an end logit with Ext, one logit with Mch.
        teacher_logits: `answer_logits` by the source path. Given only in target training.
        span_logits: (batch, token, span, start or end), if the model extracts spans.
        attribution_logits: (batch, token, cue or speaker, start or end), if the model has that head.
        last_hidden_state: (batch, token, width).
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    answer_logits: Tensor | None = None
    teacher_logits: Tensor | None = None
    span_logits: Tensor | None = None
    attribution_logits: Tensor | None = None
    last_hidden_state: Tensor | None = None


class LabelOptions(nn.Module):
    """The five options of the "pair" prompt: their states, and a readout in the shape of an NLI head."""

    def __init__(self, config: HSANConfig) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.empty(len(LABELS), config.hidden_size))
        self.dense = nn.Linear(config.hidden_size, config.hidden_size)
        self.activation = ACT2FN[config.readout_activation]
        self.classifier = nn.Linear(config.hidden_size, len(LABELS))

    def forward(self, states: Tensor) -> Tensor:
        """One state per option: the first token's, plus the option's embedding."""
        return states[:, :1] + self.embeddings

    def read(self, option_states: Tensor) -> Tensor:
        """Each option's logit, from its own state."""
        hidden = self.activation(self.dense(option_states))
        return (hidden * self.classifier.weight).sum(-1) + self.classifier.bias


def score_by_place(head: nn.Linear, states: Tensor, starts: Tensor) -> Tensor:
    """Eq. 21: the separator before the first option gives a logit for the first, the second and so on."""
    absent = starts < 0
    starts = starts.masked_fill(absent, states.shape[1])
    separator = starts.amin(1)[:, None, None].expand(-1, 1, states.shape[2]) - 1
    places = (starts[:, None, :] < starts[:, :, None]).sum(2)
    logits = head(states.gather(1, separator))[:, 0].gather(1, places)
    return logits.masked_fill(absent, MASKED)[..., None]


class HSANModel(PreTrainedModel, Scanner):
    """Backbone → shared adapter → source adapter → spans → target adapter → head."""

    config_class = HSANConfig
    base_model_prefix = "hsan"
    _supports_sdpa = True
    processor: HSANProcessor

    def __init__(self, config: HSANConfig, backbone: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        self.backbone = AutoModel.from_config(config.encoder_config) if backbone is None else backbone
        if getattr(self.backbone, "pooler", None) is not None:
            self.backbone.pooler = None  # unused
        shorten_attention(self.backbone)

        spans = config.use_target_adapter and config.use_spans
        by_place = config.head == "mch-sep"  # elsewhere the softmax would cancel a bias
        outputs = len(LABELS) if by_place else 2 if config.head == "ext" else 1
        self.options = LabelOptions(config) if config.prompt == "pair" else None
        self.shared_adapter = SharedAdapter(config) if config.use_shared_adapter else None
        self.source_adapter = TaskAdapter(config) if config.use_source_adapter else None
        self.span_layer = (
            SpanLayer(config.hidden_size, config.adapter_size, config.num_spans) if spans else None
        )
        self.target_adapter = TaskAdapter(config) if config.use_target_adapter else None
        self.source_head = nn.Linear(config.hidden_size, outputs, bias=by_place)
        self.target_head = nn.Linear(config.hidden_size, outputs, bias=by_place)
        self.attribution_layer = (
            AttributionLayer(config.hidden_size, config.adapter_size) if config.use_attribution else None
        )
        self.tagger = None if config.tagger_layer is None else Tagger(config)
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Linear) and self.config.format_version == 1:
            return  # format 1 started every linear map alike, and its checkpoints need that start again
        if isinstance(module, NearZeroLinear):
            init.normal_(module.weight, std=1e-3)
        elif isinstance(module, XavierLinear):
            init.xavier_uniform_(module.weight)
        elif isinstance(module, SpectralLayer):
            init.normal_(module.filter, std=0.02)
        elif isinstance(module, LabelOptions):
            init.normal_(module.embeddings, std=0.02)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        context_mask: Tensor,
        token_type_ids: Tensor | None = None,
        option_positions: Tensor | None = None,
        labels: Tensor | None = None,
        domain: str = "target",
    ) -> HSANOutput:
        """Run a batch that `HSANProcessor` made.

        Args:
            context_mask: 1 on the document's tokens.
            option_positions: (batch, option, first or last token) of the options in the text; -1 pads.
            labels: (batch,): each row's label, as its place in `LABELS`.
            domain: "target" for factuality, "source" for reading comprehension.
        """
        segments = {} if token_type_ids is None else {"token_type_ids": token_type_ids}
        states = self.backbone(input_ids=input_ids, attention_mask=attention_mask, **segments)[0]
        states = states.to(self.target_head.weight.dtype)  # the backbone alone may run in bfloat16
        mask, context = attention_mask.to(states.dtype), context_mask.to(states.dtype)

        lead = len(LABELS) if self.options is not None and domain == "target" else 0
        if self.options is not None and lead:
            states = torch.cat([self.options(states), states], 1)
            mask, context = nn.functional.pad(mask, (lead, 0), value=1), nn.functional.pad(context, (lead, 0))

        if self.shared_adapter is not None:
            states = self.shared_adapter(states, mask)
        if self.source_adapter is not None:
            states = self.source_adapter(states, mask, context)

        if domain == "source":
            if option_positions is None:
                answer = self.source_head(states)
                allowed = torch.cat([mask[:, :1], context[:, 1:]], 1)  # the first token means "no answer"
                answer = answer.masked_fill(allowed[..., None] == 0, MASKED)
            else:
                answer = self._score_options(self.source_head, states, option_positions)
            return HSANOutput(logits=answer.mean(-1), answer_logits=answer, last_hidden_state=states)

        teacher = span_logits = None
        if self.training:
            teacher = self._score_options(self.source_head, states, option_positions)
        if self.span_layer is not None:
            span_logits, inside = self.span_layer(states[:, lead:], context[:, lead:])
            inside = nn.functional.pad(inside.to(mask.dtype), (lead, 0))
            mask = mask * (1 - context + context * inside)  # Eq. 13
        if self.target_adapter is not None:
            states = self.target_adapter(states, mask, context)
        answer = self._score_options(self.target_head, states, option_positions)
        logits, states, context = answer.mean(-1), states[:, lead:], context[:, lead:]
        return HSANOutput(
            loss=None if labels is None else nn.functional.cross_entropy(logits.float(), labels),
            logits=logits,
            answer_logits=answer,
            teacher_logits=teacher,
            span_logits=span_logits,
            attribution_logits=self.attribution_layer(states, context) if self.attribution_layer else None,
            last_hidden_state=states,
        )

    def _score_options(self, head: nn.Linear, states: Tensor, positions: Tensor | None) -> Tensor:
        """Eq. 15, 16 and 21 over the options alone, so that every answer is an option."""
        if positions is None:
            assert self.options is not None, "the paper's prompt needs option_positions"
            option_states = states[:, : len(LABELS)]
            return head(option_states) + self.options.read(option_states)[..., None]
        if self.config.head == "mch-sep":
            return score_by_place(head, states, positions[..., 0])
        logits = head(states).expand(-1, -1, 2).gather(1, positions.clamp(min=0))
        logits = logits.masked_fill(positions < 0, MASKED)
        return logits if self.config.head == "ext" else logits.mean(-1, keepdim=True)

    def run(self, batch: dict[str, np.ndarray], outputs: Sequence[str]) -> dict[str, np.ndarray]:
        was_training = self.training
        self.eval()
        with torch.inference_mode():
            result = self(**{name: torch.from_numpy(array).to(self.device) for name, array in batch.items()})
        self.train(was_training)
        return {name: result[name].float().cpu().numpy() for name in outputs if name in result}

    def tagger_states(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """The backbone's states after `config.tagger_layer` layers."""
        assert self.config.tagger_layer is not None
        layers = lower_layers(self.backbone, self.config.tagger_layer)
        return layers(input_ids=input_ids, attention_mask=attention_mask)[0]

    def tag(self, input_ids: Tensor, attention_mask: Tensor, sentence_ids: Tensor) -> Tags:
        """Mark the events in windows of text. `sentence_ids` numbers each token's sentence."""
        assert self.tagger is not None
        states = self.tagger_states(input_ids, attention_mask).to(self.tagger.norm.weight.dtype)
        return self.tagger(states, attention_mask, sentence_ids)

    def run_tagger(self, batch: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        was_training = self.training
        self.eval()
        with torch.inference_mode():
            tags = self.tag(**{name: torch.from_numpy(ids).to(self.device) for name, ids in batch.items()})
        self.train(was_training)
        return {name: values.cpu().numpy() for name, values in tags._asdict().items()}

    def __getstate__(self) -> dict[str, Any]:
        """The same before and after a scan, as `datasets` knows a model by its pickle."""
        return {name: value for name, value in super().__getstate__().items() if name != "_tagger_problem"}

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, *args: Any, **kwargs: Any) -> Any:
        """Load the model, with its processor if it was saved with one. `predict` needs that."""
        loaded = super().from_pretrained(name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        if has_tokenizer(name_or_path, **kwargs):
            model.processor = HSANProcessor.from_pretrained(
                name_or_path, config=model.config, **hub_options(kwargs)
            )
        return loaded

    def save_pretrained(self, save_directory: str | Path, **kwargs: Any) -> None:
        """Save the model with its processor, if it has one, and with the code that loads both."""
        self.config.auto_map = {"AutoProcessor": "processing_hsan.HSANProcessor"}
        self.config.custom_pipelines = PIPELINES
        if hasattr(self, "processor") and kwargs.get("is_main_process", True):
            self.processor.save_text_tools(save_directory)
        super().save_pretrained(save_directory, **kwargs)


HSANModel.register_for_auto_class("AutoModel")

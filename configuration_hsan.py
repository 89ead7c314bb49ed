"""The configuration of an HSAN model."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig
from transformers.activations import ACT2FN
from transformers.configuration_utils import SubConfigSpec

from .errors import HSANError
from .formats import FORMAT_VERSION, check_format, upgrade_hsan_config
from .labels import LABELS

TASK = "event-factuality"
PIPELINES = {TASK: {"impl": "pipeline_hsan.EventFactualityPipeline", "pt": ["AutoModel"], "type": "text"}}
_COUNTS = ("passage_tokens", "adapter_size", "num_views", "num_heads", "num_hyperedges", "num_spans")


class HSANConfig(PreTrainedConfig):
    """Everything that defines an HSAN model but its weights.

    Args:
        encoder_config: The backbone's own configuration.
        backbone_name: Where the backbone comes from: a Hub id or a folder.
        backbone_digest, tokenizer_digest: Identify the weights and the vocabulary that the adapters were
            trained over.
        languages: What the model was trained on. If all are of en, es, fr and de, it refuses other text.
        head: "ext" points at the answer's first and last token (Eq. 15, 16); "mch-sep" scores every option
            from the separator before the first (Eq. 21); "mch" scores each from its own states.
        prompt: "paper" asks the paper's question, with the five options in it. "pair" feeds (document, event)
            as an NLI backbone knows it, and the options enter after the backbone as learnt states.
        max_length: The most tokens in one input.
        max_event_tokens: A longer event is refused, never cut.
        passage_tokens: The most tokens of a document that one input holds.
        adapter_size: The width inside each adapter.
        num_views, num_heads, num_hyperedges, num_spans: Eq. 4, Eq. 2 and 9, Eq. 7 and Eq. 12.
        use_shared_adapter, use_source_adapter, use_target_adapter, use_spectral, use_attention, use_hygat,
            use_spans: Switches for the ablations.
        use_attribution: Whether the model points at the cue and at the speaker.
        use_chooser_evidence: Whether the chooser weighs the evidence of a document that is read whole. In
            format 1, shared wording does.
        tagger_layer: The backbone layer whose states the tagger reads, from 1. Without it there is no tagger.
        tagger_size, tagger_depth: The tagger's width, and its number of layers.
        tagger_bias: Added to the tagger's label logits.
        tagger_probe: What the tagger made of a fixed sentence, over the layers that it was trained on.
        readout_activation: The activation of the backbone's NLI head, which the "pair" prompt starts from.
        calibration_temperature, calibration_bias: Scores are softmax(logits / temperature + bias).
        calibration_presence: Where a document is too long to read whole, every label but `Uu` is also
            weighed by the chooser's presence to this power.
    """

    model_type = "hsan"
    sub_configs_defaults = {"encoder_config": SubConfigSpec(AutoConfig, model_type="bert")}  # noqa: RUF012

    keys_to_ignore_at_inference = [  # noqa: RUF012  (Trainer then gathers the label logits alone)
        "answer_logits",
        "span_logits",
        "attribution_logits",
        "last_hidden_state",
    ]

    format_version: int = FORMAT_VERSION
    encoder_config: dict | PreTrainedConfig | None = None
    backbone_name: str | None = None
    backbone_digest: str | None = None
    tokenizer_digest: str | None = None
    languages: list[str] | tuple[str, ...] = ("en", "zh")

    head: str = "ext"
    prompt: str = "pair"
    max_length: int = 512
    max_event_tokens: int = 96
    passage_tokens: int = 128

    adapter_size: int = 128
    adapter_dropout: float = 0.1
    num_views: int = 2
    num_heads: int = 4
    num_hyperedges: int = 2
    num_spans: int = 2
    use_shared_adapter: bool = True
    use_source_adapter: bool = True
    use_target_adapter: bool = True
    use_spectral: bool = True
    use_attention: bool = True
    use_hygat: bool = True
    use_spans: bool = True
    use_attribution: bool = True
    use_chooser_evidence: bool = True
    readout_activation: str = "tanh"

    tagger_layer: int | None = None
    tagger_size: int = 256
    tagger_depth: int = 3
    tagger_bias: list[float] | tuple[float, ...] = (0.0,) * len(LABELS)
    calibration_presence: float = 0.0
    tagger_probe: list[float] | None = None

    calibration_temperature: float = 1.0
    calibration_bias: list[float] | tuple[float, ...] = (0.0,) * len(LABELS)

    def __post_init__(self, **kwargs: object) -> None:
        check_format(self.format_version)
        if self.head not in ("ext", "mch", "mch-sep"):
            raise HSANError(f"head must be 'ext', 'mch' or 'mch-sep', not {self.head!r}")
        if self.prompt not in ("pair", "paper"):
            raise HSANError(f"prompt must be 'pair' or 'paper', not {self.prompt!r}")
        if self.head == "mch-sep" and self.prompt != "paper":
            raise HSANError("head 'mch-sep' needs prompt 'paper', which has the options in the text")
        if self.readout_activation not in ACT2FN:
            raise HSANError(f"readout_activation {self.readout_activation!r} is unknown to transformers")
        for name in _COUNTS:
            if getattr(self, name) < 1:
                raise HSANError(f"{name} must be at least 1")
        if self.adapter_size % (self.num_views * self.num_heads):
            raise HSANError(f"adapter_size ({self.adapter_size}) must be a multiple of num_views × num_heads")
        self.id2label = dict(enumerate(LABELS))
        self.label2id = {label: index for index, label in enumerate(LABELS)}
        super().__post_init__(**kwargs)

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        return super().from_dict(upgrade_hsan_config(config_dict), **kwargs)

    @property
    def hidden_size(self) -> int:
        return self.encoder_config.hidden_size  # type: ignore[union-attr]

    @property
    def spectral_length(self) -> int:
        """The fixed length of every Fourier transform: room for the longest input and the option states."""
        return self.max_length + len(LABELS)


HSANConfig.register_for_auto_class()

"""HSAN's processor, as transformers knows one: `AutoProcessor` loads it, and `Trainer` takes its batches."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import tokenizers
from transformers import AutoTokenizer, BatchFeature, PreTrainedTokenizerBase
from transformers.dynamic_module_utils import custom_object_save
from transformers.utils import PushToHubMixin, cached_file

from .configuration_hsan import HSANConfig
from .encoding_hsan import InputEncoder, pad
from .errors import HSANError
from .prediction_hsan import pair_up
from .text_chooser import CHOOSER_FILE, Chooser

_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")
_MIN_VOCABULARY = 16


class HSANProcessor(InputEncoder, PushToHubMixin):
    """Turns events and documents into the model's arguments. Of a long document it takes a passage."""

    _auto_class = "AutoProcessor"

    def __init__(
        self, tokenizer: PreTrainedTokenizerBase, config: HSANConfig, chooser: Chooser | None = None
    ) -> None:
        """Without a `chooser`, it takes the package's."""
        if tokenizer.vocab_size < _MIN_VOCABULARY:
            # What transformers returns, with no error, when it finds none of a tokenizer's files.
            raise HSANError(f"the tokenizer of {tokenizer.name_or_path} has no words: its files are missing")
        self.tokenizer, self.config = tokenizer, config
        self.pad_token_id, self.sep_token = tokenizer.pad_token_id, tokenizer.sep_token
        if chooser:
            self.chooser = chooser

    def __call__(
        self,
        events: str | Sequence[str],
        documents: str | Sequence[str],
        return_tensors: str | None = None,
        padding: bool | str = True,
    ) -> BatchFeature:
        """Encode pairs as a batch. A single event or document meets every item of the other side.

        `padding` is True for the longest row's length, "max_length" for the config's, or False for none.
        """
        events, documents, _ = pair_up(events, documents)
        rows = []
        for event, text in zip(events, documents, strict=True):
            self.check(event, text)
            document = self.index(text)
            sentences = self.choose(event, document)
            batch = self.collate([self.encode_passage(event, document, sentences)])
            rows.append({name: values[0].tolist() for name, values in batch.items()})
        return self.pad(rows, padding, return_tensors=return_tensors)

    def pad(
        self,
        rows: Sequence[Mapping[str, Any]],
        padding: bool | str = True,
        max_length: int | None = None,
        pad_to_multiple_of: int | None = None,
        return_tensors: str | None = None,
    ) -> BatchFeature:
        """Make a batch of encoded rows, as `DataCollatorWithPadding(processor)` asks. Other columns pass."""
        columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
        if padding and rows:
            length = (max_length or self.config.max_length) if padding == "max_length" else 0
            length = max(length, *map(len, columns["input_ids"]))
            length += -length % (pad_to_multiple_of or 1)
            for name in columns.keys() & {"input_ids", "attention_mask", "context_mask", "token_type_ids"}:
                filler = self.pad_token_id if name == "input_ids" else 0
                columns[name] = pad(columns[name], filler, length).tolist()
        return BatchFeature(columns, tensor_type=return_tensors)

    def tokenize(self, text: str, pair: str | None = None, special: bool = True) -> tokenizers.Encoding:
        encoded = self.tokenizer(
            [text], None if pair is None else [pair], add_special_tokens=special, verbose=False
        )
        return encoded.encodings[0]

    @classmethod
    def from_pretrained(
        cls, name_or_path: str | Path, config: HSANConfig | None = None, **kwargs: Any
    ) -> Self:
        """Load a stored model's processor. An adapter has no tokenizer, and takes its backbone's."""
        options = hub_options(kwargs)
        config = config or HSANConfig.from_pretrained(name_or_path, **options)
        chooser = cached_file(
            name_or_path, CHOOSER_FILE, **options, _raise_exceptions_for_missing_entries=False
        )
        if config.backbone_name and not has_tokenizer(name_or_path, **options):
            name_or_path = config.backbone_name
            options = {
                name: value for name, value in options.items() if name not in ("revision", "subfolder")
            }
        tokenizer = AutoTokenizer.from_pretrained(name_or_path, config=config.encoder_config, **options)
        return cls(tokenizer, config, Chooser.load(chooser) if chooser else None)

    def save_pretrained(self, save_directory: str | Path, **kwargs: Any) -> None:
        """Save the processor with its config and code. In a model's folder, the model's config stays."""
        self.save_text_tools(save_directory)
        custom_object_save(self, save_directory, config=self.config)
        if not Path(save_directory, "config.json").exists():
            self.config.save_pretrained(save_directory)

    def save_text_tools(self, folder: str | Path) -> None:
        """Save all that the processor holds but its config."""
        self.tokenizer.save_pretrained(folder)
        self.chooser.save(folder)

    @classmethod
    def register_for_auto_class(cls, auto_class: str = "AutoProcessor") -> None:
        """`AutoProcessor` calls this on remote code."""
        cls._auto_class = auto_class


def hub_options(kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Those arguments of a `from_pretrained` call that say where its files are."""
    return {name: kwargs[name] for name in _HUB_OPTIONS if kwargs.get(name) is not None}


def has_tokenizer(name_or_path: str | Path, **kwargs: Any) -> bool:
    options = hub_options(kwargs) | {"_raise_exceptions_for_missing_entries": False}
    return cached_file(name_or_path, "tokenizer_config.json", **options) is not None

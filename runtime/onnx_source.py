"""A stored model as float32 graphs. Over DeBERTa-v3, with a head whose graph ships, it needs no torch."""

import json
import logging
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from safetensors.numpy import save_file
from tokenizers import normalizers

from ..encoding_hsan import Encoding, InputEncoder
from ..errors import HSANError
from ..text_chooser import Chooser
from .cache import cached
from .digests import check_tokenizer, weights_digest
from .folders import ADAPTER_WEIGHTS, LORA, WHOLE_WEIGHTS, is_adapter, read_config
from .lora import Lora
from .onnx_deberta import deberta_graph, is_deberta_v3
from .onnx_graph import Graph
from .onnx_heads import GRAPHS, fill, graph_name, shape_of
from .tensors import Tensors, map_tensors, release, under

logger = logging.getLogger(__name__)

_LAYERS_IN_A_GRAPH = 2  # opening a graph takes several times the memory that it then keeps
_EMBEDDINGS = "embeddings.word_embeddings.weight"


class PlainEncoder(InputEncoder):
    """The processor's work, over `tokenizers` alone."""

    def __init__(self, tokenizer: tokenizers.Tokenizer, sep_token: str, config: Any) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer, self.sep_token, self.config = tokenizer, sep_token, config
        self.pad_token_id = 0  # rows are run without their padding

    def tokenize(self, text: str, pair: str | None = None, special: bool = True) -> tokenizers.Encoding:
        return self.tokenizer.encode(text, pair, add_special_tokens=special)

    def encode_pair(self, event: str, text: str) -> Encoding:
        """The input that asks about `event` on all of `text`."""
        question, options = self._question(event)
        return self.encode(question, text, options)


class OnnxSource:
    """What the ONNX back ends take from a model's folder.

    Attributes:
        embeddings: The word embeddings, mapped from disk.
        backbone: Builds each of the backbone's graphs. Each takes the last one's "states" as its "input".
        lower: How many of those graphs give what the tagger reads, or else a graph of its own that does.
        key: Changes with the model's weights or config.
    """

    processor: PlainEncoder
    embeddings: np.ndarray
    backbone: list[Callable[[], Graph]]
    lower: int | Callable[[], Graph] = 0

    def __init__(self, folder: Path) -> None:
        self.folder, self.config = folder, read_config(folder)
        if is_adapter(folder):
            from .downloads import find_backbone  # slow to import

            base = find_backbone(self.config.backbone_name)
            own = map_tensors([folder / ADAPTER_WEIGHTS])
            weights = under("deberta.", stored := map_tensors(base.glob(WHOLE_WEIGHTS))) or stored
        else:
            base, own = folder, map_tensors(folder.glob(WHOLE_WEIGHTS))
            weights = under("backbone.", own)
        found = weights_digest(weights.items())
        self.key: list[str | Path] = [folder / "config.json", found, *sorted(folder.glob(f"{LORA}/*"))]
        self.key += [*base.glob("tokenizer.json"), weights_digest(own.items())]

        release([*weights.values(), *own.values()])

        lora = Lora(folder / LORA)
        usual = is_deberta_v3(self.config.encoder_config) and _EMBEDDINGS in weights
        # A file may hold weights that the backbone never loads. Only torch can tell that from a change.
        same = not is_adapter(folder) or self.config.backbone_digest in (None, found)
        if usual and same and (tokenizer := _deberta_tokenizer(base)):
            if is_adapter(folder):
                check_tokenizer(self.config, tokenizer)
            self.processor = PlainEncoder(tokenizer, "[SEP]", self.config)
            self._write_deberta(weights, lora)
        else:
            self._export_backbone()
        self.processor.chooser = Chooser.of_model(folder)
        self._own = own

    def embed(self, row: Tensors) -> Tensors:
        return row | {"states": self.embeddings[row["input_ids"]].astype(np.float32)}

    def _write_deberta(self, weights: Tensors, lora: Lora) -> None:
        def weight(name: str) -> np.ndarray:
            copy = weights[name].astype(np.float32)
            release([weights[name]])
            return lora.merge(name, copy)

        count = self.config.encoder_config.num_hidden_layers
        tagged = self.config.tagger_layer or 0
        cuts = sorted({*range(0, count, _LAYERS_IN_A_GRAPH), tagged, count})
        self.embeddings = weights[_EMBEDDINGS]
        self.backbone = [partial(deberta_graph, self.config, weight, range(*ends)) for ends in pairwise(cuts)]
        self.lower = cuts.index(tagged)

    def _export_backbone(self) -> None:
        def export(draft: Path) -> None:
            from .storage import load_model
            from .torch_export import export_backbone

            model: Any = load_model(self.folder)
            logger.warning("hsan: exporting this model's backbone to ONNX. This is done once")
            export_backbone(model).save(draft / "backbone.onnx")
            if model.tagger is not None:
                export_backbone(model, lower=True).save(draft / "lower.onnx")
            table = model.backbone.get_input_embeddings().weight.detach().numpy()
            save_file({_EMBEDDINGS: table}, draft / "embeddings.safetensors")
            model.processor.tokenizer.backend_tokenizer.save(str(draft / "tokenizer.json"))
            (draft / "sep_token.json").write_text(json.dumps(model.processor.sep_token))

        self.key += _exporters()
        entry = cached("backbone", self.folder, self.key, export)
        sep_token = json.loads((entry / "sep_token.json").read_bytes())
        self.processor = PlainEncoder(_read_tokenizer(entry), sep_token, self.config)
        self.embeddings = map_tensors([entry / "embeddings.safetensors"])[_EMBEDDINGS]
        self.backbone = [Graph.load(entry / "backbone.onnx").copy]
        if self.config.tagger_layer:
            self.lower = Graph.load(entry / "lower.onnx").copy

    def part(self, name: str) -> Graph:
        """The graph of the "head" or of the "tagger"."""
        shape = shape_of(name, self.config)

        def export(draft: Path) -> None:
            from .torch_export import export_part

            export_part(shape, draft / graph_name(shape))

        folder = GRAPHS
        if not (folder / graph_name(shape)).exists():
            folder = cached(name, self.folder, [graph_name(shape), *_exporters()], export)
        return fill(folder / graph_name(shape), self.config, self._own)


def _exporters() -> list[str]:
    return [version(name) for name in ("torch", "transformers")]


def _read_tokenizer(folder: Path) -> tokenizers.Tokenizer:
    try:
        return tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # the library raises nothing narrower
        raise HSANError(f"the tokenizer in {folder} is damaged: {error}") from error


def _deberta_tokenizer(folder: Path) -> tokenizers.Tokenizer | None:
    """The tokenizer as transformers would build it, or None if only transformers can."""
    if not (folder / "tokenizer.json").exists():
        return None
    tokenizer = _read_tokenizer(folder)
    steps: Any = tokenizer.normalizer if isinstance(tokenizer.normalizer, normalizers.Sequence) else []
    match [type(step).__name__ for step in steps]:
        case ["Strip", "Precompiled", "Replace"]:
            # As published. Transformers strips later, and only the end.
            tokenizer.normalizer = normalizers.Sequence([steps[1], normalizers.Strip(left=False), steps[2]])
        case ["Precompiled", "Strip", "Replace"] | ["Replace", "NFC", "Strip"]:  # as transformers saves it
            pass
        case _:
            return None
    return tokenizer

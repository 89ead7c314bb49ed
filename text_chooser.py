"""The chooser: small networks over static embeddings, which say where a document speaks of an event."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count, takewhile
from pathlib import Path
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from .errors import HSANError
from .formats import FORMAT_VERSION, check_format
from .text_document import Document
from .text_embeddings import Embeddings, Vocabulary
from .text_features import Index, Match, Query
from .text_passages import Ranking
from .text_sentences import tidy

CHOOSER_FILE = "chooser.safetensors"
NETWORKS = ("tokens", "traits", "presence", "mention", "context")

_SHIPPED = Path(__file__).parent / "weights" / "chooser"
_CACHED_EVENTS = 1024


@dataclass
class Network:
    """A perceptron with ReLUs between its layers. Each layer is a matrix with its bias as the last row."""

    layers: list[np.ndarray]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        for depth, layer in enumerate(self.layers):
            features = (np.maximum(features, 0) if depth else features) @ layer[:-1] + layer[-1]
        return features


class Chooser:
    """Ranks a document's sentences for an event, in any of its languages. It serves any reader.

    Attributes:
        networks: One for each of `NETWORKS`.
        threshold: The presence below which an event is taken to be absent.
        prices: (budget, 2): budgets in tokens, each with the price at which ordinary news keeps within it.
    """

    def __init__(
        self, embeddings: Embeddings, networks: Mapping[str, Network], threshold: float, prices: np.ndarray
    ) -> None:
        self.embeddings, self.networks, self.threshold, self.prices = embeddings, networks, threshold, prices
        self._indexes: WeakKeyDictionary[Document, Index] = WeakKeyDictionary()
        self.query = lru_cache(_CACHED_EVENTS)(lambda event: Query(embeddings, tidy(event)))

    def __reduce__(self) -> tuple:
        return type(self), (self.embeddings, self.networks, self.threshold, self.prices)

    def __deepcopy__(self, memo: dict) -> Self:
        return self  # nothing changes it

    def embed(self, texts: Iterable[str]) -> np.ndarray:
        """A unit vector for each text. Texts that mean the same lie close, whatever their languages."""
        return self.embeddings.embed(list(texts))

    def index(self, document: Document) -> Index:
        """A document's sentence vectors and traits. They are kept for as long as the document is."""
        if (index := self._indexes.get(document)) is None:
            index = self._indexes[document] = self.index_sentences(document.sentences)
        return index

    def index_sentences(self, sentences: list[str]) -> Index:
        index = Index(self.embeddings, sentences)
        strongest = index.tokens.pool(np.maximum, self.networks["tokens"](index.directions))
        index.traits = sigmoid(self.networks["traits"](np.column_stack([strongest, index.log_lengths])))
        return index

    def match(self, event: str, document: Document) -> Match:
        """Hold an event against a document, which must have a sentence."""
        return Match(self.query(event), self.index(document))

    def presence(self, match: Match) -> float:
        """The probability that the document speaks of the event, from even odds.

        The embeddings cannot tell for a script that they lack, so there the event is taken to be present.
        """
        if match.is_foreign:
            return 1.0
        return float(sigmoid(self.networks["presence"](match.presence_features))[0])

    def rank(self, match: Match) -> Ranking:
        mention = softmax(self.networks["mention"](match.mention_features)[:, 0])
        deciding, evidence = self.networks["context"](match.context_features(mention)).T
        return Ranking(
            match.index, self.presence(match), match.coverage, mention, softmax(deciding), sigmoid(evidence)
        )

    def price(self, budget: int) -> float:
        """What a token must be worth, for passages of ordinary news to keep within `budget` on average."""
        return float(np.exp(np.interp(budget, self.prices[:, 0], np.log(self.prices[:, 1]))))

    @staticmethod
    @cache
    def shipped() -> "Chooser":
        """The package's own."""
        return Chooser.load(_SHIPPED / CHOOSER_FILE)

    @classmethod
    def of_model(cls, folder: Path) -> "Chooser":
        """The chooser that is stored with a model, or else the package's."""
        return cls.load(folder / CHOOSER_FILE) if (folder / CHOOSER_FILE).exists() else cls.shipped()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                check_format(int(file.metadata()["format_version"]))
                stored = file.get_tensors()
        except SafetensorError as error:
            raise HSANError(f"the chooser in {path} is damaged: {error}") from error
        vocabulary = Vocabulary(
            stored["pieces"].tobytes().decode().split("\n"),
            stored["scores"],
            dict(stored["simplified"].tolist()),
        )
        networks = {
            name: Network(
                [stored[key] for key in takewhile(stored.__contains__, (f"{name}.{n}" for n in count()))]
            )
            for name in NETWORKS
        }
        embeddings = Embeddings(vocabulary, stored["table"], stored["weights"])
        return cls(embeddings, networks, float(stored["threshold"][0]), stored["prices"])

    def save(self, folder: str | Path) -> None:
        vocabulary = self.embeddings.vocabulary
        stored = {
            "pieces": np.frombuffer("\n".join(vocabulary.pieces).encode(), np.uint8),
            "scores": vocabulary.scores,
            "simplified": np.array(list(vocabulary.simplified.items()), np.int32),
            "table": self.embeddings.table,
            "weights": self.embeddings.weights,
            "threshold": np.array([self.threshold]),
            "prices": self.prices,
        }
        for name, network in self.networks.items():
            stored |= {f"{name}.{depth}": layer for depth, layer in enumerate(network.layers)}
        stored = {name: np.ascontiguousarray(array) for name, array in stored.items()}
        save_file(stored, Path(folder, CHOOSER_FILE), {"format_version": str(FORMAT_VERSION)})


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -50)))


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(np.maximum(logits - logits.max(), -50))
    return powers / powers.sum()

"""The chooser's embeddings: distilled from a sentence encoder a piece at a time, then tuned on pairs.

The distillation is Model2Vec's: each piece goes through the teacher alone, and PCA narrows the result.
"""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
import torch
from opencc import OpenCC
from torch import nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerBase

from ..dataset_scripts.features import CorpusRow
from ..runtime.backbones import quietly
from ..runtime.hardware import has_native_bfloat16
from ..text_embeddings import HASHED_ROWS, WORD_START, Embeddings, Vocabulary, is_chinese
from ..text_languages import HAN
from .chooser_cases import Case
from .recipe import EmbeddingStage

_PIECE = re.compile(rf"{WORD_START}?[a-z0-9àáâäçèéêëíîïñóôöùúûüßœ]+|[{HAN}]+|[?{WORD_START}]")
_MIN_WORD_COUNT = 3  # a word that the teacher splits gets its own row if the data has it this often
_SMOOTHING = 1e-4  # a of the weight a / (a + p) of Arora et al. (2017)


class Pair(NamedTuple):
    """Two texts that should lie close, and one on the same topic that should lie further from the first."""

    text: str
    match: str
    distractor: str
    cluster: str


def distil(stage: EmbeddingStage, texts: Iterable[str]) -> Embeddings:
    """Embeddings for the pieces that `texts` use, their common words, and the teacher's commonest pieces."""
    with quietly():
        tokenizer = AutoTokenizer.from_pretrained(stage.teacher)
        teacher = AutoModel.from_pretrained(
            stage.teacher, dtype=torch.bfloat16 if has_native_bfloat16() else torch.float32
        )
    vocabulary, spellings = _prune(tokenizer, texts, stage.vocabulary)
    states = torch.zeros(len(spellings), teacher.config.hidden_size)
    by_length = defaultdict(list)
    for row, ids in enumerate(spellings):
        by_length[len(ids)].append(row)
    with torch.inference_mode():
        for rows in chain.from_iterable(torch.tensor(rows).split(512) for rows in by_length.values()):
            batch = [
                [tokenizer.cls_token_id, *spellings[row], tokenizer.sep_token_id] for row in rows.tolist()
            ]
            states[rows] = teacher(torch.tensor(batch)).last_hidden_state.float().mean(1)
    states -= states.mean(0)
    variances, axes = torch.linalg.eigh(states.T @ states)
    vectors = states @ axes[:, -stage.width :] / variances[-stage.width :] ** 0.25  # half whitened
    vectors = torch.cat([vectors, torch.randn(HASHED_ROWS, vectors.shape[1])])
    weights = np.append(_SMOOTHING / (_SMOOTHING + np.exp(vocabulary.scores)), np.ones(HASHED_ROWS))
    return Embeddings.quantized(vocabulary, vectors.numpy(), weights)


def _prune(
    tokenizer: PreTrainedTokenizerBase, texts: Iterable[str], size: int
) -> tuple[Vocabulary, list[list[int]]]:
    """A vocabulary of at most `size` pieces, and each piece as the teacher's tokens."""
    convert = OpenCC("t2s").convert
    simplified = {
        code: ord(plain) for code in range(0x4E00, 0xA000) if (plain := convert(chr(code))) != chr(code)
    }
    entries = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
    scores: dict[str, float] = {}
    spellings = {"<unk>": [tokenizer.unk_token_id]}
    for number, (piece, score) in sorted(enumerate(entries), key=lambda entry: -entry[1][1]):
        if _PIECE.fullmatch(piece := piece.lower().translate(simplified)):
            scores[piece] = float(np.logaddexp(scores.get(piece, -np.inf), score))
            spellings.setdefault(piece, [number])

    def vocabulary_of(pieces: Sequence[str]) -> Vocabulary:
        return Vocabulary(["<unk>", *pieces], np.array([0, *map(scores.get, pieces)], np.float32), simplified)

    whole = vocabulary_of(list(scores))
    used = set()
    for word, count in Counter(chain.from_iterable(map(whole.words, texts))).items():
        rows = [row for row in whole.rows_of(word) if row < len(whole.pieces)]
        piece = WORD_START + word
        is_word = word.isalpha() and not is_chinese(word) and _PIECE.fullmatch(piece)
        if is_word and count >= _MIN_WORD_COUNT and piece not in scores:
            scores[piece] = float(whole.scores[rows].min())  # better than its parts together
            spellings[piece] = tokenizer.encode(word, add_special_tokens=False)
            used.add(piece)
        used.update(whole.pieces[row] for row in rows)
    needed = {piece for piece in scores if piece in used or len(piece) == 1 or is_chinese(piece)}
    kept = sorted(scores, key=lambda piece: (piece not in needed, -scores[piece]))[: size - 1]
    vocabulary = vocabulary_of(kept)
    return vocabulary, [spellings[piece] for piece in vocabulary.pieces]


def training_pairs(
    cases: Sequence[Case], translations: Sequence[CorpusRow], embeddings: Embeddings, rng: random.Random
) -> list[Pair]:
    """An event with the sentence that names it, two wordings of an event, and two translations."""
    pairs = []
    wordings: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for case in cases:
        others = [text for place, text in enumerate(case.sentences) if place not in case.evidence] or [""]
        wordings[case.cluster, case.name][case.event] = rng.choice(others)
        if case.evidence:
            sentence = case.sentences[naming_sentence(case, embeddings)[0]]
            pairs.append(Pair(case.event, sentence, rng.choice(others), case.cluster))
    for (cluster, _), events in wordings.items():
        pairs += [Pair(one, other, events[one], cluster) for one, other in combinations(events, 2)]
    for row in translations:
        english, *others = row["translations"]
        pairs += [Pair(text, english, "", row["cluster"]) for text in others]
        one, other = rng.sample(others, 2)
        pairs.append(Pair(one, other, "", row["cluster"]))
    return pairs


def naming_sentence(case: Case, embeddings: Embeddings) -> tuple[int, float]:
    """The evidence that is closest to the event, and by how much it is closer than the deciding sentence."""
    if len(case.evidence) == 1:
        return case.evidence[0], 0.0
    event, *sentences = embeddings.embed([case.event, *(case.sentences[place] for place in case.evidence)])
    cosines = np.array(sentences) @ event
    return case.evidence[int(cosines.argmax())], float(cosines.max() - cosines[0])


class _Table(nn.Module):
    """A step for each row, then a map that all rows share, so that those unseen in training follow."""

    def __init__(self, start: Embeddings) -> None:
        super().__init__()
        rows, width = start.table.shape
        self.directions = torch.from_numpy(start.directions(np.arange(rows)))
        self.log_weights = torch.from_numpy(start.weights).log()
        self.steps = nn.Embedding.from_pretrained(torch.zeros(rows, width + 1), freeze=False, sparse=True)
        self.shared = nn.Parameter(torch.eye(width + 1))

    def forward(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        steps = self.steps(rows)
        directions = (self.directions[rows] + steps[:, :-1]) @ self.shared[:-1]
        log_weights = self.log_weights[rows] * self.shared[-1, -1] + 4 * (directions[:, -1] + steps[:, -1])
        return functional.normalize(directions[:, :-1]), log_weights.exp()


def tune(start: Embeddings, pairs: Sequence[Pair], stage: EmbeddingStage, rng: random.Random) -> Embeddings:
    """Pull each pair together, and away from the other clusters of its batch (InfoNCE)."""
    vocabulary, table = start.vocabulary, _Table(start)
    texts = {text for pair in pairs for text in pair[:3]}
    tokens = {
        text: np.array([*chain.from_iterable(map(vocabulary.rows_of, vocabulary.words(text)))] or [0])
        for text in texts
    }
    optimizers = [
        torch.optim.SparseAdam(table.steps.parameters(), stage.learning_rate),
        torch.optim.Adam([table.shared], stage.learning_rate / 2),
    ]
    for _ in range(stage.epochs):
        order = rng.sample(pairs, len(pairs))
        for first in range(0, len(order), stage.batch_size):
            *sides, clusters = zip(*order[first : first + stage.batch_size], strict=True)
            own = [tokens[text] for side in sides for text in side]
            rows, places = map(torch.from_numpy, np.unique(np.concatenate(own), return_inverse=True))
            directions, weights = table(rows)
            starts = torch.from_numpy(np.cumsum([0, *map(len, own[:-1])]))
            sums = functional.embedding_bag(places, directions * weights[:, None], starts, mode="sum")
            anchors, matches, distractors = functional.normalize(sums).chunk(3)

            numbers = torch.from_numpy(np.unique(clusters, return_inverse=True)[1])
            related = (numbers[:, None] == numbers).fill_diagonal_(False)
            cosines = (anchors @ matches.T).masked_fill(related, -1)
            with_distractors = torch.cat([cosines, (anchors * distractors).sum(1, keepdim=True)], 1)
            answers = torch.arange(len(cosines))
            loss = functional.cross_entropy(with_distractors / stage.temperature, answers)
            loss = loss + functional.cross_entropy(cosines.T / stage.temperature, answers)
            table.zero_grad()
            loss.backward()
            for optimizer in optimizers:
                optimizer.step()
    with torch.no_grad():
        directions, weights = table(torch.arange(len(vocabulary)))
    return Embeddings.quantized(vocabulary, directions.numpy(), (weights / weights.median()).numpy())

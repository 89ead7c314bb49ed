"""Training the chooser: its embeddings, then its networks, then the gate's threshold and the prices."""

import json
import logging
import random
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from ..dataset_scripts.features import CorpusRow
from ..disk import digest, replacing
from ..errors import HSANError
from ..formats import FORMAT_VERSION
from ..text_chooser import CHOOSER_FILE, Chooser, Network, softmax
from ..text_document import Document
from ..text_embeddings import Embeddings
from ..text_features import Match
from ..text_passages import MAX_STRETCH, Ranking
from .chooser_cases import Case, by_document, padded, to_cases, unrelated
from .chooser_embeddings import Pair, distil, training_pairs, tune
from .chooser_networks import fit_context, fit_mention, fit_presence, fit_traits
from .data import load_rows, not_in_test
from .recipe import ChooserRecipe, Data

logger = logging.getLogger(__name__)

_BUDGETS = (32, 64, 96, 128, 192, 256, 512)
_FOLDS = 2
_CALIBRATION_SETTINGS = {"data_dir", "validation", "ordinary", "recall", "spending"}


def train_chooser(recipe: ChooserRecipe, output_dir: Path) -> Chooser:
    if (output_dir / CHOOSER_FILE).exists() and not (output_dir / "checkpoints").exists():
        raise HSANError(f"{output_dir} already holds a chooser: choose a new output folder")
    torch.manual_seed(recipe.seed)
    rng = random.Random(recipe.seed)
    documents: dict[str, Document] = {}

    def load(entries: Sequence[Data]) -> list[Case]:
        return to_cases(not_in_test(load_rows(entries, recipe.data_dir, recipe.seed)), documents)

    cases, translations = load(recipe.data), load_rows(recipe.translations, recipe.data_dir, recipe.seed)
    if not any(case.evidence for case in cases):
        raise HSANError("the chooser learns from marked evidence, and no row of `data` has any")
    groups = {name: load(entries) for name, entries in recipe.validation.items()}

    # A finished run can be calibrated again, with another `recall` or `spending`, without training.
    settings = recipe.model_dump_json(exclude=_CALIBRATION_SETTINGS)
    checkpoint = output_dir / "checkpoints" / digest([settings, *map(repr, (*cases, *translations))])[:16]
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    if not checkpoint.exists():
        with replacing(checkpoint) as draft:
            draft.mkdir()
            fit_chooser(cases, translations, recipe, rng).save(draft)
    chooser = Chooser.load(checkpoint / CHOOSER_FILE)
    scores = calibrate(chooser, groups, load(recipe.ordinary), recipe, random.Random(recipe.seed))

    chooser.save(output_dir)
    report = {
        "format_version": FORMAT_VERSION,
        "recipe": recipe.model_dump(exclude={"data_dir"}),
        "history": {"cases": len(cases), "threshold": chooser.threshold, **scores},
    }
    (output_dir / "training.json").write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    logger.info("saved the chooser in %s", output_dir)
    return chooser


def fit_chooser(
    cases: Sequence[Case], translations: Sequence[CorpusRow], recipe: ChooserRecipe, rng: random.Random
) -> Chooser:
    logger.info("distilling %s", recipe.embeddings.teacher)
    texts = {text for case in cases for text in (case.event, *case.sentences)}
    texts |= {text for row in translations for text in row["translations"]}
    distilled = distil(recipe.embeddings, sorted(texts))
    pairs = training_pairs(cases, translations, distilled, rng)
    logger.info("tuning on %d pairs, and fitting the networks on %d cases", len(pairs), len(cases))
    return _indexer(cases, pairs, distilled, recipe, rng, fit_rankers(cases, pairs, distilled, recipe, rng))


def fit_rankers(
    cases: Sequence[Case],
    pairs: Sequence[Pair],
    distilled: Embeddings,
    recipe: ChooserRecipe,
    rng: random.Random,
) -> dict[str, Network]:
    """The networks that judge a match.

    Embeddings match the pairs that tuned them far better than new ones. So each fold of the cases is matched
    with embeddings and traits that were learnt without it.
    """
    gate, present, ranked, matches = [], [], [], []
    for fold in range(_FOLDS):
        indexer = _indexer(
            [case for case in cases if _fold(case.cluster) != fold],
            [pair for pair in pairs if _fold(pair.cluster) != fold],
            distilled,
            recipe,
            rng,
        )
        held = [case for case in cases if _fold(case.cluster) == fold and case.is_present]
        groups = [group for group in by_document(held).values() if rng.random() < recipe.padding]
        held += padded([case for group in groups for case in group], held, rng)
        for case, match in _matches(indexer, [*held, *unrelated(held, rng)]):
            gate.append(match.presence_features)
            present.append(case.is_present)
            if case.evidence and len(case.sentences) > 1:
                ranked.append(case)
                matches.append(match)
    mention = fit_mention([match.mention_features for match in matches], ranked, recipe.networks)
    context = [match.context_features(softmax(mention(match.mention_features)[:, 0])) for match in matches]
    return {
        "presence": fit_presence(np.array(gate), np.array(present), recipe.networks),
        "mention": mention,
        "context": fit_context(context, ranked, recipe.networks),
    }


def calibrate(
    chooser: Chooser,
    groups: Mapping[str, Sequence[Case]],
    ordinary: Sequence[Case],
    recipe: ChooserRecipe,
    rng: random.Random,
) -> dict[str, dict]:
    """Set the prices, and the highest threshold that keeps `recall` in each group. Return their scores."""
    rankings = [chooser.rank(match) for case, match in _matches(chooser, ordinary) if case.is_present]
    chooser.prices = np.array([(budget, _price(rankings, budget, recipe.spending)) for budget in _BUDGETS])

    found, absent = {}, {}
    for name, cases in groups.items():
        present = [case for case in cases if case.is_present]
        found[name] = [(case, chooser.rank(match)) for case, match in _matches(chooser, present)]
        absent[name] = np.array(
            [chooser.presence(match) for _, match in _matches(chooser, unrelated(cases, rng))]
        )
    presence = {name: np.array([ranking.presence for _, ranking in own]) for name, own in found.items()}
    chooser.threshold = min(
        float(np.quantile(own, 1 - recipe.recall, method="lower")) for own in presence.values()
    )

    scores = {}
    for name, own in found.items():
        marked = [(case.evidence[0], ranking) for case, ranking in own if case.evidence]
        shares = {
            "present_kept": presence[name] >= chooser.threshold,
            "unrelated_gated": absent[name] < chooser.threshold,
            "deciding_first": np.array(
                [ranking.deciding.argmax() == deciding for deciding, ranking in marked]
            ),
        }
        scores[name] = {key: round(float(np.mean(share)), 4) for key, share in shares.items() if len(share)}
    return {"validation": scores}


def _price(rankings: Sequence[Ranking], budget: int, spending: float) -> float:
    """The price at which the mean passage takes the share `spending` of `budget`, by bisection."""

    def spent(ranking: Ranking, price: float) -> int:
        lengths = ranking.index.tokens.lengths
        if lengths.sum() <= budget:
            return lengths.sum()
        return lengths[ranking.passage(price, MAX_STRETCH * budget, lengths.item)].sum()

    low, high = 1e-7, 1e2
    for _ in range(11):
        price = (low * high) ** 0.5
        too_long = np.mean([spent(ranking, price) for ranking in rankings]) > spending * budget
        low, high = (price, high) if too_long else (low, price)
    return high


def _indexer(
    cases: Sequence[Case],
    pairs: Sequence[Pair],
    distilled: Embeddings,
    recipe: ChooserRecipe,
    rng: random.Random,
    rankers: Mapping[str, Network] | None = None,
) -> Chooser:
    """A chooser whose embeddings and traits are learnt from these cases. It is not yet calibrated."""
    embeddings = tune(distilled, pairs, recipe.embeddings, rng)
    networks = fit_traits(cases, embeddings, recipe.networks) | dict(rankers or {})
    return Chooser(embeddings, networks, threshold=0.0, prices=np.ones((1, 2)))


def _matches(chooser: Chooser, cases: Sequence[Case]) -> Iterator[tuple[Case, Match]]:
    for sentences, group in by_document(cases).items():
        index = chooser.index_sentences(list(sentences))
        yield from [(case, Match(chooser.query(case.event), index)) for case in group]


def _fold(cluster: str) -> int:
    return zlib.crc32(cluster.encode(errors="replace")) % _FOLDS

"""Each kind of model as a study sees it: rows to examples, and examples to a loss or to logits."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from ...configuration_hsan import HSANConfig
from ...configuration_trucidator import TrucidatorConfig
from ...dataset_scripts.features import CorpusRow
from ...modeling_trucidator import TrucidatorModel
from ...processing_trucidator import TrucidatorProcessor
from ...training import train_baseline
from ...training.clusters import LabelledCluster, labelled_clusters, read_articles
from ...training.examples import Example, collate, source_examples, target_examples
from ...training.loop import Loss
from ...training.model_setup import assemble
from ...training.recipe import BaselineRecipe, Recipe, TrucidatorRecipe, check_config
from ...training.stages import exact_answers, source_loss, target_loss
from ...training.state_cache import CachedEncoder
from ...training.train_trucidator import joint_loss
from ...training.tuning import choose_trainable

_BATCH = 64


class HSANLearner:
    TARGET_ONLY = ("use_target_adapter", "use_spans", "num_spans")
    """Settings on which the source stage does not depend."""

    def __init__(self, recipe: Recipe, encoder: CachedEncoder, tokenizer: PreTrainedTokenizerBase) -> None:
        check_config(HSANConfig, recipe.config)
        torch.manual_seed(recipe.seed)
        self.recipe = recipe
        self.model: Any = assemble(encoder, tokenizer, recipe.config)

    @property
    def reading(self) -> object:
        """All that decides how it encodes a row."""
        config = self.model.config
        return [config.prompt, config.head, config.passage_tokens, self.recipe.target.passage_tokens]

    def encode(self, rows: Sequence[CorpusRow]) -> list[Example]:
        """As in the papers, no system is shown gold evidence."""
        bare = [row | {"evidence": None} for row in rows]
        examples = target_examples(self.model.processor, bare, self.recipe.target, seed=0)
        return [Example(example.encoding, example.answer) for example in examples]

    def encode_source(self, rows: Sequence[CorpusRow]) -> list[Example]:
        assert self.recipe.source
        return source_examples(self.model.processor, rows, self.recipe.source, seed=0)

    def begin_source(self) -> Loss:
        """Choose the weights that the stage trains, and give its loss."""
        assert self.recipe.source
        choose_trainable(self.model, "source", "adapters", None)
        return source_loss(self.model, self.recipe.source)

    def begin_target(self) -> Loss:
        if self.recipe.source:
            self.model.target_head.load_state_dict(self.model.source_head.state_dict())
        choose_trainable(self.model, "target", "adapters", None)
        return target_loss(self.model, self.recipe.target, distils=self.recipe.source is not None)

    def exact_answers(self, examples: Sequence[Example]) -> list[bool]:
        return exact_answers(self.model, _BATCH, examples)

    def logits(self, examples: Sequence[Any]) -> Tensor:
        return self.model(**collate(self.model.processor, examples, self.model.device)[0]).logits


class BaselineLearner(HSANLearner):
    """It reads HSAN's inputs, to which it may add its own, such as triggers."""

    recipe: BaselineRecipe

    def __init__(
        self, recipe: BaselineRecipe, encoder: CachedEncoder, tokenizer: PreTrainedTokenizerBase
    ) -> None:
        super().__init__(recipe, encoder, tokenizer)
        self.model = train_baseline.build_baseline(recipe, encoder, self.model.processor)

    def annotate(self, rows: Sequence[CorpusRow], examples: Sequence[Example]) -> list[Any]:
        return train_baseline.for_target(self.model, rows, examples)

    def begin_source(self) -> Loss:
        assert self.recipe.source
        for name, parameter in self.model.network.named_parameters():
            parameter.requires_grad_(not name.startswith("target_head."))
        loss = partial(train_baseline.source_loss, epsilon=self.recipe.source.epsilon)
        return lambda network, examples: loss(network, train_baseline.for_source(examples))

    def begin_target(self) -> Loss:
        return train_baseline.target_loss

    def exact_answers(self, examples: Sequence[Example]) -> list[bool]:
        with torch.no_grad():
            found = self.model(train_baseline.for_source(examples), domain="source").argmax(1).cpu()
        return (found == torch.tensor([example.answer for example in examples])).all(1).tolist()

    def logits(self, examples: Sequence[Any]) -> Tensor:
        return self.model(examples)


class TrucidatorLearner:
    """Its examples are clusters, and its nodes start from the frozen encoder's own states."""

    def __init__(self, recipe: TrucidatorRecipe, reader: HSANLearner) -> None:
        check_config(TrucidatorConfig, recipe.config)
        torch.manual_seed(recipe.seed)
        config = TrucidatorConfig(**recipe.config | {"reader_size": reader.model.config.hidden_size})
        self.recipe, self.model = recipe, TrucidatorModel(config)
        self._processor = TrucidatorProcessor(reader.model, config)

    @property
    def reading(self) -> object:
        names = ("use_states", "use_speakers", "use_details", "tallies", "merge_duplicates", "align_events")
        return {name: getattr(self.model.config, name) for name in names}

    def encode(self, rows: Sequence[CorpusRow]) -> list[LabelledCluster]:
        return labelled_clusters(read_articles(self._processor, rows), rows, self._processor)

    def begin_target(self) -> Loss:
        def loss(network: nn.Module, batch: list[LabelledCluster]) -> Tensor:
            output = network(**self.model.tensors([item.cluster for item in batch]))
            return joint_loss(output, batch, self.recipe.alpha, self.recipe.beta)

        return loss

    def logits(self, examples: Sequence[LabelledCluster]) -> Tensor:
        return self.model(**self.model.tensors([item.cluster for item in examples])).logits


Learner = HSANLearner | TrucidatorLearner


@torch.no_grad()
def predicted(learner: Learner, examples: Sequence[Any]) -> list[int]:
    """The id of the top label for each row, from batches of about one length."""
    learner.model.eval()
    if isinstance(learner, TrucidatorLearner):
        return learner.logits(examples).argmax(1).tolist()
    order = sorted(range(len(examples)), key=lambda row: len(examples[row]))
    labels: dict[int, int] = {}
    for start in range(0, len(order), _BATCH):
        rows = order[start : start + _BATCH]
        labels.update(
            zip(rows, learner.logits([examples[row] for row in rows]).argmax(1).tolist(), strict=True)
        )
    return [labels[row] for row in range(len(examples))]

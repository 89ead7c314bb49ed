"""Trucidator: cross-document inference, by Zhang, Qian, Zhu, Li and Zhu. Equation numbers are the paper's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .clustering_trucidator import Article, Cluster, form_clusters
from .configuration_trucidator import TrucidatorConfig
from .graphs_trucidator import DOCUMENT_EVENT, SENTENCE
from .labels import LABELS
from .modeling_hsan import HSANModel
from .prediction_hsan import Predictor
from .processing_hsan import hub_options
from .processing_trucidator import TrucidatorProcessor
from .records import Record

READER = "reader"


@dataclass
class TrucidatorOutput(ModelOutput):
    """Each has a row per document.

    Args:
        logits, hallucination_logits: In the light of the cluster.
        alone_logits, alone_hallucination_logits: From the document's own graph, for the tasks that are on.
    """

    logits: Tensor | None = None
    hallucination_logits: Tensor | None = None
    alone_logits: Tensor | None = None
    alone_hallucination_logits: Tensor | None = None


class GCN(nn.Module):
    """Eq. 2 and 3, over a list of undirected edges, in time linear in their number."""

    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(layers))
        self.dropout = nn.Dropout(dropout)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        loops = torch.arange(len(nodes), device=nodes.device)[:, None].expand(-1, 2)
        source, target = torch.cat([edges, edges.flip(1), loops]).T
        degree = torch.bincount(target).to(nodes.dtype)
        weight = (degree[source] * degree[target]).rsqrt()[:, None]
        for layer in self.layers:
            messages = weight * layer(self.dropout(nodes)).index_select(0, source)
            nodes = messages.new_zeros(nodes.shape).index_add(0, target, messages).relu()
        return nodes


def pool(values: Tensor, groups: Tensor, how: str) -> Tensor:
    """The "mean" or "amax" of the rows of each group. Groups are numbered from 0, and none is empty."""
    empty = values.new_zeros(int(groups.max()) + 1, values.shape[1])
    return empty.scatter_reduce(0, groups[:, None].expand_as(values), values, how, include_self=False)


class MaxMeanPool(nn.Linear):
    """Eq. 7, projected back to the GCN's width."""

    def __init__(self, width: int) -> None:
        super().__init__(2 * width, width)

    def forward(self, values: Tensor, groups: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(torch.cat([pool(values, groups, "amax"), pool(values, groups, "mean")], -1))


def cluster_edges(cluster_of_source: Tensor) -> Tensor:
    """Join each source to its cluster's meta-event node. Those nodes are numbered after the sources."""
    sources = torch.arange(len(cluster_of_source), device=cluster_of_source.device)
    return torch.stack([sources, len(sources) + cluster_of_source], 1)


class TrucidatorModel(PreTrainedModel):
    """A graph within each document, then a graph across each cluster, through one GCN.

    Its `reader`, an HSAN under any back end, gives the nodes their first states. It is not trained with the
    graphs, and is stored in a folder beside them.
    """

    config_class = TrucidatorConfig
    base_model_prefix = "trucidator"
    main_input_name = "states"
    reader: Predictor

    def __init__(self, config: TrucidatorConfig) -> None:
        super().__init__(config)
        width, within = config.hidden_size, config.use_document_graph
        self.dropout = nn.Dropout(config.dropout)
        self.from_states = nn.Linear(config.reader_size, width, bias=False) if config.use_states else None
        self.from_scores = nn.Linear(len(LABELS) + 1, width, bias=False) if config.use_scores else None
        self.kinds = nn.Embedding(3, width)
        self.gcn = (
            GCN(width, config.num_layers, config.dropout) if within or config.use_cluster_graph else None
        )
        self.document_pool = MaxMeanPool(width) if within else None
        self.meta_pool = MaxMeanPool(width) if config.use_cluster_graph else None
        self.alone_head = nn.Linear(width, len(LABELS)) if within and config.use_factuality_task else None
        self.alone_hallucination = nn.Linear(width, 1) if within and config.use_hallucination_task else None
        seen = width * (3 if config.use_cluster_graph else 1)
        self.head = nn.Sequential(nn.Linear(seen, width), nn.GELU(), nn.Linear(width, len(LABELS) + 1))
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Linear):
            init.xavier_uniform_(module.weight)

    def forward(
        self,
        states: Tensor,
        kinds: Tensor,
        evidence: Tensor,
        edges: Tensor,
        scores: Tensor,
        document_of_node: Tensor,
        source_of_document: Tensor,
        cluster_of_source: Tensor,
    ) -> TrucidatorOutput:
        """Run a batch that `TrucidatorProcessor.collate` made."""
        nodes = self.kinds(kinds)
        if self.from_states is not None:
            nodes = nodes + self.from_states(self.dropout(nn.functional.normalize(states, dim=-1)))
        if self.from_scores is not None:
            nodes = nodes + self.from_scores(torch.cat([scores[document_of_node], evidence[:, None]], -1))

        documents = alone = nodes[kinds == DOCUMENT_EVENT]
        if self.gcn is not None and self.document_pool is not None:
            nodes = self.gcn(nodes, edges)
            alone = nodes[kinds == DOCUMENT_EVENT]
            documents = documents + self.document_pool(
                nodes[kinds == SENTENCE], document_of_node[kinds == SENTENCE]
            )

        seen = documents
        if self.gcn is not None and self.meta_pool is not None:
            sources = pool(documents, source_of_document, "mean")
            meta = self.meta_pool(sources.relu(), cluster_of_source)
            across = self.gcn(torch.cat([sources, meta]), cluster_edges(cluster_of_source))
            # The GCN only averages a cluster, so the head also sees the meta-event node's own max and mean.
            seen = torch.cat([sources, across[: len(sources)], meta[cluster_of_source]], -1)[
                source_of_document
            ]
        logits = self.head(self.dropout(seen))
        return TrucidatorOutput(
            logits=logits[:, :-1],
            hallucination_logits=logits[:, -1],
            alone_logits=self.alone_head(alone) if self.alone_head else None,
            alone_hallucination_logits=self.alone_hallucination(alone)[:, 0]
            if self.alone_hallucination
            else None,
        )

    def crosscheck(self, rows: Iterable[Mapping]) -> list[Record]:
        """Hold each article against the others on its event. Gives one record for each row, in order.

        A row has `event` and `document`, and may have `id` and `cluster`. One that cannot be judged gives
        `{"id": ..., "error": ...}`.
        """
        read = list(TrucidatorProcessor(self.reader).read(rows))
        records = dict(enumerate(read))
        for cluster in form_clusters(
            [item for item in read if isinstance(item, Article)], self.reader, self.config
        ):
            records.update(
                zip((article.row for article in cluster.articles), self.judge(cluster), strict=True)
            )
        return list(records.values())  # type: ignore[arg-type]  # every article has been replaced

    @torch.no_grad()
    def judge(self, cluster: Cluster) -> list[Record]:
        output = self(**self.tensors([cluster]))
        logits, hallucination = (
            output.logits.float().cpu(),
            output.hallucination_logits.float().sigmoid().cpu(),
        )
        return TrucidatorProcessor.decode(cluster, logits.numpy(), hallucination.numpy())

    def tensors(self, clusters: Sequence[Cluster]) -> dict[str, Tensor]:
        device = self.kinds.weight.device
        return {
            name: torch.as_tensor(value, device=device)
            for name, value in TrucidatorProcessor.collate(clusters).items()
        }

    def predict(self, event: Any, document: Any, read_all: bool = False) -> Any:
        """What a document states by itself: the reader's `predict`."""
        return self.reader.predict(event, document, read_all)

    @classmethod
    def from_pretrained(
        cls, name_or_path: str | Path, *args: Any, reader: Predictor | None = None, **kwargs: Any
    ) -> Any:
        """Load the graphs, and the reader beside them unless one is given."""
        model = super().from_pretrained(name_or_path, *args, **kwargs)
        options = hub_options(kwargs)
        options["subfolder"] = Path(options.get("subfolder", ""), READER).as_posix()
        model.reader = reader or HSANModel.from_pretrained(name_or_path, **options)
        return model.eval()

    def save_pretrained(self, folder: str | Path, **kwargs: Any) -> None:
        """Save the graphs, and the reader beside them if it is a torch model."""
        own = {name: value for name, value in self.state_dict().items() if not name.startswith(f"{READER}.")}
        super().save_pretrained(folder, **{"state_dict": own} | kwargs)
        if isinstance(reader := getattr(self, READER, None), HSANModel):
            reader.save_pretrained(Path(folder, READER))

"""Trucidator: cross-document inference, by Zhang, Qian, Zhu, Li and Zhu. Equation numbers are the paper's."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .claims_trucidator import Support
from .configuration_hsan import PIPELINES
from .configuration_trucidator import TrucidatorConfig
from .conflicts_trucidator import Standing
from .decoding_trucidator import decode
from .errors import HSANError
from .graphs_trucidator import DOCUMENT_EVENT, SENTENCE, SPEAKER
from .inputs_trucidator import AGREES, CONFLICTS, COPIES, EDGE_TYPES, GIVES, MEMBER, collate
from .labels import LABELS
from .layers_trucidator import (
    GCN,
    Correction,
    MaxMeanPool,
    Tally,
    claim_prior,
    cluster_edges,
    detail_prior,
    misstated,
    pool,
)
from .modeling_hsan import HSANModel
from .processing_hsan import hub_options
from .processing_trucidator import Errors, TrucidatorProcessor
from .records import Record
from .scanning_hsan import Scanner
from .speakers_trucidator import FEATURES as SPEAKER_FEATURES
from .witnesses_trucidator import Cluster, Novelty

READER = "reader"

FAULTS = ("stance", "detail", "invention", "claim")
"""The ways to misreport: the wrong side, a wrong detail, much that nobody else has, what no source says."""

_RARE = -4.0  # the log odds of an invention, before training
_TINY = 1e-6


@dataclass
class TrucidatorOutput(ModelOutput):
    """Each but the last has a row per document.

    Args:
        logits, hallucination_logits: In the light of the cluster.
        fault_logits: (document, fault), for each of `FAULTS`, if the model tallies witnesses.
        alone_logits, alone_hallucination_logits: From the document's own graph, for the tasks that are on.
        claim_logits: For each claim, that the trusted documents do not bear it out.
    """

    logits: Tensor | None = None
    hallucination_logits: Tensor | None = None
    fault_logits: Tensor | None = None
    alone_logits: Tensor | None = None
    alone_hallucination_logits: Tensor | None = None
    claim_logits: Tensor | None = None


class TrucidatorModel(PreTrainedModel):
    """A graph within each document, then a graph across each cluster, through one GCN.

    Its `reader`, an HSAN under any back end, gives the nodes their first states. It is not trained with the
    graphs, and is stored in a folder beside them.
    """

    config_class = TrucidatorConfig
    base_model_prefix = "trucidator"
    main_input_name = "states"
    reader: Scanner

    def __init__(self, config: TrucidatorConfig) -> None:
        super().__init__(config)
        width, within = config.hidden_size, config.use_document_graph
        self.dropout = nn.Dropout(config.dropout)
        self.from_states = nn.Linear(config.reader_size, width, bias=False) if config.use_states else None
        self.from_scores = nn.Linear(len(LABELS) + 1, width, bias=False) if config.use_scores else None
        self.kinds = nn.Embedding(SPEAKER + config.use_speakers, width)
        self.gcn = (
            GCN(width, config.num_layers, config.dropout) if within or config.use_cluster_graph else None
        )
        self.document_pool = MaxMeanPool(width) if within else None
        self.meta_pool = MaxMeanPool(width) if config.use_cluster_graph else None
        self.alone_head = nn.Linear(width, len(LABELS)) if within and config.use_factuality_task else None
        self.alone_hallucination = nn.Linear(width, 1) if within and config.use_hallucination_task else None
        self.from_speaker = (
            nn.Linear(len(SPEAKER_FEATURES), width, bias=False) if config.use_speakers else None
        )
        if config.tallies:
            self.tally = Tally(width)
            self.from_novelty = nn.Linear(len(Novelty._fields), width)
            self.from_standing = nn.Linear(len(Standing._fields), width)
            self.edge_gains = nn.Embedding(len(EDGE_TYPES), width)
            self.detail_head = Correction(2 * width, 1, bound=3.0)
            self.invention_head = Correction(2 * width, 1, bound=8.0)
            self.claim_head = Correction(len(Support._fields), 1, bound=1.5)
        else:
            seen = width * (3 if config.use_cluster_graph else 1)
            self.head = nn.Sequential(nn.Linear(seen, width), nn.GELU(), nn.Linear(width, len(LABELS) + 1))
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, Tally):
            init.zeros_(module.slopes)
        elif isinstance(module, nn.Linear) and not isinstance(module, Correction):
            init.xavier_uniform_(module.weight)

    def forward(self, **batch: Tensor) -> TrucidatorOutput:
        """Run a batch that `tensors` made."""
        documents, alone = self._within_documents(batch)
        claims = claim_prior(batch["support"])
        if self.config.tallies:
            claims = claims + self.claim_head(batch["support"])[:, 0]
        doubts = (claims.sigmoid() * batch["claim_counts"])[:, None]
        unsupported = pool(doubts, batch["document_of_claim"], "amax", len(documents))

        faults = None
        if self.config.tallies:
            verdicts, chances = self._tally_cluster(documents, batch)
            logits, faults = (verdicts + _TINY).log(), torch.cat([chances, unsupported], 1).logit(_TINY)
            hallucination = faults.amax(1)
        else:
            both = self.head(self.dropout(self._pool_cluster(documents, batch)))
            logits = both[:, :-1]
            hallucination = torch.where(unsupported[:, 0] > 0, unsupported[:, 0].logit(_TINY), both[:, -1])
        return TrucidatorOutput(
            logits=logits,
            hallucination_logits=hallucination,
            fault_logits=faults,
            alone_logits=self.alone_head(alone) if self.alone_head else None,
            alone_hallucination_logits=self.alone_hallucination(alone)[:, 0]
            if self.alone_hallucination
            else None,
            claim_logits=claims,
        )

    def _within_documents(self, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Each document as one node (Eq. 7 and 8), and its document-event node after the GCN."""
        kinds, document_of_node = batch["kinds"], batch["document_of_node"]
        nodes = self.kinds(kinds)
        if self.from_states is not None:
            nodes = nodes + self.from_states(self.dropout(nn.functional.normalize(batch["states"], dim=-1)))
        if self.from_scores is not None:
            scores = batch["scores"][document_of_node]
            nodes = nodes + self.from_scores(torch.cat([scores, batch["evidence"][:, None]], -1))
        if self.from_speaker is not None:
            nodes = (
                nodes + self.from_speaker(batch["speakers"])[document_of_node] * (kinds == SPEAKER)[:, None]
            )

        documents = alone = nodes[kinds == DOCUMENT_EVENT]
        if self.gcn is not None and self.document_pool is not None:
            nodes, is_sentence = self.gcn(nodes, batch["edges"]), kinds == SENTENCE
            alone = nodes[kinds == DOCUMENT_EVENT]
            documents = documents + self.document_pool(nodes[is_sentence], document_of_node[is_sentence])
        return documents, alone

    def _pool_cluster(self, documents: Tensor, batch: Mapping[str, Tensor]) -> Tensor:
        """The paper's graph across a cluster: its documents, around a meta-event node."""
        if self.gcn is None or self.meta_pool is None:
            return documents
        source_of_document, cluster_of_source = batch["source_of_document"], batch["cluster_of_source"]
        sources = pool(documents, source_of_document, "mean")
        meta = self.meta_pool(sources.relu(), cluster_of_source)
        across = self.gcn(torch.cat([sources, meta]), cluster_edges(cluster_of_source))
        # The GCN only averages a cluster, so the head also sees the meta-event node's own max and mean.
        return torch.cat([sources, across[: len(sources)], meta[cluster_of_source]], -1)[source_of_document]

    def _tally_cluster(self, documents: Tensor, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """For each document, its cluster's verdict, and its chance of each fault but the last."""
        speaking, clusters, trusted = batch["speaking"], batch["cluster_of_source"], batch["trusted"]
        sources, scores, settled = documents[speaking], batch["scores"][speaking], batch["settled"]
        speakers = batch["speakers"][speaking] * self.config.use_speakers
        verdicts = self.tally(
            sources, scores, speakers, batch["negated"][speaking], batch["voices"], clusters
        )
        verdicts = torch.where(settled.any(1, keepdim=True), settled, verdicts)[clusters]
        has_trusted = pool(
            (trusted & (scores.argmax(1) != LABELS.index("Uu"))).float()[:, None], clusters, "amax"
        )[clusters, 0]
        stance = misstated(scores, verdicts, has_trusted * ~trusted) * batch["answerable"]

        novelty, details = self.from_novelty(batch["novelty"]), self.from_standing(batch["standing"])
        across, details_across = self._across_cluster(sources + novelty, details, batch)
        wrong = (
            detail_prior(batch["standing"])
            + self.detail_head(torch.cat([details.relu(), details_across], 1))[:, 0]
        )
        detail = pool(
            (batch["chance"] * wrong.sigmoid())[:, None], batch["source_of_detail"], "amax", len(sources)
        )
        invented = (_RARE + self.invention_head(torch.cat([novelty.relu(), across], 1))[:, 0]).sigmoid()
        invention = invented * batch["novelty"][:, Novelty._fields.index("crowd")] * ~trusted
        faults = torch.stack([stance, detail[:, 0], invention], 1)
        return verdicts[batch["source_of_document"]], faults[batch["source_of_document"]]

    def _across_cluster(
        self, sources: Tensor, details: Tensor, batch: Mapping[str, Tensor]
    ) -> tuple[Tensor, Tensor]:
        """The paper's graph, with a node for each disputed detail, and edges of several types."""
        assert self.gcn is not None and self.meta_pool is not None
        meta = self.meta_pool(sources.relu(), batch["cluster_of_source"])
        first = len(sources) + len(meta)
        numbers = first + torch.arange(len(details), device=details.device)
        edges = {
            MEMBER: cluster_edges(batch["cluster_of_source"]),
            COPIES: batch["copy_edges"],
            GIVES: torch.stack([batch["source_of_detail"], numbers], 1),
            AGREES: torch.stack([batch["agreeing_source"], first + batch["agreed_detail"]], 1),
            CONFLICTS: first + batch["conflict_edges"],
        }
        types = torch.cat([own.new_full((len(own),), type) for type, own in edges.items()])
        nodes = torch.cat([sources, meta, details])
        nodes = self.gcn(nodes, torch.cat(list(edges.values())), 1 + self.edge_gains(types))
        return nodes[: len(sources)], nodes[first:]

    def crosscheck(self, rows: Iterable[Mapping]) -> list[Record]:
        """Hold each document against the others on its story. Gives one record for each row, in order.

        A row has `document`, and may have `id`, `event`, `cluster`, `source`, `date` and `trusted`. One that
        cannot be judged gives `{"id": ..., "error": ...}`. A pandas DataFrame serves as its rows.
        """
        rows = rows.to_dict("records") if hasattr(rows, "iterrows") else list(rows)  # type: ignore[attr-defined]
        if strays := [row for row in rows if not hasattr(row, "get")]:
            raise HSANError(f'each row must be like {{"document": ...}}, not a {type(strays[0]).__name__}')
        records: Errors = {}
        for cluster in TrucidatorProcessor(self.reader, self.config).clusters(rows, records):
            records.update(
                zip((article.row for article in cluster.articles), self.judge(cluster), strict=True)
            )
        return [records[number] for number in range(len(rows))]

    @torch.no_grad()
    def judge(self, cluster: Cluster) -> list[Record]:
        output = self(**self.tensors([cluster]))
        chances = (
            output.logits.softmax(-1),
            output.hallucination_logits.sigmoid(),
            output.claim_logits.sigmoid(),
        )
        return decode(cluster, *(values.double().cpu().numpy() for values in chances))

    def tensors(self, clusters: Sequence[Cluster]) -> dict[str, Tensor]:
        device = self.kinds.weight.device
        return {name: torch.as_tensor(value, device=device) for name, value in collate(clusters).items()}

    def predict(self, event: Any, document: Any, read_all: bool = False) -> Any:
        """What a document states by itself: the reader's `predict`."""
        return self.reader.predict(event, document, read_all)

    def scan(self, document: Any, progress: Callable[[float], None] | None = None) -> Any:
        """A document's events: the reader's `scan`."""
        return self.reader.scan(document, progress)

    @classmethod
    def from_pretrained(
        cls, name_or_path: str | Path, *args: Any, reader: Scanner | None = None, **kwargs: Any
    ) -> Any:
        """Load the graphs, and the reader beside them unless one is given."""
        model = super().from_pretrained(name_or_path, *args, **kwargs)
        options = hub_options(kwargs)
        options["subfolder"] = Path(options.get("subfolder", ""), READER).as_posix()
        model.reader = reader or HSANModel.from_pretrained(name_or_path, **options)
        return model.eval()

    def save_pretrained(self, save_directory: str | Path, **kwargs: Any) -> None:
        """Save the graphs with their code, and the reader beside them if it is a torch model."""
        self.config.custom_pipelines = PIPELINES
        if isinstance(reader := getattr(self, READER, None), HSANModel):  # first, as the next step may push
            reader.save_pretrained(Path(save_directory, READER))
        own = {name: value for name, value in self.state_dict().items() if not name.startswith(f"{READER}.")}
        super().save_pretrained(save_directory, **{"state_dict": own} | kwargs)


TrucidatorModel.register_for_auto_class("AutoModel")

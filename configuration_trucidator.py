"""The configuration of a Trucidator model."""

from transformers import PreTrainedConfig

from .errors import HSANError
from .formats import FORMAT_VERSION, check_format


class TrucidatorConfig(PreTrainedConfig):
    """The graphs over an HSAN, the reader, which is stored beside them with its own config.

    Args:
        reader_size: The width of the reader's token states.
        hidden_size, num_layers, dropout: Of the GCN that both graphs share.
        use_states: Nodes start from the reader's token states.
        use_scores: Nodes start from the label scores that the reader gave their document.
        use_factuality_task, use_hallucination_task: The two tasks within a document (Eq. 4 and 5).
        use_document_graph: Without it (the paper's "w/o MILD"), a document is its first node alone.
        use_cluster_graph: Without it, each document is judged alone.
        use_speakers: A node for whose word each document's stance is.
        use_details: A node for each number, date, name or place that the reports dispute.
        weigh_witnesses: The verdict is a tally of weighted witnesses. Without it, the paper's head gives it.
        merge_duplicates: Near-duplicates that state the same thing become one node.
        align_events: Within a cluster, pool only rewordings of one event, and reverse its negations.
    """

    model_type = "trucidator"

    format_version: int = FORMAT_VERSION
    reader_size: int = 768
    hidden_size: int = 32
    num_layers: int = 2
    dropout: float = 0.1
    use_states: bool = True
    use_scores: bool = True
    use_factuality_task: bool = True
    use_hallucination_task: bool = True
    use_document_graph: bool = True
    use_cluster_graph: bool = True
    use_speakers: bool = True
    use_details: bool = True
    weigh_witnesses: bool = True
    merge_duplicates: bool = True
    align_events: bool = True

    def __post_init__(self, **kwargs: object) -> None:
        check_format(self.format_version)
        if self.format_version == 1:
            self.use_speakers = self.use_details = self.weigh_witnesses = False
            self.format_version = FORMAT_VERSION
        if not (self.use_states or self.use_scores):
            raise HSANError("nodes need something to start from: set use_states or use_scores")
        super().__post_init__(**kwargs)

    @property
    def tallies(self) -> bool:
        return self.weigh_witnesses and self.use_cluster_graph


TrucidatorConfig.register_for_auto_class()

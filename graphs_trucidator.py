"""The graph within a document: its nodes, from what the reader saw, and its edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .decoding_hsan import Reading
from .text_sentences import Span

DOCUMENT_EVENT, SENTENCE, SENTENCE_EVENT, SPEAKER = range(4)
_MENTION = 0.5  # a sentence mentions the event if it resembles it this much, as a share of the closest one


@dataclass
class DocumentGraph:
    """Node 0 is the document-event node.

    Attributes:
        states: (node, width). The width is 0 if the reader kept no states.
        kinds: Each node's kind.
        evidence: For each node, the reader's evidence score for its sentence.
        edges: (edge, 2), each undirected edge once.
    """

    states: np.ndarray
    kinds: np.ndarray
    evidence: np.ndarray
    edges: np.ndarray


def document_edges(sentences: int, mentions: Sequence[int]) -> np.ndarray:
    """Edges among the document-event node, the sentence nodes, and a sentence-event node for each mention.

    The document-event node meets every other; a sentence meets the next, and the mentions within it.
    `mentions` gives each mention's sentence, counted from 0.
    """
    edges = [(0, node) for node in range(1, 1 + sentences + len(mentions))]
    edges += pairwise(range(1, 1 + sentences))
    edges += [(1 + sentence, 1 + sentences + number) for number, sentence in enumerate(mentions)]
    return np.array(edges, np.int64)


def document_graph(reading: Reading, triggers: Sequence[Span] = (), speaker: bool = False) -> DocumentGraph:
    """The graph over the sentences that were read. Mentions are `triggers`, or sentences like the event.

    A `speaker` node hangs on the deciding sentence, as a mention does on its own.
    """
    tokens = (
        reading.encoding.sentences if reading.encoding else dict.fromkeys(sorted(reading.evidence), (0, 1))
    )
    sentences = [index for index, (start, end) in tokens.items() if end > start] or list(tokens)
    if triggers:
        spans = reading.document.spans
        mentions = [
            (place, _trigger_tokens(reading, index, trigger))
            for place, index in enumerate(sentences)
            for trigger in triggers
            if spans[index][0] <= trigger[0] < spans[index][1]
        ]
    else:
        relevance = reading.relevance[sentences]
        close = np.flatnonzero((relevance > 0) & (relevance >= _MENTION * relevance.max(initial=0)))
        mentions = [(place, tokens[sentences[place]]) for place in close.tolist()]

    # A document in which nothing was read gets one blank sentence.
    ranges = [tokens[index] for index in sentences] or [(0, 1)]
    evidence = [reading.evidence.get(index, 0.0) for index in sentences] or [0.0]
    counts = [1, len(ranges), len(mentions), speaker]
    if speaker:
        deciding = int(np.argmax(evidence))
        mentions.append((deciding, ranges[deciding]))
    ranges = [(0, 1), *ranges, *(span for _, span in mentions)]
    states = np.zeros((len(ranges), 0), np.float32)
    if reading.states is not None:
        states = np.stack([reading.states[start : max(end, start + 1)].mean(0) for start, end in ranges])
    return DocumentGraph(
        states=states,
        kinds=np.repeat([DOCUMENT_EVENT, SENTENCE, SENTENCE_EVENT, SPEAKER], counts),
        evidence=np.array([1.0, *evidence, *(evidence[place] for place, _ in mentions)], np.float32),
        edges=document_edges(len(evidence), [place for place, _ in mentions]),
    )


def _trigger_tokens(reading: Reading, index: int, trigger: Span) -> Span:
    """The trigger's tokens, or its whole sentence's where tidying has changed the word."""
    encoding, word = reading.encoding, reading.document.text[slice(*trigger)]
    if encoding is None:
        return 0, 1
    first, _ = encoding.sentences[index]
    if (place := reading.document.sentence(index).find(word)) < 0 or first < encoding.context[0]:
        return encoding.sentences[index]
    start = int(encoding.offsets[first - encoding.context[0], 0]) + place
    return encoding.tokens_of(start + (len(word) > 1), start + len(word))  # a first token may hold a space

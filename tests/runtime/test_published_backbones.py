"""What only the real backbones can show. They download on first use."""

import random

import pytest

from hsan.runtime.names import WEIGHTS
from hsan.runtime.onnx_source import OnnxSource
from hsan.runtime.storage import load_processor

PIECES = [
    *" \xa0\u200b\u3000\n\t，。…½ﬁé港口☃\U000e0041İß",
    "  ",
    "e\u0301",
    "The",
    "port",
    "[SEP]",
    "[UNK]",
    "<0x00>",
]


@pytest.mark.parametrize("name", ["default", "small"])
def test_tokenizers_alone_gives_the_ids_and_offsets_of_transformers(name):
    plain, processor = OnnxSource(WEIGHTS / name).processor, load_processor(WEIGHTS / name)
    draw = random.Random(0)
    for length in [*range(1, 11)] * 30 + [2000]:
        pair = ["".join(draw.choices(PIECES, k=length)) for _ in range(2)]
        found, expected = plain.tokenize(*pair), processor.tokenize(*pair)
        for field in "ids", "offsets", "type_ids", "sequence_ids":
            assert getattr(found, field) == getattr(expected, field), pair

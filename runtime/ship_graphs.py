"""Write the weightless graphs that ship in runtime/graphs. Run it after any change to the head or the tagger.

    python -m hsan.runtime.ship_graphs [FOLDER ...]

It covers the shipped models, the models in the folders, and every shape that shipped before: users have
fine-tuned those.
"""

import json
import sys
from pathlib import Path

from ..disk import replacing
from .folders import read_config
from .names import WEIGHTS
from .onnx_heads import GRAPHS, graph_name, shape_of
from .torch_export import export_part

SHAPES = GRAPHS / "shapes.json"


def ship_graphs(folders: list[Path]) -> None:
    shapes = list(json.loads(SHAPES.read_bytes()).values())
    for config in map(read_config, folders):
        shapes += [
            shape_of(part, config) for part in ("head", "tagger") if part == "head" or config.tagger_layer
        ]
    named = {graph_name(shape): shape for shape in shapes}
    for name, shape in named.items():
        with replacing(GRAPHS / name) as draft:
            export_part(shape, draft)
    SHAPES.write_text(json.dumps(named, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    ship_graphs([WEIGHTS / "default", WEIGHTS / "small", *map(Path, sys.argv[1:])])

"""Score a trained HSAN with each of its parts switched off. Nothing is trained again."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from ..evaluate_defi.scoring import score
from ..evaluate_defi.tables import markdown_table, percent
from ..runtime.hardware import has_native_bfloat16
from ..runtime.loading import load
from .quality import OWN_WORDS, development_sets

PARTS = {
    "Nothing": (),
    "The shared adapter": ("shared_adapter",),
    "The source adapter": ("source_adapter",),
    "The target adapter": ("target_adapter",),
    "All three adapters": ("shared_adapter", "source_adapter", "target_adapter"),
    "The spectral layers": ("spectral",),
    "The views' attention": ("attention",),
    "HyGAT": ("hygat",),
    "The span layer": ("span_layer",),
}
SETS = (OWN_WORDS, "Hard cases, en and zh")


class RememberedBackbone(nn.Module):
    """Runs the backbone once for each input, as no switch changes it."""

    def __init__(self, backbone: nn.Module) -> None:
        super().__init__()
        self.backbone = backbone
        self.outputs: dict[bytes, Any] = {}

    def forward(self, input_ids: Tensor, **inputs: Tensor) -> Any:
        key = input_ids.numpy().tobytes()
        if key not in self.outputs:
            self.outputs[key] = self.backbone(input_ids=input_ids, **inputs)
        return self.outputs[key]


@contextmanager
def without(model: nn.Module, names: tuple[str, ...]) -> Iterator[None]:
    """Take out HSAN's own modules of these names. Each is residual, so its input then passes unchanged."""
    taken = [
        (parent, name, child)
        for path, parent in model.named_modules()
        for name, child in parent.named_children()
        if name in names and not path.startswith(("backbone", "tagger"))
    ]
    for parent, name, _ in taken:
        setattr(parent, name, None)
    try:
        yield
    finally:
        for parent, name, child in taken:
            setattr(parent, name, child)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--data-dir", type=Path, default=Path("corpora"))
    parser.add_argument("--limit", type=int, default=160, help="how many rows each set has")
    args = parser.parse_args()
    model = load(args.model, "bfloat16" if has_native_bfloat16() else "torch")
    model.backbone = RememberedBackbone(model.backbone)
    rows = [row for title, own in development_sets(args.data_dir, args.limit) if title in SETS for row in own]
    lines = []
    for title, names in PARTS.items():
        with without(model, names):
            records = model.predict([row["event"] for row in rows], [row["document"] for row in rows])
        scores = score(rows, records)
        lines.append((title, *(percent(scores[key]) for key in ("macro_f1", "ece", "evidence_overlap"))))
    print(markdown_table(("Switched off", "MacF", "ECE", "Evidence"), lines))


if __name__ == "__main__":
    main()

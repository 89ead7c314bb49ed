"""Run our models and the peers on the same articles, with equal threads, and print quality beside speed."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from ..dataset_scripts import load_corpus
from ..evaluate_defi.evaluate_defi import defi_scores
from ..evaluate_defi.tables import markdown_table, percent
from ..runtime.backends import choose_backend
from ..runtime.hardware import cpu_name
from ..runtime.names import WEIGHTS
from .overhead import overhead

CONTESTANTS = {
    "default": ("ours", "default", "auto"),
    "default, `--backend torch`": ("ours", "default", "torch"),
    "small": ("ours", "small", "auto"),
    "mDeBERTa cross-encoder": ("nli", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"),
    "MiniLM2 cross-encoder": ("nli", "cross-encoder/nli-MiniLM2-L6-H768"),
    "DeBERTa-xsmall cross-encoder": ("nli", "cross-encoder/nli-deberta-v3-xsmall"),
    "zero-shot pipeline": ("zero-shot", "facebook/bart-large-mnli"),
}
RATIOS = (
    ("default", "default, `--backend torch`"),
    ("default", "mDeBERTa cross-encoder"),
    ("small", "MiniLM2 cross-encoder"),
    ("small", "DeBERTa-xsmall cross-encoder"),
    ("default", "zero-shot pipeline"),
)
SCALES = ((("predict", "--model", "small"), (1_000, 10_000)), (("crosscheck",), (100, 1_000)))
PARTS = ("peers", "overhead", "scale")


# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", *sys.argv[1:]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def run_module(*arguments: object) -> tuple[bytes, float, str]:
    """Run a fresh Python. Returns its output, the time at which it began, and its peak memory in MB."""
    start = time.time()
    output = subprocess.check_output([sys.executable, "-c", _METER, *map(str, arguments)])
    output, _, peak = output.rstrip().rpartition(b"\n")
    return output, start, f"{int(peak) / 1e6:,.0f}"


def write_rows(path: Path, rows: Iterable[dict]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def lengthened(row: dict, words: int, background: list[str]) -> dict:
    """The article, with the end of `background` added until it has so many words."""
    missing = max(0, words - len(row["document"].split()))
    return row | {
        "document": f"{row['document']}\n{' '.join(background[len(background) - missing :])}".strip()
    }


def against_peers(rows: list[dict], names: list[str], folder: Path) -> str:
    path, rates, lines = write_rows(folder / "articles.jsonl", rows), {}, []
    for name in names:
        output, start, memory = run_module(f"{__package__}.contestants", path, *CONTESTANTS[name])
        result = json.loads(output)
        rates[name] = result["rate"]
        quality = percent(defi_scores(result["labels"], [row["label"] for row in rows])["macro_f1"])
        waits = (f"{result['first_answer'] - start:.1f}", f"{1000 * result['latency']:,.0f}")
        lines.append((name, quality, f"{result['rate']:.3g}", *waits, memory))
    header = ("", "MacF", "Articles a second", "Cold start, s", "One pair, ms", "Peak memory, MB")
    ratios = [
        (ours, peer, f"{rates[ours] / rates[peer]:.1f}") for ours, peer in RATIOS if {ours, peer} <= {*names}
    ]
    return markdown_table(header, lines) + "\n" + markdown_table(("Ours", "Against", "Times as fast"), ratios)


def at_scale(rows: list[dict], folder: Path) -> str:
    """Whole commands. Every document differs, and `crosscheck` gets them as one cluster."""
    lines = []
    for command, sizes in SCALES:
        shared = (
            {"event": rows[0]["event"], "document": rows[0]["document"]} if "crosscheck" in command else {}
        )
        for size in sizes:
            copies = (
                {"event": shared.get("event", row["event"])}
                | {"document": f"{shared.get('document', '')[:300]}\n{row['document']}\nStory {number}."}
                for number, row in enumerate(islice(cycle(rows), size))
            )
            path = write_rows(folder / f"{command[0]}-{size}.jsonl", copies)
            _, start, memory = run_module("hsan", *command, path, "-o", path.with_suffix(".out.jsonl"))
            lines.append((f"`hsan {' '.join(command)}`", f"{size:,}", f"{time.time() - start:.1f}", memory))
    return markdown_table(("Command", "Articles", "Seconds, with start-up", "Peak memory, MB"), lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=32, help="for the peers (default: 32)")
    parser.add_argument("--words", type=int, default=0, help="lengthen shorter articles with other news")
    parser.add_argument(
        "--contestants", choices=CONTESTANTS, nargs="+", default=[*CONTESTANTS], metavar="NAME"
    )
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    args = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = str(args.threads)
    torch.set_num_threads(args.threads)

    articles = load_corpus("written", None, kind="article", language="en")["validation"].to_list()
    background = " ".join(row["document"] for row in articles).split()
    rows = [lengthened(row, args.words, background) for row in articles[: args.articles]]
    words = sum(len(row["document"].split()) for row in rows) / len(rows)
    backends = {name: choose_backend(WEIGHTS / name) for name in ("default", "small")}  # converts, untimed
    print(f"{cpu_name()}, {args.threads} threads. Back ends: {backends}.")
    print(f"{len(rows)} model-labelled articles, of {words:.0f} words on average.\n", flush=True)
    with TemporaryDirectory() as folder:
        if "peers" in args.only:
            print(against_peers(rows, args.contestants, Path(folder)), flush=True)
        if "overhead" in args.only:
            paths = [*backends.items(), ("default", "torch")]
            lines = [(name, backend, f"{overhead(name, backend, rows):.2f}") for name, backend in paths]
            print(
                markdown_table(("Model", "Back end", "Whole time over the bare backbone's"), lines),
                flush=True,
            )
        if "scale" in args.only:
            print(at_scale(articles, Path(folder)))


if __name__ == "__main__":
    main()

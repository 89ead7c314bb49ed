"""Measure start-up, memory, throughput beside the peers, absent events, and agreement with float32."""

import argparse
import json
import os
import random
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ..dataset_scripts import load_corpus
from ..dataset_scripts.features import CorpusRow
from ..evaluate_defi.evaluate_defi import defi_scores
from ..evaluate_defi.tables import markdown_table, percent
from ..runtime.hardware import cpu_threads
from ..runtime.loading import load
from ..runtime.names import WEIGHTS
from . import speed_agreement
from .speed_overhead import overhead
from .speed_startup import startup_table
from .speed_watchlist import ARTICLES, EVENTS, long_document_costs, watchlist_rates
from .timing import cpu_name, run_python

MODELS = ["default", "small"]
SYSTEMS = {
    "default": ("ours", "default", "auto"),
    "small": ("ours", "small", "auto"),
    "mDeBERTa cross-encoder": ("nli", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"),
    "MiniLM2 cross-encoder": ("nli", "cross-encoder/nli-MiniLM2-L6-H768"),
}
SLOW_SYSTEMS = {
    "default, `--backend torch`": ("ours", "default", "torch"),
    "DeBERTa-xsmall cross-encoder": ("nli", "cross-encoder/nli-deberta-v3-xsmall"),
    "zero-shot pipeline": ("zero-shot", "facebook/bart-large-mnli"),
}
RATIOS = (
    ("default", "mDeBERTa cross-encoder"),
    ("small", "MiniLM2 cross-encoder"),
    ("default", "default, `--backend torch`"),
    ("small", "DeBERTa-xsmall cross-encoder"),
    ("default", "zero-shot pipeline"),
)
SCALES = ((("predict", "--model", "small"), (1_000, 10_000)), (("crosscheck",), (100, 1_000)))
PARTS = ("startup", "peers", "overhead", "absent", "agreement")
_ARTICLE_WORDS = 150  # the least, for a real text to count as an article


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


def real_articles(data_dir: Path) -> list[CorpusRow]:
    """English news, each article once, with an event that it speaks of."""
    rows = load_corpus("real", data_dir, language="en", events="main", wording="text")["validation"].to_list()
    long = (row for row in rows if len(row["document"].split()) >= _ARTICLE_WORDS and row["label"] != "Uu")
    articles = list({row["cluster"]: row for row in long}.values())
    return random.Random(0).sample(articles, len(articles))


def against_peers(rows: list[dict], systems: dict[str, tuple[str, ...]], folder: Path) -> str:
    path, rates, lines = write_rows(folder / "articles.jsonl", rows), {}, []
    for name, arguments in systems.items():
        run = run_python("-m", f"{__package__}.speed_throughput", path, *arguments)
        result = json.loads(run.output)
        rates[name] = result["rate"]
        quality = percent(defi_scores(result["labels"], [row["label"] for row in rows])["macro_f1"])
        lines.append(
            (name, quality, f"{rates[name]:.3g}", f"{1000 * result['latency']:,.0f}", f"{run.megabytes:,.0f}")
        )
    header = ("", "MacF", "Articles a second", "One pair, ms", "Peak memory, MB")
    ratios = [(ours, peer, f"{rates[ours] / rates[peer]:.1f}") for ours, peer in RATIOS if peer in rates]
    return markdown_table(header, lines) + "\n" + markdown_table(("Ours", "Against", "Times as fast"), ratios)


def overhead_table(rows: list[dict]) -> str:
    events, documents = ([row[key] for row in rows] for key in ("event", "document"))
    figures = {name: overhead(WEIGHTS / name, events, documents) for name in MODELS}
    lines = [(name, f"{tokens:.0f}", f"{ratio:.2f}") for name, (ratio, tokens) in figures.items()]
    return markdown_table(
        ("Model", "Tokens read for an article", "Whole time over the bare backbone's"), lines
    )


def absent_table(rows: list[CorpusRow]) -> str:
    model = load()
    grid, related = watchlist_rates(model, rows)
    absent, present = long_document_costs(model, rows)
    lines = [
        (
            f"{EVENTS} events × {ARTICLES} articles, pairs a second",
            f"{grid:,.0f}",
            f"{related:.1f}",
            f"{grid / related:.1f}",
        ),
        (
            "One event in a 100 kB document, ms",
            f"{1000 * absent:,.0f}",
            f"{1000 * present:,.0f}",
            f"{absent / present:.2f}",
        ),
    ]
    return markdown_table(("`default`", "Absent, or nearly all", "Present", "Ratio"), lines)


def at_scale(rows: list[dict], folder: Path) -> str:
    """Whole commands. Every document differs, and `crosscheck` gets them as one cluster."""
    lines = []
    for command, sizes in SCALES:
        shared = rows[0] if "crosscheck" in command else {}
        for size in sizes:
            copies = (
                {"event": shared.get("event", row["event"])}
                | {"document": f"{shared.get('document', '')[:300]}\n{row['document']}\nStory {number}."}
                for number, row in enumerate(islice(cycle(rows), size))
            )
            path = write_rows(folder / f"{command[0]}-{size}.jsonl", copies)
            run = run_python("-m", "hsan", *command, path, "-o", path.with_suffix(".out.jsonl"))
            lines.append(
                (f"`hsan {' '.join(command)}`", f"{size:,}", f"{run.seconds:.1f}", f"{run.megabytes:,.0f}")
            )
    return markdown_table(("Command", "Articles", "Seconds, with start-up", "Peak memory, MB"), lines)


def report(args: argparse.Namespace, folder: Path) -> Iterator[str]:
    articles = load_corpus("written", None, kind="article", language="en")["validation"].to_list()
    background = " ".join(row["document"] for row in articles).split()
    rows = [lengthened(row, args.words, background) for row in articles[: args.articles]]
    words = sum(len(row["document"].split()) for row in rows) / len(rows)
    real = real_articles(args.data_dir) if "absent" in args.only else []  # a missing corpus stops it now
    backends = {name: getattr(load(name), "backend", "torch") for name in MODELS}  # fills the cache, untimed
    yield f"{cpu_name()}, {args.threads} threads. Back ends: {backends}."
    yield f"{len(rows)} model-labelled articles, of {words:.0f} words on average.\n"
    if "startup" in args.only:
        yield startup_table(MODELS, folder)
    if "peers" in args.only:
        yield against_peers(rows, SYSTEMS | (SLOW_SYSTEMS if args.slow_peers else {}), folder)
    if "overhead" in args.only:
        yield overhead_table(rows)
    if "absent" in args.only:
        yield absent_table(real)
    if "agreement" in args.only:
        lines = [
            line
            for name in MODELS
            for line in speed_agreement.agreement_lines(name, args.data_dir, args.rows)
        ]
        yield markdown_table(speed_agreement.HEADER, lines)
    if "scale" in args.only:
        yield at_scale(articles, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, default=Path("corpora"), help="for `absent` and `agreement`")
    parser.add_argument("--only", choices=(*PARTS, "scale"), nargs="+", default=PARTS)
    parser.add_argument("--slow-peers", action="store_true", help=f"add {'; '.join(SLOW_SYSTEMS)}")
    parser.add_argument("--articles", type=int, default=32, help="for the peers (default: 32)")
    parser.add_argument("--words", type=int, default=0, help="lengthen shorter articles with other news")
    parser.add_argument(
        "--rows", type=int, default=150, help="in each language, for `agreement` (default: 150)"
    )
    parser.add_argument("--threads", type=int, default=cpu_threads())
    args = parser.parse_args()
    for name in "OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS":
        os.environ[name] = str(args.threads)
    with TemporaryDirectory() as folder:
        for text in report(args, Path(folder)):
            print(text, flush=True)


if __name__ == "__main__":
    main()

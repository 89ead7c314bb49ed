"""Upload a model, a dataset, the metric or the demo to the Hugging Face Hub.

  hsan publish exported/ user/name --dry-run
  hsan publish metric user/evaluate_defi --public
  hsan publish demo user/hsan-demo

Only the files that belong to it go, and they are listed first. Log in with `hf auth login`.
The metric is a static Space, which is free. The demo is a Gradio Space, which needs a paid plan.
"""

import argparse
from pathlib import Path

from ..files.terminal import inert, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        metavar="DIR",
        help="a folder that `hsan export` or `hsan dataset` wrote, or the word metric or demo",
    )
    parser.add_argument("repo", metavar="REPO", help="the repository, as user/name")
    parser.add_argument(
        "--public", action="store_true", help="create a public repository, or write to one (default: private)"
    )
    parser.add_argument("--dry-run", action="store_true", help="list the files, and contact nobody")


def run(args: argparse.Namespace) -> int:
    from rich.filesize import decimal

    from ..files.rows import listing
    from ..hub.folders import find_repository
    from ..hub.upload import GRADIO_IS_PAID, check_repo_id, upload

    check_repo_id(args.repo)
    repository = find_repository(args.source, args.repo)
    sizes = repository.sizes()
    say(f"the {repository.kind} for {args.repo} is {len(sizes)} files, {decimal(sum(sizes.values()))}")
    for name, size in sizes.items():
        print(f"{decimal(size):>10}  {inert(name)}", flush=True)
    if repository.left_out:
        say(f"left out, as no part of the {repository.kind}: {listing(repository.left_out)}")
    if repository.sdk == "gradio":
        say(GRADIO_IS_PAID)
    if args.dry_run:
        say("nothing was sent")
        return 0

    receipt = upload(repository, args.repo, args.public)
    if receipt.others:
        say(f"the repository also holds files that were not replaced: {listing(receipt.others)}")
    if args.public and receipt.private:
        say("the repository was private already, and stays so. Change that in its settings on the Hub")
    say(f"published to {receipt.url} ({'private' if receipt.private else 'public'})")
    return 0

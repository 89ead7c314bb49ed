"""How often the sentence that decides is read, before any reader: python -m hsan.benchmarks.passages DATA_DIR

It takes the validation rows with marked evidence, whose documents are too long to be read whole. A row that
the gate answers counts as a miss. The baseline fills the budget with the sentences that share most of the
event's wording.
"""

import argparse
import random
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..encoding_hsan import InputEncoder
from ..runtime.folders import find_model
from ..runtime.storage import load_processor
from ..text_document import Document
from ..text_wording import shared_wording
from ..training.chooser_cases import Case, padded, to_cases, unrelated
from ..training.data import load_rows
from ..training.recipe import ChooserRecipe, read_recipe

Method = Callable[[str, Document], list[int]]
"""From an event and a document to the sentences that are read: none, for an absent event."""


def groups(data_dir: str, limit: int) -> Iterator[tuple[str, list[Case]]]:
    """The recipe's validation groups, two of them again among other stories, and unrelated pairs."""
    recipe, rng = read_recipe("recipes/chooser.yaml"), random.Random(0)
    assert isinstance(recipe, ChooserRecipe)
    documents: dict[str, Document] = {}
    own = {
        name: to_cases(load_rows(data, data_dir, 0), documents) for name, data in recipe.validation.items()
    }
    stories = [*own["as worded"], *own["late verdict"]]
    own |= {f"{name}, padded": padded(own[name], stories, rng) for name in ("as worded", "late verdict")}
    own |= {f"unrelated, {name}": unrelated(own[name], rng) for name in ("as worded", "own words", "rumours")}
    for name, cases in own.items():
        kept = [case for case in cases if case.evidence] or cases
        yield name, rng.sample(kept, min(limit, len(kept)))


def methods(processor: InputEncoder) -> dict[str, Method]:
    def chooser(event: str, document: Document) -> list[int]:
        ranking = processor.rank(event, document)
        absent = ranking.presence < processor.chooser.threshold
        return [] if absent else processor.choose(event, document, ranking=ranking)

    def wording(event: str, document: Document) -> list[int]:
        order = np.argsort(-shared_wording(event, document.sentences), kind="stable").tolist()
        spent = np.cumsum([document.size(index) for index in order])
        return order[: max(1, np.count_nonzero(spent <= processor.budget(event)))]

    return {"chooser": chooser, "shared wording": wording}


def measure(method: Method, cases: Sequence[Case], processor: InputEncoder) -> str:
    """Table cells: the rows, the % whose deciding sentence is read, the % gated, and the mean tokens."""
    found, tokens = [], []
    for case in cases:
        document = processor.index("\n\n".join(case.sentences))
        if not document.fits(processor.budget(case.event)):
            chosen = method(case.event, document)
            tokens.append(sum(map(document.size, chosen)))
            if case.evidence:
                found.append(case.sentences[case.evidence[0]] in " ".join(map(document.sentence, chosen)))
    recall = f"{100 * np.mean(found):.1f}" if found else ""
    return f"{len(tokens)} | {recall} | {100 * np.mean(np.array(tokens) == 0):.1f} | {np.mean(tokens):.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir")
    parser.add_argument("--model", default="default", help="whose tokenizer, budget and chooser to use")
    parser.add_argument("--limit", type=int, default=500, help="rows of each group")
    args = parser.parse_args()
    processor = load_processor(find_model(args.model))
    print("| group | method | rows | deciding sentence read, % | gated, % | tokens |\n" + "|---" * 6 + "|")
    for group, cases in groups(args.data_dir, args.limit):
        for name, method in methods(processor).items():
            print(f"| {group} | {name} | {measure(method, cases, processor)} |")


if __name__ == "__main__":
    main()

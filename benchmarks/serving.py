"""Compare the throughput of `hsan serve`, under concurrent clients, with that of `hsan predict`."""

import argparse
import http.client
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ..evaluate_defi.tables import markdown_table
from ..jobs.batches import BATCH_ROWS
from ..runtime.names import DATA

_HSAN = (sys.executable, "-m", "hsan")


def command_rate(rows: list[dict], model: list[str]) -> tuple[float, list[dict]]:
    """Rows a second after the first batch, so that starting and loading the model do not count."""
    with TemporaryDirectory() as folder:
        table = Path(folder, "rows.jsonl")
        table.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="ascii")
        with subprocess.Popen([*_HSAN, "predict", table, *model], stdout=subprocess.PIPE) as command:
            times, lines = zip(*((time.perf_counter(), line) for line in command.stdout or ()), strict=True)
    return (len(rows) - BATCH_ROWS) / (times[-1] - times[BATCH_ROWS - 1]), list(map(json.loads, lines))


@contextmanager
def running_server(model: list[str]) -> Iterator[str]:
    """Give the address of `hsan serve` in a process of its own."""
    with subprocess.Popen(
        [*_HSAN, "serve", "--port", "0", *model], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            for line in server.stderr or ():
                if address := re.search(r"serving on http://(\S+)/", line):
                    yield address[1]
                    return
                sys.stderr.write(line)
            raise SystemExit("the server did not start")
        finally:
            server.terminate()


def send(address: str, rows: list[dict], clients: int) -> tuple[float, float, list[dict]]:
    """Each client sends one row and waits for it. Returns rows a second, the median wait, and the records."""
    waiting, records, waits = enumerate(rows), {}, []

    def client(_: int) -> None:
        with closing(http.client.HTTPConnection(address)) as connection:
            for number, row in waiting:
                sent = time.perf_counter()
                connection.request("POST", "/predict", json.dumps([row]).encode())
                [records[number]] = json.load(connection.getresponse())
                waits.append(time.perf_counter() - sent)

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as threads:
        list(threads.map(client, range(clients)))
    return len(rows) / (time.perf_counter() - start), median(waits), [records[n] for n in range(len(rows))]


def compare(rows: list[dict], model: list[str], clients: int) -> str:
    rate, expected = command_rate(rows, model)
    with running_server(model) as address:
        send(address, rows[:clients], clients)  # a warm-up, as the command's first batch is
        served, wait, records = send(address, rows[BATCH_ROWS:], clients)
    same = sum(ours == theirs for ours, theirs in zip(records, expected[BATCH_ROWS:], strict=True))
    return markdown_table(
        ("", "Rows a second", "Of the command's", "Median wait, s", "Identical records"),
        [
            ("`hsan predict`", f"{rate:.1f}", "", "", ""),
            (
                f"`hsan serve`, {clients} clients",
                f"{served:.1f}",
                f"{served / rate:.0%}",
                f"{wait:.2f}",
                f"{same} of {len(records)}",
            ),
        ],
    )


def written_articles(count: int) -> list[dict]:
    """The package's full-length articles in turn, so that no two neighbours share a document."""
    with (DATA / "written.jsonl").open(encoding="utf-8") as file:
        articles = [item for item in map(json.loads, file) if item["kind"] == "article"]
    return [
        {"id": number, "event": article["events"][0]["event"], "document": article["document"]}
        for number, article in zip(range(count), cycle(articles))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--rows", type=int, default=256, help="to time, after a warm-up (default: 256)")
    args = parser.parse_args()
    rows = written_articles(BATCH_ROWS + args.rows)
    print(compare(rows, ["--model", args.model, "--backend", args.backend], args.clients))


if __name__ == "__main__":
    main()

import random
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from hsan.demo.scheduler import BATCH_COST, Scheduler, _Lane
from hsan.files import PREDICTION, Row
from hsan.jobs import Job, judge_rows


class Bench:
    """Runs requests whose documents are given as words. The document "hold" keeps its lane busy."""

    def __init__(self, monkeypatch):
        self.batches, self.holding, self.released, self.queued = [], Event(), Event(), Event()
        self.scheduler, self.threads = Scheduler(), ThreadPoolExecutor(20)
        add = _Lane.add

        def add_and_tell(lane, pieces):
            count = len(pieces)
            add(lane, pieces)
            if count:
                self.queued.set()

        monkeypatch.setattr(_Lane, "add", add_and_tell)

    def judge(self, rows, progress):
        self.batches.append(documents := [row.document for row in rows])
        if "hold" in documents:
            self.holding.set()
            while not self.released.wait(0.01):
                progress(0)
        if "fail" in documents:
            raise RuntimeError("failed")
        return [[{"event": document}] for document in documents]

    def send(self, *documents, cost=1, progress=lambda done: None, alone=False, settings=""):
        job = self.scheduler.shared(
            Job(self.judge, PREDICTION, settings), lambda rows: cost * len(rows), alone=alone
        )
        rows = [Row(n, "", document=document) for n, document in enumerate(documents)]
        self.queued.clear()
        answer = self.threads.submit(lambda: [own[0]["event"] for _, own in judge_rows(job, rows, progress)])
        self.queued.wait()
        return answer

    def hold(self, cost=1):
        answer = self.send("hold", cost=cost)
        self.holding.wait()
        return answer


@pytest.fixture
def bench(monkeypatch):
    bench = Bench(monkeypatch)
    yield bench
    bench.released.set()


def test_waiting_requests_share_a_batch_and_a_large_one_takes_its_turn(bench):
    bench.hold()
    many = [f"m{n}" for n in range(60)]
    answers = [bench.send(*many), bench.send("a"), bench.send("b")]
    bench.released.set()
    assert [answer.result() for answer in answers] == [many, ["a"], ["b"]]
    assert bench.batches[1][:4] == ["m0", "a", "b", "m1"] and len(bench.batches[1]) == BATCH_COST


def test_short_and_middling_requests_pass_a_long_one(bench):
    long = bench.hold(cost=10_000)
    assert bench.send("short").result(60) == ["short"]
    assert bench.send("middling", cost=100).result(60) == ["middling"]
    assert not long.done()


def test_other_settings_and_groups_are_never_mixed(bench):
    bench.hold()
    together = {"alone": True}
    answers = [bench.send("a"), bench.send("b", settings="all"), bench.send("c")]
    answers += [bench.send("d", "e", settings="x", **together), bench.send("f", settings="x", **together)]
    bench.released.set()
    assert [answer.result() for answer in answers] == [["a"], ["b"], ["c"], ["d", "e"], ["f"]]
    assert bench.batches[1:] == [["a", "c"], ["b"], ["d", "e"], ["f"]]


def test_a_failure_spoils_only_its_own_request(bench):
    bench.hold()
    before, failing, after = bench.send("a"), bench.send("fail"), bench.send("b")
    bench.released.set()
    assert (before.result(), str(failing.exception()), after.result()) == (["a"], "failed", ["b"])


def test_a_request_that_gives_up_frees_its_lane(bench):
    def give_up(done):
        if bench.holding.is_set():
            raise ConnectionError

    answer = bench.send("hold", "never", cost=BATCH_COST, progress=give_up)
    assert isinstance(answer.exception(), ConnectionError)
    assert bench.send("next").result(60) == ["next"]
    assert bench.batches == [["hold"], ["next"]]


def test_every_request_gets_its_own_records_in_order(bench):
    rng = random.Random(0)
    requests = [[f"{n}.{rng.randrange(3)}" for _ in range(rng.randint(1, 90))] for n in range(40)]
    answers = [bench.send(*documents, cost=rng.choice([1, 7, 300])) for documents in requests]
    assert [answer.result() for answer in answers] == requests

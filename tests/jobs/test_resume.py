"""Runs that are cut short, and runs in several processes."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from hsan.errors import HSANError
from hsan.jobs.journal import Journal, Worker

EVENTS = [f"e{number}" for number in range(200)]


@pytest.fixture
def interrupted(predict, stand_in, write_pairs):
    """A run over an older output, stopped in its third batch."""
    write_pairs(200)
    Path("out.jsonl").write_text("older")
    Path("model").mkdir()
    Path("model/config.json").write_text('{"model_type": "hsan"}')
    Path("model/model.safetensors").write_text("weights")
    arguments = ["pairs.jsonl", "-o", "out.jsonl", "--model", "model"]
    stand_in.fail_at = "e130"
    result = predict(*arguments)
    assert result.status == 130 and "Run the same command to resume" in result.err
    assert Path("out.jsonl").read_text() == "older"
    stand_in.fail_at, stand_in.calls = None, []
    return arguments


def test_finished_rows_are_not_judged_again(predict, stand_in, interrupted):
    result = predict(*interrupted)
    assert result.status == 0 and "resuming: 128 of 200" in result.err
    assert stand_in.events == EVENTS[128:]
    predict("pairs.jsonl", "-o", "whole.jsonl")
    assert Path("out.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()
    assert not list(Path().glob("*partial"))


@pytest.mark.parametrize("change", ["input", "weights", "--backend=torch", "--read-all", "--model=small"])
def test_any_change_starts_afresh(predict, stand_in, interrupted, write_pairs, change):
    if change == "input":
        write_pairs(200, "It happened!")
    elif change == "weights":
        Path("model/model.safetensors").write_text("retrained")
    else:
        interrupted.append(change)
    assert "starting afresh" in predict(*interrupted).err
    assert stand_in.events == EVENTS


def test_two_runs_cannot_write_one_output(predict, write_pairs, tmp_path):
    with Journal(tmp_path / "out.jsonl.hsan-partial", "key", Worker()).held():
        result = predict(write_pairs(1), "-o", "out.jsonl")
    assert result.status == 2 and "another run is writing" in result.err


def test_workers_need_a_file_and_a_sound_rank(predict, write_pairs, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "1")
    assert "Name a file with -o" in predict(write_pairs(1)).err
    assert "cannot share standard input" in predict("-", "-o", "out.csv").err
    monkeypatch.setenv("RANK", "2")
    with pytest.raises(HSANError, match="RANK=2"):
        Worker.from_environment()


@pytest.fixture
def start(stand_in_command, write_pairs, tmp_path):
    """Start `hsan predict` on 200 rows in a real process, which logs to calls.log what it judges."""
    command = [*stand_in_command, "predict", write_pairs(200)]

    def start(*arguments, preexec_fn=None, **variables):
        environment = {**os.environ, "CALLS": "calls.log", **variables}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*command, *arguments], cwd=tmp_path, env=environment, preexec_fn=preexec_fn, **pipes
        )

    return start


def finish(process):
    _, err = process.communicate(timeout=120)
    return process.returncode, err.decode()


def judged(tmp_path):
    calls = [line.split() for line in (tmp_path / "calls.log").read_text().splitlines()]
    return sorted(calls, key=lambda call: int(call[1][1:]))


@pytest.fixture
def single_process_output(predict, start):
    predict("pairs.jsonl", "-o", "single.csv")
    return Path("single.csv").read_bytes()


def test_two_processes_share_the_rows_and_write_one_output(start, tmp_path, single_process_output):
    workers = [start("-o", "out.csv", RANK=rank, WORLD_SIZE="2") for rank in "01"]
    assert [finish(worker) for worker in workers] == [(0, ""), (0, "")]
    assert judged(tmp_path) == [[str(number // 64 % 2), event] for number, event in enumerate(EVENTS)]
    assert (tmp_path / "out.csv").read_bytes() == single_process_output
    assert not list(tmp_path.glob("*partial"))


@pytest.mark.parametrize("world_size", [1, 2])
def test_a_killed_worker_loses_no_finished_rows(start, tmp_path, single_process_output, world_size):
    workers = [start("-o", "out.csv", RANK=rank, WORLD_SIZE="2", DIE_AT="e199") for rank in "01"]
    assert [finish(worker)[0] for worker in workers] == [0, -9]
    assert not (tmp_path / "out.csv").exists()
    for rank in range(world_size):
        assert finish(start("-o", "out.csv", RANK=str(rank), WORLD_SIZE=str(world_size)))[0] == 0
    assert [event for _, event in judged(tmp_path)] == EVENTS
    assert (tmp_path / "out.csv").read_bytes() == single_process_output


@pytest.mark.parametrize("name", ["out.jsonl", "out.xlsx"])
def test_a_full_disk_loses_no_finished_rows(start, tmp_path, name):
    def room_for_batches_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    status, err = finish(start("-o", name, preexec_fn=room_for_batches_only))
    assert status == 2 and "to resume" in err and "Traceback" not in err
    assert not (tmp_path / name).exists()
    assert finish(start("-o", name))[0] == 0
    assert [event for _, event in judged(tmp_path)] == EVENTS


def test_a_closed_pipe_ends_quietly(start, write_pairs):
    write_pairs(5000)
    with start() as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_help_imports_nothing_heavy():
    script = "from hsan.commands.main import main; main()"
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", script, "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "predict" in result.stdout and "argparse" in imported
    assert not imported & {"torch", "transformers", "datasets", "pyarrow", "openpyxl"}

"""Rows in, records out: batching, resuming and sharding, for every command and the server.

A `Job` says how to judge a batch of rows. `judge_rows` runs it in memory, and `run_job` as a command does.
"""

from .batches import Job, Progress, judge_rows
from .predict import predict_job
from .running import run_job
from .scan import scan_job

__all__ = ["Job", "Progress", "judge_rows", "predict_job", "run_job", "scan_job"]

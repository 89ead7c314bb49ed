"""The files that an evaluation is saved to."""

import importlib
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from ..errors import HSANError
from ..files import PREDICTION, check_output, write_records
from ..files.records import is_stream
from .evaluation import Evaluation
from .results import write_result

_WRONG = {"id": str, "event": str, "gold": str, **PREDICTION, "document": str}


@dataclass(frozen=True)
class Outputs:
    predictions: Path | None = None
    wrong: Path | None = None
    result: Path | None = None
    report: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return list(filter(None, astuple(self)))

    def check(self, inputs: Sequence[str | Path]) -> None:
        """Refuse, before any work is done, what could not be saved."""
        if len({path.resolve() for path in self.paths}) < len(self.paths):
            raise HSANError("two outputs have the same name. Give each its own")
        if any(map(is_stream, self.paths)):
            raise HSANError("an output is a device or a pipe. Name a file")
        for table in filter(None, (self.predictions, self.wrong)):
            check_output(table, inputs)
        for path, suffix in ((self.result, ".json"), (self.report, ".html")):
            if path and path.suffix.lower() != suffix:
                raise HSANError(f"{path} must end in {suffix}")
            if path:
                check_output(path, inputs, suffixes=[suffix])
        if self.report:
            importlib.import_module("matplotlib")

    def save(self, evaluation: Evaluation) -> None:
        if self.predictions:
            write_records(self.predictions, evaluation.records, PREDICTION)
        if self.wrong:
            wrong: Any = evaluation.wrong()  # records, with two more columns
            write_records(self.wrong, wrong, _WRONG)
        if self.result:
            write_result(self.result, evaluation.result)
        if self.report:
            from .report import write_report

            write_report(self.report, evaluation.title, evaluation.scores)

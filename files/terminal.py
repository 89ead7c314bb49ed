"""Messages and progress on standard error, with users' text made harmless to a terminal."""

import re
import sys

# Control codes other than tab and line feed, bidirectional overrides, and halves of surrogate pairs.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    r"""Spell out the characters that a terminal would obey, as JSON does: ESC becomes `\u001b`."""
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    print(f"hsan: {inert(message)}", file=sys.stderr)


class ProgressBar:
    """Counts rows on standard error, if that is a terminal. It shows only inside `with`."""

    def __init__(self, total: int | None, done: int = 0, *, wanted: bool = True) -> None:
        from rich import progress
        from rich.console import Console

        hidden = not (wanted and sys.stderr.isatty())
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            *(["rows read"] if total is None else ["rows,", progress.TimeRemainingColumn(), "left"]),
            console=Console(stderr=True, quiet=hidden),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=2,
            speed_estimate_period=600,
            disable=hidden,
        )
        self.done: float = done
        self._task = self._bar.add_task("", total=total, completed=done)

    def __enter__(self) -> "ProgressBar":
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def advance(self, rows: float) -> None:
        self.done += rows
        self._bar.update(self._task, completed=round(self.done, 6))

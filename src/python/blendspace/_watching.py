"""What the user sees of a call while it runs."""

import inspect
import logging
import sys
import time
import warnings

from ._errors import BlendspaceWarning

_LOG = logging.getLogger("blendspace")
# Work that is over sooner shows no progress.
_QUIET_SECONDS = 2.0
# A log gets a line this often, where a terminal or a notebook has one line written over.
_SECONDS_BETWEEN_LINES = 10.0


def warn(message: str) -> None:
    """Points the warning at the line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, BlendspaceWarning, stacklevel=level)


class Watcher:
    """Sends notes to the logger `blendspace`, and progress to standard error. Warns on leaving."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._next_line_at = time.monotonic() + _QUIET_SECONDS
        self._shown = ""
        self._warnings: list[str] = []

    def __enter__(self) -> "Watcher":
        return self

    def __exit__(self, *_: object) -> None:
        self._overwrite("")
        for message in self._warnings:
            warn(message)

    def note(self, message: bytes) -> None:
        _LOG.info("%s", message.decode(errors="replace"))

    def warn(self, message: bytes) -> None:
        self._warnings.append(message.decode(errors="replace"))

    def progress(self, task: bytes, share: float) -> None:
        if self._quiet or time.monotonic() < self._next_line_at:
            return
        line = f"{task.decode(errors='replace')}: {share:.0%}"
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            self._overwrite(line)
        else:
            print(line, file=sys.stderr, flush=True)
            self._next_line_at = time.monotonic() + _SECONDS_BETWEEN_LINES

    def _overwrite(self, line: str) -> None:
        if line != self._shown:
            print(f"\r{line:<{len(self._shown)}}\r{line}", end="", file=sys.stderr, flush=True)
            self._shown = line

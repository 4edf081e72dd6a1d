"""A line of progress, for a terminal or a notebook."""

import sys
import time
from typing import Self

# A render that is quicker than this shows nothing.
DELAY = 0.5
INTERVAL = 0.2
WIDTH = 30


class Bar:
    """Shows the share that it is called with on standard error, and leaves nothing behind."""

    def __init__(self) -> None:
        self.due = time.monotonic() + DELAY
        self.first: tuple[float, float] | None = None
        self.length = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.length:
            self.show("")

    def __call__(self, share: float) -> None:
        now = time.monotonic()
        if share > 0 and self.first is None:
            self.first = now, share
        if now < self.due or not is_watched():
            return
        self.due = now + INTERVAL
        if self.first is None:
            return self.show("Building")
        (start, start_share), done = self.first, int(share * WIDTH)
        left = f"  {(1 - share) * (now - start) / (share - start_share):.0f} s left" if share > start_share else ""
        self.show(f"[{'#' * done:-<{WIDTH}}] {share:4.0%}{left}")

    def show(self, line: str) -> None:
        print(f"\r{line:<{self.length}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self.length = len(line)


def is_watched() -> bool:
    return sys.stderr is not None and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"))

"""How a time is taken, and the row in which it is reported."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """One measurement, in seconds. A goal is either a ratio to the peer or a time to stay under."""

    task: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    goal_ratio: float | None = None
    goal_seconds: float | None = None


def best(run: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs, which is the one least disturbed by other processes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments: str, repeats: int = 5) -> float:
    """The time of a whole `derive` process."""
    program = Path(sys.executable).with_name("derive")

    def run() -> None:
        done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
        if done.returncode == 2 or "Traceback" in done.stderr:
            raise RuntimeError(done.stderr)

    return best(run, repeats)

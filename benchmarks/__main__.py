"""`python -m benchmarks [PART...]` prints one Markdown table for each part."""

import sys
from importlib import import_module

from benchmarks.timing import Row

PARTS = ("identities", "derivations", "functions", "fitting", "iteration", "reports", "notes")


def _time(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size or unit == "µs":
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    raise AssertionError


def _line(row: Row) -> str:
    ratio = None if row.peer_seconds is None else row.peer_seconds / row.seconds
    goals = []
    if row.goal_ratio is not None and ratio is not None:
        goals.append(f"{row.goal_ratio:g}×" + " **missed**" * (ratio < row.goal_ratio))
    if row.goal_seconds is not None:
        goals.append(_time(row.goal_seconds) + " **missed**" * (row.seconds > row.goal_seconds))
    peer = "" if row.peer_seconds is None else f"{row.peer}: {_time(row.peer_seconds)}"
    cells = [row.task, _time(row.seconds), peer, "" if ratio is None else f"{ratio:,.1f}×", ", ".join(goals)]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"there is no part named {', '.join(sorted(unknown))}; there are: {', '.join(PARTS)}")
    for part in sys.argv[1:] or PARTS:
        print(f"\n### {part.capitalize()}\n\n| task | derive | peer | ratio | goal |\n|---|---|---|---|---|")
        for row in import_module(f"benchmarks.{part}").measure():
            print(_line(row), flush=True)

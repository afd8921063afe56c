"""How long the notes take to derive and to write, TeX's own time aside."""

import tempfile
from collections.abc import Iterator

from benchmarks.timing import Row, command


def measure() -> Iterator[Row]:
    yield Row("derive show line", command("show", "line", repeats=3))
    with tempfile.TemporaryDirectory() as folder:
        yield Row("derive report line", command("report", "line", "--out", folder, repeats=3))
        yield Row(
            "derive report: the booklet, with figures", command("report", "--out", folder, repeats=3), goal_seconds=10
        )

"""How long the notes take to derive and to write, TeX's own time aside."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator

from benchmarks.timing import Row, command

_FIRST_RUN = """
import time, derive.catalogue, derive.render.documents
import sympy.tensor.tensor  # SymPy imports it during its first addition
start = time.perf_counter()
derive.catalogue.topic("line").latex()
print(time.perf_counter() - start)
"""


def _first_run() -> float:
    """In a new process, where no cache is warm."""
    return float(subprocess.run([sys.executable, "-c", _FIRST_RUN], capture_output=True, check=True).stdout)


def measure() -> Iterator[Row]:
    yield Row(
        "line: derive, prove and write LaTeX, after imports", min(_first_run() for _ in range(5)), goal_seconds=0.3
    )
    yield Row("derive show line", command("show", "line", repeats=3))
    with tempfile.TemporaryDirectory() as folder:
        yield Row("derive report line", command("report", "line", "--out", folder, repeats=3))
        yield Row(
            "derive report: the booklet, with figures", command("report", "--out", folder, repeats=3), goal_seconds=10
        )

"""How long it takes to derive, prove and typeset a topic or a loss, once the imports are done.

Each time is taken in a process of its own, so that nothing is left in a cache by the run before.
"""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.timing import Row
from derive.catalogue import topics

LOSSES = {
    "a weighted line": (r"\sum_i v_i (y_i - w x_i - b)^2", "w,b", ["v_i > 0"]),
    "a parabola": (r"\sum_i (y_i - a x_i^2 - b x_i - c)^2", "a,b,c", []),
    "four predictors": (r"\sum_i (y_i - a x_i - b z_i - c u_i - d v_i)^2", "a,b,c,d", []),
    "four parameters, weights and a penalty": (
        r"\sum_i v_i (y_i - a \sin t_i - b \cos t_i - c t_i - d)^2 + \lambda (a^2 + b^2)",
        "a,b,c,d",
        ["v_i > 0", r"\lambda > 0"],
    ),
    "Tikhonov with a prior mean": (r"\|y - X w\|^2 + (w - m)^\top Q (w - m)", "w", [r"Q \succ 0"]),
    "several outputs": (r"\|Y - X B\|_F^2 + \lambda \|B\|_F^2", "B", [r"\lambda > 0"]),
    "logistic regression": (r"\sum_i \log(1 + e^{-y_i x_i^\top w})", "w", []),
}
_PROGRAM = """
import time
import derive.render.documents
import sympy.tensor.tensor  # SymPy imports it during its first addition
from derive.catalogue import topic
from derive.rules import minimize
start = time.process_time()
{call}.latex()
print(time.process_time() - start)
"""


def _first_run(call: str, repeats: int = 3) -> float:
    program = [sys.executable, "-c", _PROGRAM.format(call=call)]
    return min(float(subprocess.run(program, capture_output=True, check=True).stdout) for _ in range(repeats))


def measure() -> Iterator[Row]:
    for name in topics():
        seconds = _first_run(f"topic({name!r})")
        yield Row(f"derive, prove and typeset the topic {name}", seconds, goal_seconds=0.3 if name == "line" else 1)
    for name, arguments in LOSSES.items():
        yield Row(f"minimize: {name}", _first_run(f"minimize{arguments!r}"), goal_seconds=1)

"""`LinearRegression` beside scikit-learn's, and `derive fit` on short and long files."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import linear_model

from benchmarks.timing import Row, best, command
from numeric import LinearRegression


def measure() -> Iterator[Row]:
    random = np.random.default_rng(0)

    def regression(task, x, noise=1.0, goal=2.0):
        y = x @ random.normal(size=x.shape[1]) + 1 + noise * random.normal(size=len(x))
        ours, theirs = (best(partial(model().fit, x, y)) for model in (LinearRegression, linear_model.LinearRegression))
        return Row(f"LinearRegression.fit, {len(x):,} × {x.shape[1]}{task}", ours, "scikit-learn", theirs, goal)

    yield regression("", random.normal(size=(100, 3)))
    yield regression("", random.normal(size=(1_000_000, 3)))
    yield regression("", random.normal(size=(10_000, 300)))
    x = random.normal(size=(200_000, 50))
    yield regression("", x, goal=3.0)
    yield regression(", offset by 10⁶", x + 1e6)
    x[:, 1] = x[:, 0] + 1e-8 * x[:, 1]
    yield regression(", nearly dependent (exact route)", x)

    with tempfile.TemporaryDirectory() as folder:
        for rows, goal in ((100, None), (100_000, None), (1_000_000, 10.0)):
            path = Path(folder) / f"{rows}.csv"
            np.savetxt(path, random.normal(50, 10, (rows, 3)), "%.6f", ",", header="a,b,y", comments="")
            seconds = command("fit", str(path), "--y", "y", repeats=2)
            yield Row(f"derive fit, {rows:,} rows × 3 columns", seconds, goal_seconds=goal)

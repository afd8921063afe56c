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

    def regression(task, x, y=None, weights=None, goal=2.0):
        if y is None:
            y = x @ random.normal(size=x.shape[1]) + 1 + random.normal(size=len(x))
        models = (LinearRegression, linear_model.LinearRegression)
        ours, theirs = (
            best(partial(model().fit, x, y, weights), repeats=3 if x.size > 10**5 else 50) for model in models
        )
        return Row(f"LinearRegression.fit, {len(x):,} × {x.shape[1]}{task}", ours, "scikit-learn", theirs, goal)

    yield regression("", random.normal(size=(100, 3)))
    yield regression("", random.normal(size=(1_000_000, 1)))
    x = random.normal(size=(1_000_000, 3))
    yield regression("", x)
    yield regression(", y unrelated to x", x, random.normal(size=len(x)))
    x = random.normal(size=(600, 200))
    yield regression(", no noise and zero slopes", x, x[:, 0] - x[:, 1] / 3)
    yield regression("", random.normal(size=(10_000, 300)))
    x = random.normal(size=(200_000, 50))
    yield regression("", x, goal=3.0)
    yield regression(", offset by 10⁶", x + 1e6)
    yield regression(", weighted", x, weights=random.uniform(size=len(x)))
    yield regression(", no noise and zero slopes", x, x[:, 0] - x[:, 1] / 3)
    x[:, 1] = x[:, 0] + 1e-8 * x[:, 1]
    yield regression(", nearly dependent", x)

    with tempfile.TemporaryDirectory() as folder:
        for rows, goal in ((100, None), (100_000, None), (1_000_000, 10.0)):
            path = Path(folder) / f"{rows}.csv"
            np.savetxt(path, random.normal(50, 10, (rows, 3)), "%.6f", ",", header="a,b,y", comments="")
            seconds = command("fit", str(path), "--y", "y", repeats=2)
            yield Row(f"derive fit, {rows:,} rows × 3 columns", seconds, goal_seconds=goal)

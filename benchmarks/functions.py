"""Generated functions beside hand-written NumPy, `np.polyfit` and plain `sympy.lambdify`."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import sympy

import derive
from benchmarks.timing import Row, best


def by_hand(x: np.ndarray, y: np.ndarray) -> float:
    xb, yb = x.mean(), y.mean()
    return ((x - xb) * (y - yb)).sum() / ((x - xb) ** 2).sum()


def per_call(run: Callable[[], object], calls: int = 300) -> float:
    return best(lambda: [run() for _ in range(calls)], repeats=9) / calls


def data_sets(n: int, rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """On all but the first, the intercept is small beside the slope times the mean of x, and so cancels."""
    noise, counts = rng.normal(size=n), np.arange(n)
    for kind, x in (
        ("x from 0 to 100", rng.uniform(0, 100, n)),
        ("x = 0.0, 1.0, 2.0, …", counts.astype(float)),
        ("x = 0, 1, 2, …", counts),
        ("timestamps", 1.7e9 + rng.uniform(0, 1e6, n)),
    ):
        yield kind, x, 0.3 * x + 0.8 + noise
    yield "y = 3x + 1 exactly", counts, 3 * counts + 1


def measure() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    line = derive.topic("line").function()
    for n in (10**6, 10**7):
        for kind, x, y in data_sets(n, rng):
            ours, theirs = best(partial(line, x=x, y=y)), best(partial(by_hand, x, y))
            yield Row(f"the line's function, n = {n:,}, {kind}", ours, "hand-written NumPy", theirs, goal_ratio=2)

    x = rng.uniform(0, 100, 100)
    y = 0.3 * x + 0.8 + rng.normal(size=100)
    ours, theirs = per_call(partial(line, x=x, y=y)), per_call(partial(np.polyfit, x, y, 1))
    yield Row("the line's function, n = 100", ours, "np.polyfit", theirs, goal_ratio=1)

    data, (i, j, n) = sympy.IndexedBase("x"), sympy.symbols("i j n")
    pairs = sympy.Sum((data[i] - data[j]) ** 2, (i, 0, n - 1), (j, 0, n - 1))
    x = rng.normal(size=500)
    ours, theirs = best(partial(derive.function(pairs), x=x)), best(partial(sympy.lambdify((data, n), pairs), x, 500))
    yield Row("a sum over all pairs, n = 500", ours, "sympy.lambdify", theirs, goal_ratio=2)

    X, y = rng.normal(size=(100_000, 20)), rng.normal(size=100_000)
    ours = best(partial(derive.function(r"(X^\top X)^{-1} X^\top y"), X=X, y=y))
    yield Row(
        "the normal equation, 100,000 × 20",
        ours,
        "inv(X.T @ X) @ X.T @ y",
        best(lambda: np.linalg.inv(X.T @ X) @ X.T @ y),
        goal_ratio=2,
    )

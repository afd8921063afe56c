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


def measure() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    line = derive.topic("line").function()
    for n in (10**6, 10**7):
        x = rng.uniform(0, 100, n)
        y = 0.3 * x + 0.8 + rng.normal(size=n)
        ours, theirs = best(partial(line, x=x, y=y)), best(partial(by_hand, x, y))
        yield Row(f"the line's function, n = {n:,}", ours, "hand-written NumPy", theirs, goal_ratio=2)

    # The intercept cancels on these, so the sums are taken again: more closely, and for timestamps exactly.
    for kind, x in (("x = 0, 1, 2, …", np.arange(1e6)), ("timestamps", 1.7e9 + rng.uniform(0, 1e6, 10**6))):
        y = 0.3 * x + 0.8 + rng.normal(size=10**6)
        ours, theirs = best(partial(line, x=x, y=y)), best(partial(by_hand, x, y))
        task = f"the line's function, n = 1,000,000, {kind} and a small intercept"
        yield Row(task, ours, "hand-written NumPy", theirs, goal_ratio=2)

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

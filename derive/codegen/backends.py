"""Two stand-ins for `np`, on which the same generated code runs: float64, and balls that know their own error.

Both answer NaN where they cannot vouch for a value. What follows from that is decided in `program`.
"""

from collections.abc import Callable
from functools import reduce
from types import SimpleNamespace
from typing import Any

import numpy as np
from flint import arb, arb_mat

from derive.terms import ELEMENTARY

EXACT_BITS = 2400
"""So many that the rounding of a value that is truly 0 lies below the smallest float."""

_CANCELLED = 1e-12
_NAN = arb("nan")


def floats(worst_condition: float) -> Any:
    """NumPy, except that a matrix with a larger condition number has no inverse, nor a sum that cancels."""

    def trusted(matrix: Any) -> bool:
        return bool(np.isfinite(matrix).all() and (np.linalg.cond(balanced(matrix)) <= worst_condition).all())

    def solve(matrix: Any, right: Any) -> Any:
        if not trusted(matrix):
            return np.full(right.shape, np.nan)
        rows = _scales(matrix)[0]
        return np.linalg.solve(matrix * rows, right * rows.reshape(-1, *[1] * (right.ndim - 1)))

    def inv(matrix: Any) -> Any:
        return np.linalg.inv(matrix) if trusted(matrix) else np.full(matrix.shape, np.nan)

    linalg = SimpleNamespace(**vars(np.linalg) | {"solve": solve, "inv": inv})
    return SimpleNamespace(**vars(np) | {"linalg": linalg, "divisor": _divisor})


def _divisor(total: Any, first_term: Any) -> Any:
    return total if (abs(total) >= _CANCELLED * abs(first_term)).all() else total * np.nan


def balanced(matrix: Any) -> Any:
    """The matrix with rows and columns scaled to like size, as the units of the data say nothing about its rank."""
    rows, columns = _scales(matrix)
    return matrix * rows * columns


def _scales(matrix: Any) -> tuple[Any, Any]:
    rows = columns = np.float64(1)
    for _ in range(4):
        sizes = np.abs(matrix * rows * columns)
        rows = np.ldexp(rows, -(np.frexp(sizes.max(axis=-1, keepdims=True))[1] // 2))
        columns = np.ldexp(columns, -(np.frexp(sizes.max(axis=-2, keepdims=True))[1] // 2))
    return rows, columns


def jiggled(values: Any, seed: int) -> Any:
    """The data as it might have been before rounding. Whole numbers are taken to be exact."""
    if values.dtype.kind != "f":
        return values
    noise = np.random.default_rng(seed).uniform(-4, 4, values.shape) * np.finfo(values.dtype).eps
    return np.where((values == np.rint(values)) & (np.abs(values) <= 2.0**53), values, values * (1 + noise))


def is_rounding(value: arb, after_jiggling: arb) -> bool:
    """Whether a divisor is 0, or owes its size to the rounding of the data alone."""
    return bool(value.is_finite() and not abs(after_jiggling - value) < abs(value) / 2)


def _each(function: Callable[[arb], arb]) -> Any:
    return np.frompyfunc(lambda value: function(arb(value)), 1, 1)


as_balls = _each(arb)


def _power(base: Any, exponent: int) -> Any:
    # flint's own power has no value on a ball that holds 0.
    if exponent < 0:
        return 1 / _power(base, -exponent)
    if exponent < 2:
        return base if exponent else base * 0 + 1
    root = _power(base, exponent // 2)
    return root * root * base if exponent % 2 else root * root


def _logaddexp(left: Any, right: Any) -> arb:
    small, large = sorted((arb(left), arb(right)), key=arb.mid)
    return large + (small - large).exp().log1p()


def _solve(matrix: Any, right: Any) -> Any:
    columns = right.reshape(len(right), -1)
    solution = arb_mat(matrix.tolist()).solve(arb_mat(columns.tolist()), nonstop=True)
    return np.array(solution.entries(), dtype=object).reshape(right.shape)


class _Balls:
    """Arrays of `arb` objects, at flint's working precision."""

    float64 = arb
    divisor = staticmethod(lambda total, _: total)
    power = staticmethod(_power)
    logaddexp = np.frompyfunc(_logaddexp, 2, 1)
    sqrt = _each(lambda value: _NAN if value < 0 else value.nonnegative_part().sqrt())
    sign = _each(arb.sgn)
    pi = property(lambda _: arb.pi())
    e = property(lambda _: arb.const_e())
    linalg = SimpleNamespace(
        solve=_solve,
        inv=np.vectorize(lambda matrix: _solve(matrix, np.eye(len(matrix))), [object], signature="(n,n)->(n,n)"),
        det=np.vectorize(lambda matrix: arb_mat(matrix.tolist()).det(), [object], signature="(n,n)->()"),
        trace=np.linalg.trace,
        matrix_power=lambda matrix, times: reduce(np.matmul, [matrix] * times, np.eye(matrix.shape[-1])),
    )

    def __getattr__(self, name: str) -> Any:
        if name in ELEMENTARY and name != "abs":
            return _each(getattr(arb, name.replace("arc", "a")))
        return getattr(np, name)


BALLS = _Balls()

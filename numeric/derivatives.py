"""Differentiates numerically, and decides whether a claimed derivative agrees. It never sees a formula."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from numeric.arrays import DataError, Floats, as_array
from numeric.calls import Field, Function, flattened
from numeric.display import Displayed, Table

_EPSILON = float(np.finfo(np.float64).eps)
_TOLERANCE = 1e-8


@dataclass(frozen=True, repr=False)
class DerivativeCheck(Displayed):
    """A claimed derivative beside the numerical one, entry by entry, with the latter's estimated error."""

    claimed: tuple[float, ...]
    numerical: tuple[float, ...]
    uncertainty: tuple[float, ...]

    @property
    def ok(self) -> bool:
        """Whether every entry agrees to 8 digits, or as far as differences can tell."""
        return all(self._agreement())

    def __bool__(self) -> bool:
        return self.ok

    def _agreement(self) -> list[bool]:
        entries = zip(self.claimed, self.numerical, self.uncertainty, strict=True)
        return [abs(claimed - found) <= _TOLERANCE * abs(found) + 10 * error for claimed, found, error in entries]

    def table(self) -> Table:
        rows = [["entry", "claimed", "numerical", "uncertainty", "agrees"]]
        for j, agrees in enumerate(self._agreement()):
            numbers = f"{self.claimed[j]:.12g}", f"{self.numerical[j]:.12g}", f"{self.uncertainty[j]:.1g}"
            rows.append([str(j), *numbers, "yes" if agrees else "no"])
        return Table(rows, ["The derivative agrees." if self.ok else "The derivative is wrong."])


def check_derivative(function: Function, derivative: Function, at: object) -> DerivativeCheck:
    """Hold `derivative(at)` against extrapolated central differences of `function`.

    `at` is a number, a vector or a matrix. If `function` gives a vector, `derivative` gives its Jacobian, with a row
    for each component: so a Hessian is checked against its gradient.

    >>> check_derivative(np.sin, np.cos, 1.0).ok
    True
    >>> check_derivative(lambda w: w @ w, lambda w: w, [1.0, 2.0]).ok
    False
    """
    point = as_array(at, "the point")
    x = point.ravel()
    count = 1
    with np.errstate(all="ignore"), suppress(ArithmeticError, ValueError):
        count = np.size(function(point.copy() if point.ndim else x[0]))
    numerical, error = differentiate(flattened(function, "the function", point, (count,)), x)
    if not np.isfinite(error).all():
        raise DataError("the function has no finite value around this point, so it cannot be differentiated there")
    claimed = flattened(derivative, "the derivative", point, numerical.shape)(x)
    return DerivativeCheck(*(tuple(array.ravel().tolist()) for array in (claimed, numerical, error)))


def differentiate(function: Field, x: Floats) -> tuple[Floats, Floats]:
    """The Jacobian at x, and an estimate of each entry's error."""
    with np.errstate(all="ignore"):
        values, errors = zip(*(_partial(function, x, j) for j in range(len(x))), strict=True)
    return np.column_stack(values), np.column_stack(errors)


def _partial(function: Field, x: Floats, j: int) -> tuple[Floats, Floats]:
    """The function's own scale is unknown, so steps of every size are tried, and the steadiest estimate is kept."""
    size = abs(x[j]) or 1.0
    # The ratio is not a whole number, so that the steps cannot all fall on a periodic function's period.
    ratio, largest, smallest = 2.7, max(size, 1.0) / 3, min(size, 1.0) * 1e-9
    smallest = max(smallest, 64 * _EPSILON * size, 1e-40 * largest)
    slopes, noise = [], []
    for step in largest / ratio ** np.arange(max(8, np.log(largest / smallest) / np.log(ratio))):
        above, below = x.copy(), x.copy()
        above[j] += step
        below[j] -= step
        high, low, width = function(above), function(below), above[j] - below[j]
        slopes.append((high - low) / width)
        noise.append(_EPSILON * (np.abs(high) + np.abs(low)) / width)
    estimates = np.array(slopes)
    for order in (2, 4):  # Richardson's extrapolation removes the errors in h² and h⁴.
        estimates = estimates[1:] + np.diff(estimates, axis=0) / (ratio**order - 1)
    changes = np.abs(np.diff(estimates, axis=0))
    errors = np.nan_to_num(np.maximum(changes[:-1], changes[1:]) + np.array(noise[3:-1]), nan=np.inf, posinf=np.inf)
    estimates = estimates[1:-1]
    # Steps far wider than a wave or a bump give steady estimates near 0. Finer steps contradict them, and win.
    entries = np.arange(estimates.shape[1])
    sharp = errors < 1e-6 * np.abs(estimates)
    finest = len(errors) - 1 - sharp[::-1].argmax(axis=0)
    contradicted = sharp.any(axis=0) & ~np.isclose(estimates, estimates[finest, entries], rtol=1e-3, atol=0)
    best = np.where(contradicted, np.inf, errors).argmin(axis=0)
    return estimates[best, entries], errors[best, entries]

"""Counts the digits that floating-point methods keep on given data. Whether a formula is right is left to `verdict`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isfinite, log10, nan
from typing import Any

import numpy as np

from numeric.arrays import DataError, Floats, as_array
from numeric.display import Displayed, Table
from numeric.exact import ExactFit

AGREEMENT = 10
"""The digits that a method must keep, in every coefficient, to agree with the exact solution."""

_ALL_DIGITS = 15.0


@dataclass(frozen=True)
class Method:
    """What one method gave: its slopes and then its intercept, and the fewest correct digits among them.

    A method that gave no finite answer has no coefficients and 0 digits. `failure` says what happened, where known.
    """

    name: str
    coefficients: tuple[float, ...] | None
    digits: float
    failure: str = ""

    @property
    def agrees(self) -> bool:
        """Whether it kept 10 digits. On well-conditioned data this, unlike `digits`, is the same on any BLAS."""
        return self.digits >= AGREEMENT


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """Floating-point methods beside the exact solution."""

    exact: ExactFit
    methods: tuple[Method, ...]

    @property
    def condition_number(self) -> float:
        """That of the design matrix. The normal equations feel its square."""
        return self.exact.condition_number

    @property
    def lost_digits(self) -> tuple[str, ...]:
        """The names of the methods that are right in principle and kept fewer than 10 digits on this data."""
        return tuple(method.name for method in self.methods if not method.agrees)

    def findings(self) -> list[str]:
        """The outcome in sentences."""
        found = [f"The condition number is {self.condition_number:.2g}."]
        for method in self.methods:
            if method.name in self.lost_digits:
                detail = method.failure or f"it kept {method.digits:.1f}"
                found.append(f"{method.name} lost digits on this data: {detail}.")
        if all(method.agrees for method in self.methods):
            found.append(f"Every method agrees with the exact solution to at least {AGREEMENT} digits.")
        return found

    def table(self) -> Table:
        columns = [self.exact.floats(), *(method.coefficients for method in self.methods)]
        rows = [["", "exact", *(method.name for method in self.methods)]]
        for j, name in enumerate(self.exact.names):
            rows.append([name, *("failed" if column is None else f"{column[j]:.15g}" for column in columns)])
        rows.append(["correct digits", "", *(f"{method.digits:.1f}" for method in self.methods)])
        return Table(rows, self.findings())


def correct_digits(value: float, exact: Fraction | float, scale: float = 0.0) -> float:
    """−log₁₀ of the relative error, from 0 to 15.

    Zero has no digits, so where `exact` vanishes beside `scale`, to within rounding, the error is relative to `scale`.

    >>> round(correct_digits(1.1001, Fraction(11, 10)), 1)
    4.0
    """
    if not isfinite(value):
        return 0.0
    error = abs(Fraction(value) - Fraction(exact))
    size = abs(Fraction(exact))
    if isfinite(scale) and size <= 1e-15 * scale:
        size = Fraction(scale) or Fraction(1)
    if error >= size:
        return 0.0
    return _ALL_DIGITS if error <= size / 10**15 else -log10(error / size)


def measure(name: str, solve: Callable[[], Any], exact: ExactFit) -> Method:
    """Run one method, and hold what it gives against the exact fit. A result that cannot be read raises."""
    try:
        with np.errstate(all="ignore"):
            result = solve()
    except (ArithmeticError, ValueError) as error:
        return Method(name, None, 0.0, f"it raised {type(error).__name__} ({error})")
    coefficients = _read(result, exact.names)
    if not all(map(isfinite, coefficients)):
        return Method(name, None, 0.0, "its result is not finite")
    if len(coefficients) < len(exact.names):
        return Method(name, None, 0.0, f"it gives only {len(coefficients)} of the {len(exact.names)} coefficients")
    return Method(name, coefficients, min(map(correct_digits, coefficients, exact.close, exact.scales)))


def _read(result: Any, names: Sequence[str]) -> tuple[float, ...]:
    parts = result if isinstance(result, tuple | list | Iterator) else [result]
    order = "the slopes and then the intercept" if names[-1] == "intercept" else "the slopes"
    wanted = f"the function must give {order}, {len(names)} in all"
    try:
        values = [value for part in parts for value in as_array(part, "its result", finite=False).ravel().tolist()]
    except DataError as error:
        raise DataError(f"{wanted}; {error}") from None
    if len(values) > len(names):
        raise DataError(f"{wanted}; it gives {len(values)} numbers")
    return tuple(values)


def numpy_methods(design: Floats, y: Floats, exact: ExactFit) -> tuple[Method, Method]:
    """NumPy's two usual routes to the least ‖y − design·w‖."""

    def lstsq() -> Sequence[float] | Floats:
        # LAPACK prints to the terminal when it meets an infinity.
        return np.linalg.lstsq(design, y)[0] if np.isfinite(design).all() else [nan]

    return (
        measure("normal equations", lambda: np.linalg.solve(design.T @ design, design.T @ y), exact),
        measure("lstsq", lstsq, exact),
    )

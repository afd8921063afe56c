"""What every ordinary least-squares fit must do, checked on seeded data, with the smallest failure shown.

`fit(x, y)` gives the slopes and then the intercept, or a fitted estimator with `coef_` and `intercept_`. Each assertion
takes the number of `predictors`, whether there is an `intercept`, and a relative `tolerance`.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from derive.errors import InputError
from derive.testing.strategies import Data, design, exact_data, numbers, regression_data
from numeric.arrays import Floats

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__tracebackhide__ = True

Fit = Callable[..., Any]
_TOLERANCE = 1e-6
_EXAMPLES = 30
_SPARE_POINTS = 7
_LONG = 301
_MOST_SHOWN = 20


def assert_orthogonal_residuals(
    fit: Fit, *, predictors: int = 1, intercept: bool = True, tolerance: float = _TOLERANCE
) -> None:
    """The residuals are orthogonal to each predictor and, with an intercept, sum to 0."""
    fitter = _Fitter(fit, intercept, tolerance)

    def check(x: Floats, y: Floats) -> None:
        columns, found = design(x, intercept), fitter(x, y)
        products = columns.T @ (y - columns @ found)
        if (np.abs(products) > tolerance * np.abs(columns).sum(axis=0) * max(np.abs(y).max(), 1)).any():
            raise _Failure(f"the fit is {_shown(found)}, and Xᵀ(y − Xw) is {_shown(products)}, not 0")

    fault = "the residuals are not orthogonal to the columns"
    _for_all(fault, _data(predictors), check)
    # A fit that works in batches, or on a part of the data, is right on a few points.
    table = np.random.default_rng(0).integers(-80, 81, (predictors + 1, _LONG)) / 8
    x, y = table[1:].T.squeeze(), table[0]
    try:
        check(x, y)
    except _Failure as failure:
        raise _report(fault, x, y, failure) from failure.__cause__


def assert_shift_equivariant(fit: Fit, *, predictors: int = 1, tolerance: float = _TOLERANCE) -> None:
    """Moving the data moves the line with it: the slopes stay, and the intercept follows."""
    from hypothesis import strategies as st

    fitter = _Fitter(fit, True, tolerance)

    def check(x: Floats, y: Floats, shift: Floats) -> None:
        before = fitter(x, y)
        expected = np.append(before[:-1], before[-1] + shift[-1] - shift[:-1] @ before[:-1])
        change = f"x + {_shown(shift[:-1])} and y + {shift[-1]:g}"
        fitter.require(x + shift[:-1], y + shift[-1], expected, f"the fit is {_shown(before)}; on {change} it")

    cases = st.builds(_joined, _data(predictors), numbers(predictors + 1))
    _for_all("the fit does not follow a shift of the data", cases, check)


def assert_scale_equivariant(
    fit: Fit, *, predictors: int = 1, intercept: bool = True, tolerance: float = _TOLERANCE
) -> None:
    """A change of units in a predictor or in y changes the coefficients accordingly."""
    from hypothesis import strategies as st

    fitter = _Fitter(fit, intercept, tolerance)

    def check(x: Floats, y: Floats, scale: Floats) -> None:
        before = fitter(x, y)
        expected = before * scale[-1] / np.append(scale[:-1], 1)[: len(before)]
        change = f"x · {_shown(scale[:-1])} and y · {scale[-1]:g}"
        fitter.require(x * scale[:-1], y * scale[-1], expected, f"the fit is {_shown(before)}; on {change} it")

    factors = st.lists(st.sampled_from([1, 2, -1, 0.25, 10]), min_size=predictors + 1, max_size=predictors + 1)
    cases = st.builds(_joined, _data(predictors), factors.map(np.array))
    _for_all("the fit does not follow a change of scale", cases, check)


def assert_permutation_invariant(
    fit: Fit, *, predictors: int = 1, intercept: bool = True, tolerance: float = _TOLERANCE
) -> None:
    """The order of the points makes no difference."""
    from hypothesis import strategies as st

    fitter = _Fitter(fit, intercept, tolerance)

    def check(x: Floats, y: Floats, order: list[int]) -> None:
        fitter.require(x[order], y[order], fitter(x, y), f"with the points in the order {order} the fit")

    cases = _data(predictors).flatmap(
        lambda data: st.permutations(range(len(data.y))).map(lambda order: (*data, order))
    )
    _for_all("the fit depends on the order of the points", cases, check)


def assert_exact_recovery(
    fit: Fit, *, predictors: int = 1, intercept: bool = True, tolerance: float = _TOLERANCE
) -> None:
    """Points that lie on a line give that line."""
    fitter = _Fitter(fit, intercept, tolerance)

    def check(x: Floats, y: Floats, true: Floats) -> None:
        fitter.require(x, y, true, "the fit")

    cases = exact_data(predictors, max_points=predictors + _SPARE_POINTS, intercept=intercept)
    _for_all("the true coefficients are not recovered", cases, check)


def assert_least_squares(
    fit: Fit, *, predictors: int = 1, intercept: bool = True, tolerance: float = _TOLERANCE
) -> None:
    """All the properties; without an intercept, all but the shift."""
    for each in (
        assert_exact_recovery,
        assert_orthogonal_residuals,
        assert_scale_equivariant,
        assert_permutation_invariant,
    ):
        each(fit, predictors=predictors, intercept=intercept, tolerance=tolerance)
    if intercept:
        assert_shift_equivariant(fit, predictors=predictors, tolerance=tolerance)


class _Failure(Exception):
    """What went wrong on one example."""


@dataclass(frozen=True)
class _Fitter:
    fit: Fit
    intercept: bool
    tolerance: float

    def __post_init__(self) -> None:
        if not 0 <= self.tolerance < 1:
            raise InputError(f"the tolerance is relative, so it must be from 0 to below 1, not {self.tolerance}")

    def __call__(self, x: Floats, y: Floats) -> Floats:
        by_name = {"x", "y"} <= inspect.signature(self.fit).parameters.keys()
        try:
            result = self.fit(x=x.copy(), y=y.copy()) if by_name else self.fit(x.copy(), y.copy())
            if hasattr(result, "coef_"):
                result = (result.coef_, result.intercept_)[: 1 + self.intercept]
            found = np.hstack(result if isinstance(result, tuple | list) else [result]).astype(float).ravel()
        except Exception as error:  # The data is valid, so whatever the function raises is its fault.
            raise _Failure(f"the fit raises {type(error).__name__}: {error}") from error
        needed = design(x, self.intercept).shape[1]
        if len(found) != needed or not np.isfinite(found).all():
            order = "the slopes, then the intercept" if self.intercept else "the slopes"
            raise _Failure(f"the fit is {_shown(found)}, where {needed} finite numbers are needed: {order}")
        return found

    def require(self, x: Floats, y: Floats, expected: Floats, subject: str) -> None:
        found = self(x, y)
        if np.abs(found - expected).max() > self.tolerance * max(np.abs(expected).max(), np.abs(y).max(), 1):
            raise _Failure(f"{subject} is {_shown(found)}, but should be {_shown(expected)}")


def _for_all(fault: str, cases: SearchStrategy[Any], check: Callable[..., None]) -> None:
    """Each case starts with x and y. The search is the same on every run, whatever Hypothesis's profile."""
    from hypothesis import Phase, find, settings
    from hypothesis.errors import NoSuchExample

    failures: list[tuple[Any, _Failure]] = []

    def fails(case: Any) -> bool:
        try:
            check(*case)
        except _Failure as failure:
            failures.append((case, failure))
            return True
        return False

    phases = (Phase.generate, Phase.shrink)
    try:
        find(
            cases,
            fails,
            settings=settings(max_examples=_EXAMPLES, derandomize=True, database=None, deadline=None, phases=phases),
        )
    except NoSuchExample:
        return
    # Hypothesis runs its smallest example last.
    (x, y, *_), failure = failures[-1]
    raise _report(fault, x, y, failure) from failure.__cause__


def _report(fault: str, x: Floats, y: Floats, failure: _Failure) -> AssertionError:
    return AssertionError(f"{fault}\n  x = {_shown(x)}\n  y = {_shown(y)}\n  {failure}")


def _data(predictors: int) -> SearchStrategy[Data]:
    return regression_data(predictors, max_points=predictors + _SPARE_POINTS)


def _joined(data: tuple[Floats, Floats], change: Floats) -> tuple[Floats, ...]:
    return (*data, change)


def _shown(values: Any) -> str:
    if np.ndim(values) and len(values) > _MOST_SHOWN:
        return f"{_shown(values[:3])[:-1]}, … ({len(values)} in all)]"
    return f"[{', '.join(map(_shown, values))}]" if np.ndim(values) else f"{values + 0:.10g}"

"""Hypothesis strategies for regression data on which rounding is no excuse, and which shrinks to small whole numbers.

Ill-conditioned data tests a solver's digits rather than its formula, and is left to `numeric.datasets`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from derive.errors import InputError
from numeric.arrays import Floats

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

MOST_PREDICTORS = 8
_WORST_CONDITION = 100


class Data(NamedTuple):
    x: Floats
    y: Floats


class ExactData(NamedTuple):
    """`coefficients` are the slopes, and then the intercept if there is one."""

    x: Floats
    y: Floats
    coefficients: Floats


def regression_data(predictors: int = 1, *, max_points: int = 20) -> SearchStrategy[Data]:
    """(x, y) with a unique least-squares fit. x is a vector for one predictor, and else has a row for each point."""
    return _designs(predictors, max_points).flatmap(lambda x: numbers(len(x)).map(lambda y: Data(x, y)))


def exact_data(predictors: int = 1, *, max_points: int = 20, intercept: bool = True) -> SearchStrategy[ExactData]:
    """(x, y, coefficients), where y lies on that line or plane with no rounding at all."""
    return _designs(predictors, max_points).flatmap(
        lambda x: numbers(predictors + intercept).map(lambda true: ExactData(x, design(x, intercept) @ true, true))
    )


def numbers(length: int) -> SearchStrategy[Floats]:
    """Vectors of whole numbers up to 20 and of eighths, whose sums and products are exact."""
    from hypothesis import strategies as st

    drawn = st.lists(st.integers(-40, 40), min_size=length, max_size=length).map(np.array)
    return drawn.map(lambda k: np.where(abs(k) <= 20, k, k / 8))


def design(x: Floats, intercept: bool) -> Floats:
    """The columns of x, and then one of ones."""
    return np.column_stack([x, np.ones(len(x))] if intercept else [x])


def _designs(predictors: int, max_points: int) -> SearchStrategy[Floats]:
    from hypothesis import strategies as st

    if not 1 <= predictors <= MOST_PREDICTORS or max_points < predictors + 2:
        raise InputError(f"predictors must be from 1 to {MOST_PREDICTORS}, and max_points at least two more than that")

    def shaped(values: Floats) -> Floats:
        # Hypothesis favours zeros, which this turns into independent columns.
        x = values.reshape(-1, predictors) + np.eye(len(values) // predictors, predictors, k=-1)
        return x[:, 0] if predictors == 1 else x

    sized = st.integers(predictors + 2, max_points).flatmap(lambda points: numbers(points * predictors))
    return sized.map(shaped).filter(lambda x: np.linalg.cond(design(x, True)) <= _WORST_CONDITION)

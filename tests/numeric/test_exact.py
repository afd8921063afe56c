from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from numeric import DataError, datasets, exact_solve
from numeric.gram import gram_of_floats

fractions = np.vectorize(Fraction, otypes=[object])


def as_fractions(matrix):
    return [[Fraction(int(entry.p), int(entry.q)) for entry in row] for row in matrix.tolist()]


@given(arrays(float, (4, 3), elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_sums_of_products_are_exact_for_any_floats(table):
    assert as_fractions(gram_of_floats([table])) == (fractions(table).T @ fractions(table)).tolist()


def test_sums_of_products_are_exact_with_every_bit_set_in_many_rows():
    value, count = 1 - 2.0**-53, 2**20 + 5000
    assert as_fractions(gram_of_floats([np.full((count, 1), value)])) == [[count * Fraction(value) ** 2]]


@pytest.mark.parametrize("ridge", [0, 0.7])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_gradient_is_exactly_zero(weighted, ridge):
    x, y = datasets.mixed_scales(points=12)
    weights = np.linspace(0.1, 2, 12) if weighted else None
    fit = exact_solve(x, y, weights=weights, ridge=ridge)
    *w, b = fit.coefficients
    residuals = fractions(y) - fractions(x) @ w - b
    pulls = residuals * (fractions(weights) if weighted else 1)
    assert sum(pulls) == 0
    assert list(pulls @ fractions(x)) == [Fraction(ridge) * slope for slope in w]
    assert fit.squared_error == pulls @ residuals


def test_statistics_of_the_five_points():
    fit = exact_solve(*datasets.five_points())
    assert fit.coefficients == (Fraction(11, 10), Fraction(1, 2))
    assert (fit.squared_error, fit.r_squared) == (Fraction(27, 10), Fraction(121, 148))
    assert fit.standard_errors == pytest.approx((0.3, 0.99**0.5), rel=1e-15)
    assert fit.condition_number == pytest.approx(np.linalg.cond(np.vander(range(1, 6), 2)), rel=1e-13)


def test_figures_of_the_course():
    x, y = datasets.noisy_line()
    assert (x.mean(), y.mean()) == (49.5, pytest.approx(15.660657927243854, rel=1e-15))
    assert exact_solve(x, y).floats() == pytest.approx((0.30034322, 0.79366857), abs=5e-9)
    assert exact_solve(*datasets.outliers()).floats() == pytest.approx((0.28251524, 2.00444924), abs=5e-9)


def test_decimals_and_long_integers_are_not_rounded():
    assert exact_solve([Decimal("0.1"), Decimal("0.3")], [Fraction(1, 3), 1]).coefficients == (Fraction(10, 3), 0)
    assert exact_solve(2**60 + np.arange(5), np.arange(5)).coefficients == (1, -(2**60))


def test_what_is_undefined_is_none():
    level = exact_solve([0, 1, 3], [0.1, 0.1, 0.1])
    assert (level.floats(), level.r_squared) == ((0, 0.1), None)
    two = exact_solve([1, 2], [3, 5])
    assert (two.floats(), two.standard_errors, two.residual_deviation) == ((2, 1), None, None)


def test_a_penalty_makes_dependent_columns_solvable():
    assert exact_solve([[1, 1]], [3], intercept=False, ridge=1).coefficients == (1, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"weights": [1, -1, 1]}, "negative"), ({"weights": [1, 0, 0]}, "at least 2 points"), ({"ridge": -1}, "ridge")],
)
def test_bad_options(options, message):
    with pytest.raises(DataError, match=message):
        exact_solve([1, 2, 3], [1, 2, 4], **options)

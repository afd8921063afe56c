from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from numeric import DataError, datasets, exact_solve
from numeric.gram import gram_of_floats
from numeric.problem import Problem

fractions = np.vectorize(Fraction, otypes=[object])


def as_fractions(gram):
    return (gram.sums * np.outer(gram.units, gram.units)).tolist()


@given(arrays(float, (4, 3), elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_sums_of_products_are_exact_for_any_floats(table):
    gram = Problem.of(table[:, :2], table[:, 2], intercept=False).gram()
    assert as_fractions(gram) == (fractions(table).T @ fractions(table)).tolist()


@given(arrays(float, (4, 3), elements=st.floats(-1e30, 1e30)), arrays(float, 4, elements=st.floats(1e-30, 1e30)))
def test_weighted_sums_of_products_are_exact(table, weights):
    gram = Problem.of(table[:, :2], table[:, 2], intercept=False, weights=weights).gram()
    assert as_fractions(gram) == (fractions(table).T * fractions(weights) @ fractions(table)).tolist()


@pytest.mark.parametrize("value", [1 - 2.0**-53, 1 - 2.0**-21 + 2.0**-22 - 2.0**-43])
def test_sums_of_products_are_exact_with_the_largest_digits_in_many_rows(value):
    count = 2**21 + 5000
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
    assert exact_solve([sympy.Rational(1, 3), sympy.Integer(1)], [1, 3]).coefficients == (3, 0)
    assert exact_solve(2**60 + np.arange(5), np.arange(5)).coefficients == (1, -(2**60))


@pytest.mark.parametrize("weights", [None, [0.1, 2, 3, 0.4]])
@pytest.mark.parametrize("size", [2**60, 2**105, 2**120])
def test_sums_of_products_of_long_integers_beside_floats_are_exact(size, weights):
    table = np.array([[size + k, 0.1 * k, -size // 3 + k * k, 1, size - 7 * k] for k in range(4)], dtype=object)
    gram = Problem.of(table[:, :3].tolist(), table[:, 4].tolist(), weights=weights).gram()
    assert as_fractions(gram) == (fractions(table).T * fractions(weights or 1) @ fractions(table)).tolist()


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


def wide(kind, random, points=90, columns=40):
    x = random.normal(size=(points, columns))
    w = np.where(random.rand(columns) < 0.4, 0, random.randint(1, 9, columns))
    if kind == "whole numbers":
        x = np.rint(50 * x)
    elif kind == "nearly dependent":
        x[:, 1:8] = x[:, :1] + 1e-12 * x[:, 1:8]
    elif kind == "mixed scales":
        x *= 10.0 ** random.randint(-40, 40, columns)
    elif kind == "powers":
        x = np.vander(np.arange(points).astype(object), 25)[:, :-1]
        return x, x @ w[:24].astype(object)
    return x, x @ w


@pytest.mark.parametrize("kind", ["noise", "whole numbers", "nearly dependent", "mixed scales", "powers"])
def test_the_floats_of_a_wide_fit_are_its_fractions_rounded(kind):
    fit = exact_solve(*wide(kind, np.random.RandomState(0)))
    assert repr(fit.floats()) == repr(tuple(map(float, fit.coefficients)))
    assert fit.rounded_r_squared == float(fit.r_squared)
    deviation = float(fit.squared_error / (fit.points - len(fit.names))) ** 0.5
    assert fit.residual_deviation == pytest.approx(deviation, rel=1e-15, abs=0)
    assert all(fit.standard_errors) if deviation else not any(fit.standard_errors)


@pytest.mark.parametrize(("factor", "how"), [(2, "dependent, so"), (0.1, "dependent to within rounding")])
def test_dependent_columns_are_named_in_a_wide_table(factor, how):
    x, y = wide("noise", np.random.RandomState(0))
    x[:, 31] = factor * x[:, 7]
    with pytest.raises(DataError, match=rf"columns x\[:, 7\] and x\[:, 31\] are linearly {how}"):
        exact_solve(x, y)


def test_what_is_too_large_is_refused():
    random = np.random.RandomState(0)
    x = random.normal(size=(600, 500))
    with pytest.raises(DataError, match="pass the limit"):
        exact_solve(x * 10.0 ** random.randint(-150, 150, x.shape), x[:, 0])
    with pytest.raises(DataError, match="limit is 2000 columns"):
        exact_solve(np.ones((1, 2001)), [1], ridge=1)
    x = x[:80, :60] * 10.0 ** random.randint(-90, 90, (80, 60))
    with pytest.raises(DataError, match="the limit is 60,000"):
        _ = exact_solve(x, x[:, 0], ridge=1).coefficients

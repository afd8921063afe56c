import numpy as np
import pytest
from hypothesis import given, settings

import derive
import numeric
from derive import testing


def line(x, y):
    w = (x - x.mean()) @ (y - y.mean()) / ((x - x.mean()) ** 2).sum()
    return w, y.mean() - w * x.mean()


def normal_equation(x, y, penalty=0):
    X = np.column_stack([x, np.ones(len(x))])
    return np.linalg.inv(X.T @ X + penalty * np.eye(X.shape[1])) @ X.T @ y


def test_assertions_pass_on_their_verdicts():
    testing.assert_proved(r"\sqrt{x^2} = x", given="x > 0")
    testing.assert_holds("(a + b)^2 = a^2 + 2ab + b^2")
    testing.assert_refuted("(a + b)^2 = a^2 + b^2")
    testing.assert_computes(lambda x: np.cumsum(x)[-1], r"\sum_i x_i")


@pytest.mark.parametrize(
    ("assertion", "message"),
    [
        (lambda: testing.assert_proved(r"\sum_i x_i^2 = (\sum_i x_i)^2"), "counterexample: n = 2"),
        (lambda: testing.assert_holds("AB = BA"), "unknown"),
        (lambda: testing.assert_refuted("a = a"), "expected refuted, but it is proved"),
        (lambda: testing.assert_computes(lambda x: x.sum(), r"\bar x"), "counterexample"),
        (lambda: testing.assert_computes(lambda x: np.cumsum(x)[-1], r"\sum_i x_i", proved=True), "it is tested"),
    ],
)
def test_a_failed_assertion_shows_the_verdict(assertion, message):
    with pytest.raises(AssertionError, match=message):
        assertion()


@settings(max_examples=30)
@given(testing.exact_data(3))
def test_exact_data_lies_exactly_on_its_plane(data):
    assert numeric.exact_solve(data.x, data.y).coefficients == tuple(data.coefficients)


@pytest.mark.parametrize(
    ("fit", "options"),
    [
        (derive.topic("line").function(), {}),
        (lambda a, b: np.polyfit(a, b, 1), {}),
        (normal_equation, {"predictors": 3}),
        (numeric.LinearRegression().fit, {"predictors": 2}),
        (lambda x, y: x @ y / (x @ x), {"intercept": False}),
    ],
    ids=["derived", "polyfit", "inverse", "estimator", "origin"],
)
def test_a_right_fit_has_every_property(fit, options):
    testing.assert_least_squares(fit, **options)


@pytest.mark.parametrize(
    ("assertion", "fit"),
    [
        (testing.assert_exact_recovery, lambda x, y: line(x, y)[::-1]),
        (testing.assert_exact_recovery, lambda x, y: normal_equation(x, y, penalty=0.001)),
        (testing.assert_orthogonal_residuals, lambda x, y: np.polyfit(x, y, 1, w=np.arange(1, len(x) + 1))),
        (testing.assert_permutation_invariant, lambda x, y: line(np.sort(x), y)),
        (testing.assert_scale_equivariant, lambda x, y: (abs(line(x, y)[0]), line(x, y)[1])),
        (testing.assert_shift_equivariant, lambda x, y: (line(x, y)[0], y.mean() + line(x, y)[0] * x.mean())),
        (testing.assert_least_squares, lambda x, y: (np.nan, 0)),
        (testing.assert_least_squares, lambda x, y: line(x, y)[0]),
        (testing.assert_least_squares, lambda x, y: np.linalg.solve(x, y)),
    ],
)
def test_a_planted_mistake_fails_on_three_points(assertion, fit):
    with pytest.raises(AssertionError, match=r"x = \[[^,]+, [^,]+, [^,]+\]\n  y = "):
        assertion(fit)


def test_data_that_cannot_be_drawn_is_refused():
    with pytest.raises(derive.InputError, match="predictors must be"):
        testing.regression_data(3, max_points=4)


def test_a_fit_that_is_right_on_a_few_points_only_fails():
    with pytest.raises(AssertionError, match="301 in all"):
        testing.assert_orthogonal_residuals(lambda x, y: np.polyfit(x[:256], y[:256], 1))


@pytest.mark.parametrize("tolerance", [np.nan, np.inf, -1])
def test_a_tolerance_that_checks_nothing_is_refused(tolerance):
    with pytest.raises(ValueError, match="tolerance"):
        testing.assert_least_squares(lambda x, y: (0, 0), tolerance=tolerance)

import statistics

import numpy as np
import pandas as pd
import pytest

from numeric import DataError, LinearRegression, crosscheck, datasets

LINES = [datasets.five_points(), datasets.noisy_line(), datasets.outliers(), datasets.large_offset()]


def centred(x, y, *, extra=0.0, factor=1.0):
    dx = x - x.mean()
    w = factor * (dx @ (y - y.mean())) / (dx @ dx + extra)
    return w, y.mean() - w * x.mean()


def raw_sums(x, y):
    w = (len(x) * (x @ y) - x.sum() * y.sum()) / (len(x) * (x @ x) - x.sum() ** 2)
    return w, y.mean() - w * x.mean()


def explicit_inverse(x, y):
    design = np.column_stack([x, np.ones(len(y))])
    return np.linalg.inv(design.T @ design) @ design.T @ y


def regression(x, y):
    model = LinearRegression().fit(x, y)
    return model.coef, model.intercept


MISTAKES = {
    "swapped": lambda x, y: centred(x, y)[::-1],
    "sign of the intercept": lambda x, y: (centred(x, y)[0], y.mean() + centred(x, y)[0] * x.mean()),
    "n against n - 1": lambda x, y: centred(x, y, factor=len(x) / (len(x) - 1)),
    "one part in a billion": lambda x, y: centred(x, y, factor=1 + 1e-9),
    "a guard in the denominator": lambda x, y: centred(x, y, extra=1e-12),
    "loses the sign": lambda x, y: (abs(centred(x, y)[0]), centred(x, y)[1]),
    "drops a point": lambda x, y: centred(x[1:], y[1:]),
    "a constant": lambda x, y: (1.1, 0.5),
    "no intercept": lambda x, y: centred(x, y)[0],
    "not a number": lambda x, y: (np.nan, 0),
    "takes zero for missing": lambda x, y: centred(x[y != 0], y[y != 0]),
    "merges repeated points": lambda x, y: centred(*np.unique([x, y], axis=1)),
    "trims outliers": lambda x, y: centred(x[keep := abs(y - y.mean()) < 4 * y.std()], y[keep]),
    "caps its result": lambda x, y: np.clip(centred(x, y), -1e6, 1e6),
}


@pytest.mark.parametrize("data", LINES)
@pytest.mark.parametrize("fit", MISTAKES.values(), ids=MISTAKES)
def test_a_planted_mistake_is_found_on_any_data(fit, data):
    check = crosscheck(fit, *data)
    assert (check.ok, check.diagnosis) == (False, "the formula is wrong")
    assert "formula" not in check.lost_digits
    assert "The formula is wrong" in repr(check)
    assert "Every method agrees" not in repr(check)


@pytest.mark.parametrize("data", [*LINES, datasets.large_offset(offset=1e13), ([0, 1, 3], [0.1] * 3), ([1, 2], [0, 0])])
@pytest.mark.parametrize("fit", [centred, raw_sums, explicit_inverse, regression])
def test_a_right_formula_is_never_blamed(fit, data):
    assert crosscheck(fit, *data).ok


def test_a_mistake_that_only_this_data_shows():
    x, y = datasets.noisy_line()
    assert "rounding can explain" in crosscheck(lambda x, y: centred(x.clip(max=90), y), x, y).mistake
    assert "not finite" in crosscheck(lambda x, y: centred(np.where(x > 90, np.nan, x), y), x, y).mistake


@pytest.mark.parametrize(
    "fit",
    [
        lambda X, y: centred(X, y),
        lambda y, x: centred(x, y),
        lambda *, x, y: iter(centred(x, y)),
        statistics.linear_regression,
    ],
)
def test_functions_as_people_write_them(fit):
    assert crosscheck(fit, *datasets.noisy_line()).diagnosis == "agrees"


@pytest.mark.parametrize("result", [None, {"w": 1.1, "b": 0.5}, (1.1, 0.5, 0.9), (1.1, 0.5j), "1.1 0.5"])
def test_a_result_that_cannot_be_read_is_not_a_wrong_formula(result):
    with pytest.raises(DataError, match="must give the slopes and then the intercept, 2 in all"):
        crosscheck(lambda x, y: result, *datasets.five_points())


def test_the_likely_cause_is_named():
    data = datasets.five_points()
    assert "intercept first" in crosscheck(MISTAKES["swapped"], *data).mistake
    assert "float32" in crosscheck(lambda x, y: centred(np.float32(x), np.float32(y)), *data).mistake


def test_integers_that_overflow_lose_digits():
    x = np.arange(100_000)
    check = crosscheck(raw_sums, x, 3 * x + 1)
    assert (check.ok, check.diagnosis) == (True, "lost digits on this data")
    assert "it kept 0.0 as int64" in repr(check)
    assert crosscheck(centred, x, 3 * x + 1).diagnosis == "agrees"


def test_a_wide_table():
    x = np.random.RandomState(0).normal(size=(150, 60))
    assert crosscheck(explicit_inverse, x, x[:, 0] + x[:, 5] / 3).diagnosis == "agrees"
    with pytest.raises(DataError, match="limit of a cross-check is 500"):
        crosscheck(explicit_inverse, np.eye(501), np.ones(501))


def test_a_mistake_that_needs_many_points():
    x = 1e9 + np.arange(3000.0)
    assert not crosscheck(lambda x, y: centred(x[:2048], y[:2048]), x, np.sin(x)).ok


def test_lost_digits_are_told_from_a_wrong_formula():
    check = crosscheck(explicit_inverse, *datasets.large_offset())
    assert check.diagnosis == "lost digits on this data"
    assert check.formula.digits < 5
    assert check.condition_number == pytest.approx(1e16 / np.arange(100).std(), rel=1e-5)


@pytest.mark.parametrize(
    ("data", "loser"), [(datasets.mixed_scales(), "lstsq"), (datasets.near_collinear(), "normal equations")]
)
def test_numpy_loses_digits_where_the_formula_does_not(data, loser):
    check = crosscheck(regression, *data)
    assert check.diagnosis == "agrees"
    assert loser in check.lost_digits


def test_an_intercept_that_is_zero_but_for_rounding_costs_no_digits():
    x = np.arange(20.0)
    assert crosscheck(centred, x, 0.3 * x).lost_digits == ()


def test_other_models():
    x, y = datasets.near_collinear(gap=5)
    weights = np.linspace(1, 3, len(y))

    def weighted(x, y, weights):
        return np.linalg.solve(x.T * weights @ x, x.T * weights @ y)

    def ridge(x, y):
        return np.linalg.solve(x.T @ x + 0.5 * np.eye(2), x.T @ y)

    assert crosscheck(weighted, x, y, intercept=False, weights=weights).lost_digits == ()
    assert not crosscheck(lambda x, y, weights: weighted(x, y, weights**2), x, y, intercept=False, weights=weights)
    assert crosscheck(ridge, x, y, intercept=False, ridge=0.5).lost_digits == ()
    assert not crosscheck(ridge, x, y, intercept=False)


def test_a_function_that_writes_to_its_arguments_harms_nothing():
    def destructive(x, y):
        result = centred(x, y)
        x[:] = y[:] = 0
        return result

    x, y = datasets.five_points()
    check = crosscheck(destructive, x, y)
    assert (check.ok, check.lost_digits, x.tolist()) == (True, (), [1, 2, 3, 4, 5])


def test_bad_data_is_not_the_formula_s_fault():
    with pytest.raises(DataError, match="all x are equal"):
        crosscheck(centred, [0.1, 0.1, 0.1], [1, 2, 3])


def test_column_names_stay_text_in_html():
    html = crosscheck(explicit_inverse, pd.DataFrame({"<b>": [1, 2, 4]}), [1, 2, 3])._repr_html_()
    assert "&lt;b&gt;" in html
    assert "<b>" not in html

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.base import clone, is_regressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from numeric import DataError, LinearRegression, correct_digits, datasets, exact_solve
from numeric.problem import Problem
from numeric.refinement import refine

K = np.arange(10)
CELSIUS = np.random.RandomState(0).uniform(-10, 35, 40)
OTHER = np.random.RandomState(1).normal(size=40)


def digits(x, y):
    model = LinearRegression().fit(x, y)
    return min(map(correct_digits, [*model.coef, model.intercept], exact_solve(x, y).coefficients))


@pytest.mark.parametrize(
    ("x", "y", "coef", "intercept"),
    [
        (4e9 + 200 * K, K, [0.005], -2e7),
        (2e14 + 1e13 * K, K, [1e-13], -20),
        (1e15 + K, K, [1], -1e15),
        (1_700_000_000_000_000_001 + 1001 * K, 1001 * K, [1], -1.7e18),
        (pd.DataFrame({"t": 2**60 + K, "u": 0.5 * K**2}), K + K**2, [1, 2], -(2.0**60)),
        (np.arange(100_000), 3 * np.arange(100_000) + 1, [3], 1),
        (K.astype(np.uint8) * 25, K.astype(np.float32), [0.04], 0),
        ([[0, 0], [1e7, 0], [0, 1], [1e7, 1]], [0, 1, 5, 6], [1e-7, 5], 0),
        ([0, 1, 3], [0.1, 0.1, 0.1], [0], 0.1),
        ([1, 2], [3, 5], [2], 1),
        (2.0**600 * K, 2.0**601 * K, [2], 0),
        (2.0**-600 * K, K + 1, [2.0**600], 1),
    ],
)
def test_small_inputs_that_break_other_libraries(x, y, coef, intercept):
    model = LinearRegression().fit(x, y)
    assert [*model.coef, model.intercept] == pytest.approx([*coef, intercept], rel=1e-14, abs=0)


@pytest.mark.parametrize(
    "data",
    [
        datasets.large_offset(),
        datasets.mixed_scales(),
        *(datasets.near_collinear(gap=gap) for gap in (1e-3, 1e-5, 1e-7, 1e-12)),
        (np.vander(np.linspace(-9, -3, 40), 11)[:, :-1], OTHER),
    ],
)
def test_thirteen_digits_on_hard_data(data):
    assert digits(*data) >= 13


def test_thirteen_digits_on_nist(shared):
    folder = shared / "data" / "nist"
    for name, model in json.loads((folder / "certified.json").read_text()).items():
        y, *columns = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1).T
        x = np.column_stack([column**k for column in columns for k in range(1, model["degree"] + 1)])
        assert digits(x, y) >= 13, name


def test_the_fast_route_keeps_its_promise_whenever_it_answers():
    random, answered = np.random.RandomState(0), 0
    for _ in range(200):
        p = random.randint(1, 12)
        n = p + 1 + int(10 ** random.uniform(0, 3.7))
        x = random.normal(size=(n, p)) * 10 ** random.uniform(-6, 0) + random.normal(size=(n, 1))
        x = (x + random.randint(2) * 10 ** random.uniform(-2, 8, p)) * 10 ** random.uniform(-9, 9, p)
        y = x @ (10 ** random.uniform(-6, 0, p) / x.std(axis=0)) + random.normal(size=n) * 10 ** random.uniform(-14, 4)
        intercept = random.rand() < 0.8
        model = {"intercept": intercept, "weights": 10 ** random.uniform(-3, 3, n) if random.rand() < 0.3 else None}
        if (found := refine(Problem.of(x, y, **model))) is not None:
            answered += 1
            assert min(map(correct_digits, found, exact_solve(x, y, **model).coefficients)) >= 13
    assert 60 < answered < 200


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.full(40, 0.1), "all x are equal,"),
        (np.resize([0.3, 0.1 + 0.2], 40), "all x are equal to within rounding"),
        (pd.DataFrame({"a": OTHER, "b": 7}), "all values of b are equal"),
        (pd.DataFrame({"m": OTHER > 0, "age": CELSIUS, "f": OTHER <= 0}), "columns m, f and the intercept are"),
        (pd.DataFrame({"C": CELSIUS, "z": OTHER, "F": CELSIUS * 9 / 5 + 32}), "columns C, F and the intercept are"),
        (pd.DataFrame({"C": CELSIUS, "F": CELSIUS * 1.8 + 32}, dtype="float32"), "columns C, F and the intercept are"),
        (pd.DataFrame({"C": CELSIUS, "t": 1e9 + OTHER, "K": CELSIUS + 273.15}), "columns C, K and the intercept are"),
        (pd.DataFrame({"a": OTHER, "b": OTHER + 1e9}), "columns a, b and the intercept are"),
        (np.column_stack([CELSIUS, OTHER, CELSIUS / 3]), r"columns x\[:, 0\] and x\[:, 2\] are"),
        (np.eye(40), "41 coefficients need at least 41 points"),
        (np.where(OTHER > 0, np.nan, 1), r"X\[0\] is NaN"),
        (np.where(OTHER > 0, np.inf, 1), r"X\[0\] is infinite"),
        (K, "unequal lengths: X has 10, y has 40"),
    ],
)
def test_refusals_name_the_cause(x, message):
    with pytest.raises(DataError, match=message):
        LinearRegression().fit(x, np.sin(np.arange(40)))


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("outputs", [(), (1,), (2,)])
@pytest.mark.parametrize("weights", [None, 2, np.arange(30) % 4])
def test_agrees_with_scikit_learn_on_easy_data(fit_intercept, outputs, weights):
    random = np.random.RandomState(0)
    x, y = random.normal(size=(30, 3)), random.normal(size=(30, *outputs))
    x.flags.writeable = y.flags.writeable = False
    ours = LinearRegression(fit_intercept, copy_X=False).fit(x, y, weights)
    theirs = linear_model.LinearRegression(fit_intercept=fit_intercept).fit(x, y, weights)
    assert ours.coef_ == pytest.approx(theirs.coef_)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)
    assert ours.predict(x) == pytest.approx(theirs.predict(x))
    assert ours.score(x, y, weights) == pytest.approx(theirs.score(x, y, None if np.ndim(weights) == 0 else weights))


def test_works_inside_scikit_learn():
    x, y = datasets.near_collinear(gap=5)
    copy = clone(LinearRegression(fit_intercept=False).fit(x, y))
    assert (copy.fit_intercept, hasattr(copy, "coef_"), is_regressor(copy)) == (False, False, True)
    ours, theirs = (make_pipeline(StandardScaler(), m()) for m in (LinearRegression, linear_model.LinearRegression))
    assert cross_val_score(ours, x, y) == pytest.approx(cross_val_score(theirs, x, y))
    assert GridSearchCV(copy, {"fit_intercept": [False, True]}).fit(x, y).best_params_ == {"fit_intercept": True}


def test_a_fold_with_constant_y_has_no_score_and_spoils_no_other():
    with pytest.warns(RuntimeWarning, match="R² is undefined"):
        scores = cross_val_score(LinearRegression(), K[:, None], np.maximum(K, 1), error_score="raise")
    assert np.isnan(scores).tolist() == [True, False, False, False, False]


def test_a_pickled_model_keeps_its_fit_and_names():
    frame = pd.DataFrame({"a": CELSIUS, "b": OTHER})
    model = LinearRegression().fit(frame, frame**2)
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.predict(frame).tolist(), list(copy.feature_names_in_)) == (model.predict(frame).tolist(), ["a", "b"])


def test_each_column_of_y_keeps_its_own_digits():
    model = LinearRegression().fit(K, pd.DataFrame({"long": 2**60 + K, "short": K / 2}))
    assert model.coef.tolist() == [[1], [0.5]]


def test_a_row_of_no_weight_has_no_say():
    x, y = np.append(1e6 + OTHER, 1e305), np.append(CELSIUS, -1e305)
    model = LinearRegression().fit(x, y, sample_weight=[1] * 40 + [0])
    assert [*model.coef, model.intercept] == pytest.approx(exact_solve(x[:-1], y[:-1]).floats(), rel=1e-13)


def test_a_wide_fit_without_noise():
    random = np.random.RandomState(0)
    x, w = random.randint(-99, 99, (400, 250)), random.randint(-2, 3, 250)
    model = LinearRegression().fit(x, x @ w)
    assert (model.coef.tolist(), model.intercept) == (w.tolist(), 0)


def test_misuse():
    frame = pd.DataFrame({"a": CELSIUS, "b": OTHER})
    with pytest.raises(DataError, match="not fitted"):
        LinearRegression().predict(frame)
    model = LinearRegression().fit(frame, OTHER**2)
    with pytest.raises(DataError, match="fitted on"):
        model.predict(frame[["b", "a"]])
    with pytest.raises(DataError, match="fitted on 2 columns, but X has 1"):
        model.predict(OTHER)
    for weights, message in (([1, 2], "sample_weight has 2"), (OTHER, "negative"), (0, "all zero"), (np.nan, "NaN")):
        with pytest.raises(DataError, match=message):
            LinearRegression().fit(frame, OTHER, sample_weight=weights)
    with pytest.raises(DataError, match="no parameter normalize"):
        model.set_params(normalize=True)

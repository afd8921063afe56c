import math
import sys

import numpy as np
import pytest

from derive import function, latexify, verify
from derive.errors import InputError

pytest.importorskip("latexify", reason="latexify-py does not exist for this Python")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (lambda a, b: (a * b).sum(), r"\sum_{i=1}^{n} a_i b_i"),
        (lambda y, X, w: (y - X @ w).T, r"(y - X w)^\top"),
        (lambda beta_0, x_bar, lam: beta_0 + lam * x_bar, r"\beta_0 + \lambda \bar{x}"),
        (lambda a, b: a - (a + b), "a - (a + b)"),
        (lambda a, b: (-a) ** 2 - a ** (b**2) * (a / b) ** 2, r"(-a)^2 - a^{b^2} \biggl( \frac{a}{b} \biggr)^2"),
        (lambda X, y: np.linalg.inv(X.T @ X) @ X.T @ y, r"(X^\top X)^{-1} X^\top y"),
        (lambda A, B: A * B, r"A \odot B"),
        (lambda A, x, b: np.linalg.norm(A @ x - b) ** 2, r"\lVert A x - b \rVert^2"),
        (lambda y, y_hat: np.mean((y - y_hat) ** 2), r"\frac{1}{n} \sum_{i=1}^{n} (y_i - \hat{y}_i)^2"),
        (lambda x, y, w: np.sum(w * (y - x) ** 2), r"\sum w (y - x)^2"),
        (lambda k: sum(i**2 for i in range(k)), r"\sum_{i=1}^{k} (i - 1)^2"),
        (lambda x: x.var(ddof=1), r"\frac{1}{n - 1} \sum_{i=1}^{n} (x_i - \bar{x})^2"),
        (lambda k: math.factorial(k), r"\mathrm{factorial}(k)"),
    ],
)
def test_an_idiom_is_set_as_mathematics(code, expected):
    assert latexify(code).split(" = ", 1)[1] == expected


def test_each_variable_has_its_line():
    def fit_line(x, y):
        m = len(x)
        x_bar = x.mean()
        x = x - x_bar
        R_squared = (x @ y) ** 2 / m
        return R_squared  # noqa: RET504

    assert latexify(fit_line).splitlines()[1:-1] == [
        r"\bar{x} &= \frac{1}{m} \sum_{i=1}^{m} x_i \\",
        r"(x')_i &= x_i - \bar{x} \\",
        r"R^2 &= \frac{\bigl( (x')^\top y \bigr)^2}{m} \\",
        r"\mathrm{fit\_line}(x, y) &= R^2",
    ]


def test_branches_are_cases():
    def huber(r, delta):
        if abs(r) <= delta:
            return r**2 / 2
        return delta * (abs(r) - delta / 2)

    assert r"\frac{r^2}{2}, & \mathrm{if} \ \lvert r \rvert \le \delta" in latexify(huber)


def test_what_is_printed_reads_back_as_the_same_formula():
    def ridge(X, y, lam):
        return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)

    printed = latexify(ridge).split(" = ")[1]
    assert verify(rf"(X^\top X + \lambda I) {printed} = X^\top y")


def looped(x):
    total = 0
    for value in x:
        total += value
    return total


@pytest.mark.parametrize(
    "code",
    [
        looped,
        np.mean,
        lambda x: np.median(x),
        lambda x: math.log(x, 2),
        lambda x: x[x > 0].sum(),
        lambda A: np.linalg.norm(A, 2),
    ],
)
def test_what_would_be_misprinted_is_refused(code):
    with pytest.raises(InputError):
        latexify(code)


def test_a_generated_function_is_set_from_its_source_or_else_its_formula():
    assert r"\bar{x} &= \frac{1}{n} \sum_{i=1}^{n} x_i" in function(r"\sum_i (x_i - \bar x)^2").latex()
    assert r"\sum_{j=1}^{i} x_j" in function(r"\sum_i y_i \sum_{j=1}^{i} x_j").latex()


def test_without_latexify_only_typesetting_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "latexify.codegen", None)
    total = function(r"\sum_i x_i")
    assert total(x=[1, 2]) == 3
    with pytest.raises(InputError, match="needs latexify-py"):
        total.latex()


def test_a_mean_along_an_axis_shows_which():
    assert r"X_{ij} - \frac{1}{n} \sum_{k=1}^{n} X_{kj}" in latexify(lambda X: X - X.mean(axis=0))


def test_the_last_entry_is_the_nth():
    assert latexify(lambda x: x[0] + x[-1] + x[-2]) == "f(x) = x_1 + x_n + x_{n - 1}"

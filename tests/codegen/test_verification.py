import functools
import math

import numpy as np
import pytest
from numpy.linalg import inv

from derive import verify_code
from derive.codegen import function
from derive.errors import InputError

SLOPE = r"\frac{\sum_i (x_i - \bar x)(y_i - \bar y)}{\sum_i (x_i - \bar x)^2}"
NORMAL = r"(X^\top X)^{-1} X^\top y"
VARIANCE = r"\frac{1}{n} \sum_i (x_i - \bar x)^2"
SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
VECTORS = r"x, y \in \mathbb{R}^n"
SIGMOID = r"s(z) := \frac{1}{1 + e^{-z}}"


def slope(x, y):
    """The slope."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    dx: np.ndarray = x - x.mean()
    return float(dx @ y / (dx**2).sum())


def ridge(X, y, lam):
    _, p = X.shape
    return np.linalg.solve(X.T @ X + lam * np.eye(p), X.T.dot(y))


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def centred_in_place(x):
    x = x.copy()
    x -= x.mean()
    return x @ x / len(x)


def aliased(x):
    centred = x
    centred -= x.mean()
    return np.mean(x * x)


def changed_by_a_call(x):
    def centre(values):
        values -= values.mean()

    centre(x)
    return np.mean(x * x)


def looped(x):
    total = 0
    for value in x:
        total += (value - x.mean()) ** 2
    return total / len(x)


def guarded(x):
    if len(x) < 2:
        raise ValueError("two points are needed")
    return np.var(x)


def doubled(original):
    @functools.wraps(original)
    def wrapper(*args, **kwargs):
        return 2 * original(*args, **kwargs)

    return wrapper


@doubled
def decorated(x):
    return x.var()


def with_a_closure(sum):
    return lambda x: sum(x)


def with_a_shadowed_module():
    class np:
        mean = max

    return lambda x: np.mean(x)


def by_keyword(x, /, *, ddof=0):
    return np.std(x, ddof=ddof) ** 2


@pytest.mark.parametrize(
    ("code", "formula", "given"),
    [
        (slope, SLOPE, ()),
        (ridge, r"(X^\top X + \lambda I)^{-1} X^\top y", r"\lambda > 0"),
        (centred_in_place, VARIANCE, ()),
        (by_keyword, VARIANCE, ()),
        (with_a_closure(np.sum), r"\sum_i x_i", ()),
        (lambda X, y: inv(X.T @ X) @ X.T @ y, NORMAL, ()),
        (lambda X, y, w: 2 * (X @ w - y) @ X, r"\nabla_w \|y - Xw\|^2", ()),
        (lambda X, y, w: np.sum((y - X @ w) ** 2), r"\|y - Xw\|^2", ()),
        (lambda X, y, w: X.T @ (sigmoid(X @ w) - y), r"X^\top (s(Xw) - y)", SIGMOID),
        (lambda X, v: X.T @ (v[:, None] * X), r"X^\top \operatorname{diag}(v) X", ()),
        (lambda X: X.sum(axis=0), r"X^\top 1_n", r"X \in \mathbb{R}^{n \times p}"),
        (lambda A, B: (A * B).sum(), r"\operatorname{tr}(A^\top B)", SQUARE),
        (lambda x: x.var(ddof=1), r"\frac{1}{n - 1} \sum_i (x_i - \bar x)^2", ()),
        (lambda x: ((x[:, None] - x) ** 2).mean() / 2, VARIANCE, ()),
        (lambda x, y: sum(a * b for a, b in zip(x, y)), r"x^\top y", ()),  # noqa: B905
        (lambda x, n: sum(x[i] for i in range(n)) / n, r"\bar x", ()),
        (lambda x, v: np.average(x, weights=v), r"\frac{\sum_i v_i x_i}{\sum_i v_i}", "v_i > 0"),
        (lambda x, w, b: w * x + b, "w x_i + b", ()),
        (lambda x: x.sum(), r"\sum_{i=0}^{n-1} x_i", ()),
        (lambda x: x[-1] - x[0], r"x_n - x_1", VECTORS),
        (lambda beta0, lambda_: math.pi * beta0 / lambda_, r"\pi \beta_0 / \lambda", ()),
        (lambda a, b: (a + b, a - b), r"\begin{bmatrix} b + a \\ a - b \end{bmatrix}", ()),
    ],
)
def test_code_that_reads_as_the_formula_is_proved(code, formula, given):
    assert verify_code(code, formula, given).status == "proved"


@pytest.mark.parametrize(
    ("code", "formula"),
    [
        (looped, VARIANCE),
        (guarded, VARIANCE),
        (aliased, VARIANCE),
        (changed_by_a_call, VARIANCE),
        (eval("lambda x: x.var()"), VARIANCE),
        (functools.partial(by_keyword, ddof=0), VARIANCE),
        (function(SLOPE), SLOPE),
        (lambda x, y: np.polyfit(x, y, 1)[0], SLOPE),
        (lambda X, y: np.linalg.lstsq(X, y)[0], NORMAL),
        (lambda X, y: np.linalg.pinv(X) @ y, NORMAL),
        (lambda x: np.cumsum(x - x.mean())[-1], r"\sum_i (x_i - \bar x)"),
        (lambda x: np.float32(x).sum(), r"\sum_i x_i"),
        (lambda x, w: np.fromiter((w * each for each in x), float), "w x_i"),
    ],
)
def test_code_that_can_only_be_run_is_tested(code, formula):
    assert verify_code(code, formula).status == "tested"


@pytest.mark.parametrize(
    ("code", "formula", "given"),
    [
        (lambda x, y: (x * y).sum() / (x * x).sum(), SLOPE, ()),
        (lambda x, y: np.polyfit(x, y, 1)[1], SLOPE, ()),
        (lambda x, y: np.cov(x, y)[0, 1] / np.var(x), SLOPE, ()),
        (lambda x, y: round(slope(x, y), 4), SLOPE, ()),
        (lambda x: x.var(ddof=1), VARIANCE, ()),
        (lambda A, B: A * B, "A B", SQUARE),
        (lambda A: A**2, "A^2", SQUARE),
        (lambda A: A**-1, "A^{-1}", SQUARE),
        (lambda A, x: A * x, "A x", [SQUARE, VECTORS]),
        (lambda A: A.sum(axis=0), "A 1_n", SQUARE),
        (lambda A, B: B @ A, "A B", SQUARE),
        (lambda A, a: A + a, "A + a I", SQUARE),
        (lambda x, y: x @ y.T, r"x y^\top", VECTORS),
        (lambda x, y: ((x[:, None] - y) ** 2).sum(), r"\|x - y\|^2", VECTORS),
        (lambda x: np.sum(x) // len(x), r"\bar x", ()),
        (lambda x: np.asarray(x, dtype=int).sum(), r"\sum_i x_i", ()),
        (lambda x: np.sum([each for each in x] * 2), r"2 \sum_i x_i^2", ()),  # noqa: C416
        (lambda x: x[1], "x_1", VECTORS),
        (lambda x: x[1:].sum(), r"\sum_i x_i", ()),
        (lambda X, y: inv(X) @ y, NORMAL, ()),
        (lambda X, y: inv(X.T @ X) @ X.T @ y, r"(X^\top X + \lambda I)^{-1} X^\top y", r"\lambda > 0"),
        (lambda x, w, b: np.sum((w * x + b) ** 2), r"\sum_i (w x_i)^2", ()),
        (lambda x: None, r"\bar x", ()),
        (aliased, r"\overline{x^2}", ()),
        (changed_by_a_call, r"\overline{x^2}", ()),
        (decorated, VARIANCE, ()),
        (with_a_closure(np.prod), r"\sum_i x_i", ()),
        (with_a_shadowed_module(), r"\bar x", ()),
    ],
)
def test_code_that_only_looks_like_the_formula_is_refuted(code, formula, given):
    assert verify_code(code, formula, given).status == "refuted"


def test_each_of_two_lambdas_on_a_line_is_read_as_itself():
    total, mean = (lambda x: x.sum()), (lambda x: x.mean())
    assert [verify_code(code, r"\bar x").status for code in (total, mean)] == ["refuted", "proved"]


@pytest.mark.parametrize("code", [lambda x: x.sum(), lambda x: np.median(x)])
def test_a_refutation_has_a_small_input_on_which_the_code_is_wrong(code):
    witness = verify_code(code, r"\bar x").witness
    x = np.array([float(eval(cell.latex())) for cell in dict(witness.values).popitem()[1].parts])
    assert len(x) <= 3
    assert code(x) != x.mean()


def test_parameters_are_matched_by_name_only():
    with pytest.raises(InputError, match=r"takes \(a, b\), but the formula needs \(x, y\)"):
        verify_code(lambda a, b: a @ b, SLOPE)


THIRD, NORMING = 1 / 3, 1 / math.sqrt(2 * math.pi)


@pytest.mark.parametrize(
    ("code", "formula"),
    [(lambda a: THIRD * a, "a / 3"), (lambda z: NORMING * np.exp(-z * z / 2), r"\frac{1}{\sqrt{2 \pi}} e^{-z^2 / 2}")],
)
def test_a_constant_rounded_to_float64_is_no_mistake(code, formula):
    assert verify_code(code, formula).status == "tested"


def test_a_constant_rounded_further_is_a_mistake():
    assert verify_code(lambda a: 0.3333333333 * a, "a / 3").status == "refuted"


@pytest.mark.parametrize("code", [lambda a: np.sqrt(a) ** 2, lambda a: math.exp(math.log(a))])
def test_code_must_have_a_value_where_the_formula_has(code):
    assert "the code r" in verify_code(code, "a").reason
    assert verify_code(code, "a").status == "refuted"
    assert verify_code(code, "a", "a > 0").status == "proved"


@pytest.mark.parametrize(
    "code",
    [
        lambda x: np.clip(x, -1e4, 1e4).mean(),
        lambda x: x[:100].mean(),
        lambda x: np.unique(x).mean(),
        lambda x: sum(x[start : start + 63].sum() for start in range(0, len(x), 64)) / len(x),
    ],
)
def test_code_that_is_right_on_small_input_only_is_refuted(code):
    assert verify_code(code, r"\bar x").status == "refuted"


@pytest.mark.parametrize(
    ("code", "formula"),
    [
        (lambda x, y: np.corrcoef(x, y)[0, 1] * y.std() / x.std(), SLOPE),
        (lambda z: np.log(np.add(1, np.exp(z))), r"\log(1 + e^z)"),
        (lambda z: np.log(np.subtract(1, 1 / (1 + np.exp(-z)))), r"-\log(1 + e^z)"),
        (lambda x: np.divide(np.exp(x), np.exp(x).sum()), r"\frac{e^{x_i}}{\sum_j e^{x_j}}"),
        (lambda a: max(1, 0 * a), r"\cosh^2 a - \sinh^2 a"),
        (lambda x: np.sin(x.astype(np.float32)).sum(), r"\sum_i \sin x_i"),
    ],
)
def test_right_code_may_overflow_or_lose_digits_on_hard_input(code, formula):
    assert verify_code(code, formula).status == "tested"


def test_larger_input_meets_declarations_that_go_through_other_symbols():
    assert verify_code(lambda a: max(a, 0), "a", ["a > c", "c > 0"]).status == "tested"


@pytest.mark.skipif(np.finfo(np.longdouble).eps == np.finfo(float).eps, reason="there are no longer floats here")
def test_digits_that_cancel_in_the_code_are_no_mistake():
    def loss(x, y, w):
        p = np.reciprocal(1 + np.exp(-w * x))
        return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))

    formula = r"-\frac{1}{n} \sum_i [y_i \log s(w x_i) + (1 - y_i) \log(1 - s(w x_i))]"
    assert verify_code(loss, formula, SIGMOID).status == "tested"

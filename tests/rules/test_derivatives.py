"""Gradients, Hessians and updates, against differences of the same formulas written in NumPy."""

import inspect

import numpy as np
import pytest

from derive.errors import InputError
from derive.rules import descent_update, gradient, hessian, newton_update

RANDOM = np.random.default_rng(1)
DATA = {
    "X": RANDOM.normal(size=(6, 3)),
    "y": RANDOM.normal(size=6),
    "x": RANDOM.normal(size=6),
    "A": RANDOM.normal(size=(3, 3)),
    "B": RANDOM.normal(size=(3, 3)) + 3 * np.eye(3),
    "w": RANDOM.normal(size=3),
    "a": 0.8,
    "k": 0.3,
}
X, y, x, A, *_ = DATA.values()
SIGMOID = r"\sigma(z) := \frac{1}{1 + e^{-z}}"
ROWS = r"X_i \in \mathbb{R}^p"


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


FORMULAS = [
    (r"a^3 \sin a + \frac{a}{1 + a^2}", "a", (), lambda a: a**3 * np.sin(a) + a / (1 + a**2)),
    (r"a^a + \sqrt{1 + a^2}", "a", (), lambda a: a**a + np.sqrt(1 + a**2)),
    (r"\sum_i (y_i - a e^{k x_i})^2", "a,k", (), lambda a, k: np.sum((y - a * np.exp(k * x)) ** 2)),
    (r"w^\top A w", "w", (), lambda w: w @ A @ w),
    (r"\|y - X w\|", "w", (), lambda w: np.linalg.norm(y - X @ w)),
    (r"\|y - X w - a 1_n\|^2", "w,a", (), lambda w, a: np.sum((y - X @ w - a) ** 2)),
    (r"\frac{w^\top A w}{w^\top w}", "w", (), lambda w: w @ A @ w / (w @ w)),
    (r"\|y - \exp(X w)\|^2", "w", (), lambda w: np.sum((y - np.exp(X @ w)) ** 2)),
    (r"\sum_i \log(1 + e^{-y_i X_i^\top w})", "w", ROWS, lambda w: np.sum(np.log1p(np.exp(-y * (X @ w))))),
    (r"-y^\top \log \sigma(X w)", "w", SIGMOID, lambda w: -y @ np.log(sigmoid(X @ w))),
    (r"\log \sum_i \exp(X_i^\top w)", "w", ROWS, lambda w: np.log(np.sum(np.exp(X @ w)))),
    (
        r"-\sum_i (y_i \log \sigma(X_i^\top w) + (1 - y_i) \log(1 - \sigma(X_i^\top w)))",
        "w",
        [SIGMOID, ROWS],
        lambda w: -np.sum(y * np.log(sigmoid(X @ w)) + (1 - y) * np.log(1 - sigmoid(X @ w))),
    ),
]
BY_MATRICES = [
    (r"\operatorname{tr}(A B^{-1})", "B", (), lambda B: np.trace(A @ np.linalg.inv(B))),
    (r"\log \det B", "B", (), lambda B: np.log(np.linalg.det(B))),
    (r"\|A - B^\top B\|_F^2", "B", (), lambda B: np.sum((A - B.T @ B) ** 2)),
]


def computed(derivation, **values):
    function = derivation.function()
    return function(**{name: (DATA | values)[name] for name in inspect.signature(function).parameters})


def along(in_numpy, wrt):
    """A random direction, and the formula along it."""
    point = [np.array(DATA[name]) for name in wrt.split(",")]
    direction = [RANDOM.normal(size=each.shape) for each in point]
    return direction, lambda h: in_numpy(*[p + h * d for p, d in zip(point, direction, strict=True)])


@pytest.mark.parametrize(("formula", "wrt", "given", "in_numpy"), FORMULAS + BY_MATRICES)
def test_gradient(formula, wrt, given, in_numpy):
    direction, f = along(in_numpy, wrt)
    found = computed(gradient(formula, wrt, given))
    slope = sum(np.sum(rate * step) for rate, step in zip(found, direction, strict=True))
    assert slope == pytest.approx((f(1e-6) - f(-1e-6)) / 2e-6, rel=1e-6)


@pytest.mark.parametrize(("formula", "wrt", "given", "in_numpy"), FORMULAS)
def test_hessian(formula, wrt, given, in_numpy):
    direction, f = along(in_numpy, wrt)
    step = np.hstack(direction)
    matrix = np.atleast_2d(computed(hessian(formula, wrt, given)).hessian)
    assert step @ matrix @ step == pytest.approx((f(1e-4) - 2 * f(0) + f(-1e-4)) / 1e-8, rel=1e-4)


def test_the_sigmoid_keeps_its_name():
    formula, wrt, given, _ = FORMULAS[-1]
    assert gradient(formula, wrt, given).result["w"].latex().count(r"\sigma") == 1


def test_by_one_data_point():
    assert gradient(r"\sum_i (y_i - \bar y)^2", "y_k").result["y_k"].latex() == r"2 (y_k - \bar{y})"


def test_a_hessian_by_a_matrix_is_refused():
    with pytest.raises(InputError, match="four indices"):
        hessian(r"\|A - B\|_F^2", "B")


def test_updates():
    assert computed(newton_update("a^2 - 2"), a=1.5).a == pytest.approx(17 / 12)
    assert repr(newton_update(r"\sqrt{1 + x^2}", minimize=True).update) == "−x³"
    assert computed(descent_update("a^2 + 3 k^2", "a,k"), eta=0.1) == pytest.approx((0.64, 0.12))
    solution = np.linalg.lstsq(X, y)[0]
    assert computed(newton_update(r"\|y - X w\|^2", "w", minimize=True)).w == pytest.approx(solution)
    system = newton_update(r"\begin{bmatrix} a^2 + k^2 - 4 \\ a k - 1 \end{bmatrix}", "a,k")
    assert computed(system, a=2, k=0).update == pytest.approx([2, 0.5])


@pytest.mark.parametrize(
    ("formula", "wrt", "minimize", "message"),
    [
        ("3 x + 1", "x", True, "zero at every point"),
        ("(x + y)^2", "x,y", True, "singular"),
        ("x y", "x,y", False, "as many"),
    ],
)
def test_newton_says_when_it_has_no_step(formula, wrt, minimize, message):
    with pytest.raises(InputError, match=message):
        newton_update(formula, wrt, minimize=minimize)


@pytest.mark.parametrize(
    ("formula", "conditions"),
    [("x^4", 1), (r"\sum_i \log(1 + e^{x_i^\top w})", 1), (r"x^2 + e^x", 0)],
)
def test_newton_asks_for_an_invertible_hessian_unless_it_is_certain(formula, conditions):
    assert len(newton_update(formula, "w" if "w" in formula else "x", minimize=True).conditions) == conditions

"""Each derived minimiser is held against its loss written again in NumPy, which shares nothing with the rules."""

import inspect
import json
import re

import numpy as np
import pytest
import sympy
from click.testing import CliRunner

from derive import cli
from derive.errors import InputError, TooLarge
from derive.rules import NotProved, NoUniqueMinimum, minimize, proposals
from derive.terms import neg

RANDOM = np.random.default_rng(0)
N, P = 9, 3
SPREAD = RANDOM.normal(size=(N, N))
DATA = {name: RANDOM.uniform(0.5, 2, N) for name in ("x", "y", "z", "u", "v", "sigma")} | {
    "X": RANDOM.normal(size=(N, P)),
    "Z": RANDOM.normal(size=(N, 2)),
    "Y": RANDOM.normal(size=(N, 2)),
    "L": RANDOM.normal(size=(2, P)),
    "Sigma": SPREAD @ SPREAD.T + np.eye(N),
    "W": SPREAD @ SPREAD.T + np.eye(N) + np.triu(np.ones((N, N)), 1) / 9,
    "m": RANDOM.normal(size=P),
    "lam": 0.7,
}
x, y, z, u, v, sigma, X, Z, Y, L, Sigma, W, m, lam = DATA.values()
POSITIVE = r"\lambda > 0"


def ss(residual):
    return np.sum(residual**2)


LOSSES = [
    (r"\sum_i (y_i - c)^2", "c", (), lambda c: ss(y - c)),
    (r"\frac{1}{2m} \sum_{i=1}^m (a x^{(i)} + b - y^{(i)})^2", "a,b", (), lambda a, b: ss(a * x + b - y)),
    (r"\overline{(y - w x - b)^2}", "w,b", (), lambda w, b: ss(y - w * x - b)),
    (r"\sum_i v_i (y_i - w x_i - b)^2", "w,b", "v_i > 0", lambda w, b: v @ (y - w * x - b) ** 2),
    (r"\sum_i (\frac{y_i - w x_i - b}{\sigma_i})^2", "w,b", (), lambda w, b: ss((y - w * x - b) / sigma)),
    (
        r"\frac{1}{n} \sum_i (y_i - w x_i - b)^2 + \lambda (w - 1)^2",
        "w,b",
        POSITIVE,
        lambda w, b: ss(y - w * x - b) / N + lam * (w - 1) ** 2,
    ),
    (
        r"\sum_i (y_i - w x_i - b)^2 + \lambda (w^2 + b^2)",
        "w,b",
        POSITIVE,
        lambda w, b: ss(y - w * x - b) + lam * (w**2 + b**2),
    ),
    (r"\sum_i (\log y_i - a - b / x_i)^2", "a,b", (), lambda a, b: ss(np.log(y) - a - b / x)),
    (r"\sum_i (y_i - a - b (x_i - \bar x))^2", "a,b", (), lambda a, b: ss(y - a - b * (x - x.mean()))),
    (r"\sum_i (y_i - a \sin x_i - b \cos x_i)^2", "a,b", (), lambda a, b: ss(y - a * np.sin(x) - b * np.cos(x))),
    (r"\sum_i (y_i - a x_i^2 - b x_i - c)^2", "a,b,c", (), lambda a, b, c: ss(y - a * x**2 - b * x - c)),
    (r"\sum_i (y_i - a x_i - b z_i - c u_i)^2", "a,b,c", (), lambda a, b, c: ss(y - a * x - b * z - c * u)),
    (
        r"\sum_i (y_i - a x_i - b z_i - c u_i - d)^2",
        "a,b,c,d",
        (),
        lambda a, b, c, d: ss(y - a * x - b * z - c * u - d),
    ),
    (r"\sum_{t=2}^n (y_t - a y_{t-1})^2", "a", (), lambda a: ss(y[1:] - a * y[:-1])),
    (r"\sum_i |y_i - w x_i|^2", "w", (), lambda w: ss(y - w * x)),
    (
        r"\sum_i v_i (y_i - X_i^\top w - b)^2 + \lambda w^\top w",
        "w,b",
        ["v_i > 0", POSITIVE],
        lambda w, b: v @ (y - X @ w - b) ** 2 + lam * ss(w),
    ),
    (r"\sum_i r_i^2", "w,b", ["r_i := y_i - w x_i - b"], lambda w, b: ss(y - w * x - b)),
    (r"\sum_i (y_i^2 - 2 w x_i y_i + w^2 x_i^2)", "w", (), lambda w: ss(y - w * x)),
    (r"\sum_i (y_i - X_i^\top w - b)^2", "w,b", r"X_i \in \mathbb{R}^p", lambda w, b: ss(y - X @ w - b)),
    (
        r"\sum_i (y_i - \sum_j X_{ij} w_j)^2 + \lambda \sum_j w_j^2",
        "w",
        POSITIVE,
        lambda w: ss(y - X @ w) + lam * ss(w),
    ),
    (
        r"(y - X w)^\top \Sigma^{-1} (y - X w)",
        "w",
        r"\Sigma \succ 0",
        lambda w: (y - X @ w) @ np.linalg.solve(Sigma, y - X @ w),
    ),
    (r"(y - X w)^\top W (y - X w)", "w", (), lambda w: (y - X @ w) @ W @ (y - X @ w)),
    (
        r"\|y - X w\|^2 + \|L (w - m)\|^2",
        "w",
        r"L \in \mathbb{R}^{q \times p}",
        lambda w: ss(y - X @ w) + ss(L @ (w - m)),
    ),
    (r"\|y - X w - b 1_n\|^2 + \lambda \|w\|^2", "w,b", POSITIVE, lambda w, b: ss(y - X @ w - b) + lam * ss(w)),
    (r"\|y - X w - Z g\|^2", "w,g", (), lambda w, g: ss(y - X @ w - Z @ g)),
    (r"\|Y - X B\|_F^2 + \lambda \|B\|_F^2", "B", POSITIVE, lambda B: ss(Y - X @ B) + lam * ss(B)),
    (r"\|Y - X B - 1_n c^\top\|_F^2", "B,c", (), lambda B, c: ss(Y - X @ B - c)),
    (r"\sum_i \|Y_i - B X_i - c\|^2", "B,c", (), lambda B, c: ss(Y - X @ B.T - c)),
    (r"\sum_i (y_i - w x_i - (1 - w) z_i)^2", "w", (), lambda w: ss(y - w * x - (1 - w) * z)),
    (r"\sum_i (y_i - w (x_i - 3) - b)^2", "w,b", (), lambda w, b: ss(y - w * (x - 3) - b)),
    (
        r"\sum_i (y_i - a x_i^2 / 2 - b (1 - z_i) - c)^2",
        "a,b,c",
        (),
        lambda a, b, c: ss(y - a * x**2 / 2 - b * (1 - z) - c),
    ),
    (r"\|X - B L\|_F^2", "B", (), lambda B: ss(X - B @ L)),
    (r"\frac12 w^\top \Sigma w - y^\top w", "w", r"\Sigma \succ 0", lambda w: w @ Sigma @ w / 2 - y @ w),
    ("a^2 + a b + b^2 - 3 a", "a,b", (), lambda a, b: a**2 + a * b + b**2 - 3 * a),
    ("(a + b - 1)^2 + (b + c)^2 + (a - 2)^2", "a,b,c", (), lambda a, b, c: ss(np.array([a + b - 1, b + c, a - 2]))),
    (r"\sum_i (y_i - w x_i)^2 - \lambda w^2", "w", (), lambda w: ss(y - w * x) - lam * w**2),
]


@pytest.mark.parametrize(("loss", "wrt", "given", "in_numpy"), LOSSES, ids=[case[0] for case in LOSSES])
def test_finds_and_proves_the_minimum(loss, wrt, given, in_numpy):
    derivation = minimize(loss, wrt, given)
    assert all(step.verdict.status == "proved" for step in derivation.steps)
    assert derivation.steps[-1].relation.sign == "≥"
    fit = derivation.function()
    best = fit(**{name: DATA[name] for name in inspect.signature(fit).parameters})
    assert best._fields == tuple(wrt.split(","))
    for _ in range(3):
        step = [RANDOM.normal(size=np.shape(value)) for value in best]
        up, down = [in_numpy(*[b + sign * s for b, s in zip(best, step, strict=True)]) for sign in (1, -1)]
        # A quadratic is symmetric about its stationary point, and about no other.
        assert up == pytest.approx(down, rel=1e-8)
        assert up > in_numpy(*best)
    for step in derivation.steps:
        assert step.relation.left.latex() != step.relation.right.latex()
        assert not re.search(r"(?<![\d}])1 \\cdot|\+ -|- -", step.relation.latex())


def test_results_are_compact():
    weighted = minimize(r"\sum_i v_i (y_i - w x_i - b)^2", "w,b", "v_i > 0")
    assert weighted.result["b"].latex() == r"\tilde{y} - w \tilde{x}"
    planes = minimize(r"\sum_i (y_i - a x_i - b z_i - c)^2", "a,b,c")
    assert planes.result["a"].latex() == r"\frac{S_{zz} S_{xy} - S_{xz} S_{zy}}{S_{xx} S_{zz} - S_{xz}^2}"


def test_sympys_spelling_of_a_squared_norm_is_recognised():
    design, response, w = [
        sympy.MatrixSymbol(name, *sympy.symbols(shape)) for name, shape in (("X", "n p"), ("Y", "n q"), ("W", "p q"))
    ]
    residual = response - design * w
    derivation = minimize(sympy.Trace(residual.T * residual), [w])
    assert derivation.result["W"].expr == (design.T * design).inv() * design.T * response
    assert [condition.sign for condition in derivation.conditions] == ["≠"]


def test_declarations_shorten_the_result():
    assert minimize(r"\|y - Q w\|^2", "w", r"Q^\top Q = I").result["w"].latex() == r"Q^\top y"


def test_the_change_that_is_named_is_that_of_the_fitted_value():
    derivation = minimize(r"\sum_i (y_i - a + b x_i)^2", "a,b")
    (change,) = [definition for definition in derivation.context.definitions if definition.name == "d"]
    assert change.body.latex() == r"(a - \hat{a}) - (b - \hat{b}) x_i"


def test_names_avoid_the_users_letters():
    derivation = minimize(r"\sum_i (r_i - A d_i - S E_i - \hat{A})^2", ["A", "S", r"\hat{A}"])
    names = [definition.name for definition in derivation.context.definitions]
    assert len(set(names)) == len(names)
    assert not {"r", "d", "A", "S", "E", r"\hat{A}"} & set(names)
    assert not any(name.startswith("S_") for name in names)


def test_a_weight_of_unknown_sign_is_a_stated_condition():
    derivation = minimize(r"\sum_i v_i (y_i - w x_i)^2", "w")
    assert "v_i > 0" in [condition.latex() for condition in derivation.conditions]
    with pytest.raises(ValueError, match="v"):
        derivation.function()(x=x, y=y, v=-v)


def test_a_positive_penalty_needs_no_condition():
    assert minimize(r"\sum_i (y_i - w x_i - b)^2 + \lambda w^2", "w,b", POSITIVE).conditions == ()


def test_takes_sympy_and_gives_sympy():
    xs, ys = sympy.IndexedBase("x"), sympy.IndexedBase("y")
    w, b, i, n = sympy.symbols("w b i n")
    result = minimize(sympy.Sum((ys[i] - w * xs[i] - b) ** 2, (i, 1, n)), [w, b]).result
    points = {
        base[k]: value
        for base, values in ((xs, [1, 2, 3, 4, 5]), (ys, [1, 3, 4, 6, 5]))
        for k, value in enumerate(values, 1)
    }
    values = [result[name].expr.subs(n, 5).doit().subs(points) for name in "wb"]
    assert values == [sympy.Rational(11, 10), sympy.Rational(1, 2)]


@pytest.mark.parametrize(
    ("loss", "wrt", "given", "reason"),
    [
        (r"\sum_i (y_i - a x_i - b x_i)^2", "a,b", (), "adding 1 to a and −1 to b leaves it unchanged"),
        (r"\sum_i (y_i - w x_i - a - b)^2", "w,a,b", (), "adding 1 to a and −1 to b"),
        (r"\sum_i (y_i - a \sin^2 x_i - b \cos^2 x_i - c)^2", "a,b,c", (), "singular"),
        (r"(a^\top w - 1)^2", "w", (), "singular"),
        (r"\|y - X w\|^2", "w", r"X \in \mathbb{R}^{2 \times 3}", "singular"),
        ("x^2 - y^2", "x,y", (), "without bound"),
        ("x y", "x,y", (), "without bound"),
        ("x^2 + y", "x,y", (), "add 1 to y, it changes by 1"),
        (r"b^\top x", "x", (), "linear in x"),
        (r"-\|y - X w\|^2", "w", (), "without bound"),
        (r"\sum_i v_i (y_i - w x_i)^2", "w", "v_i < 0", "without bound"),
    ],
)
def test_says_why_there_is_no_unique_minimum(loss, wrt, given, reason):
    with pytest.raises(NoUniqueMinimum, match=reason):
        minimize(loss, wrt, given)


@pytest.mark.parametrize(
    ("loss", "wrt", "results"),
    [
        (r"\sum_i \log(1 + e^{-y_i x_i^\top w})", "w", ["gradient", "hessian", "update"]),
        (r"\sum_i (y_i - a e^{k x_i})^2", "a,k", ["gradient", "hessian", "update"]),
        (r"\sum_i |y_i - w x_i|", "w", ["gradient", "update"]),
        (r"\|A X + X B - C\|_F^2", "X", ["gradient", "update"]),
    ],
)
def test_says_when_there_is_no_closed_form(loss, wrt, results):
    derivation = minimize(loss, wrt)
    assert list(derivation.result) == results
    assert "no closed form" in derivation.markdown()
    assert all(step.verdict for step in derivation.steps)


@pytest.mark.parametrize(
    ("loss", "wrt", "message"),
    [
        (r"\sum_i (y_i - w x_i)^2", "q", "q does not occur"),
        (r"\sum_i (y_i - w x_i)^2", "w,w", "twice"),
        (r"\sum_i (y_i - w x_i)^2", (), "name the variables"),
        (r"\sum_{i=1}^n (y_i - n)^2", "n", "counts the terms"),
        (r"X^\top (y - X w)", "w", "must be a number"),
    ],
)
def test_bad_input(loss, wrt, message):
    with pytest.raises(InputError, match=message):
        minimize(loss, wrt)


def test_too_many_parameters_are_refused():
    with pytest.raises(TooLarge):
        minimize("(a + b + c + d + f + g + h)^2", "a,b,c,d,f,g,h")


def test_a_wrong_proposal_stops_the_derivation(monkeypatch):
    right = proposals.slope
    monkeypatch.setattr(proposals, "slope", lambda function, inner: neg(right(function, inner)))
    with pytest.raises(NotProved, match="chain-rule is wrong") as failure:
        minimize(r"\sum_i (y_i - w x_i)^2", "w")
    assert failure.value.verdict.witness is not None


def test_the_command(tmp_path):
    arguments = ["minimize", r"\sum_i (y_i - w x_i)^2 + \lambda w^2", "--wrt", "w", "--given", POSITIVE]
    run = CliRunner().invoke
    assert "정규방정식" in run(cli.application(), [*arguments, "--lang", "ko"]).stdout
    data = json.loads(run(cli.application(), [*arguments, "--json", "--format", "md", "--out", str(tmp_path)]).stdout)
    assert data["closed_form"]
    assert data["results"] == {"w": r"\frac{\sum_i x_i y_i}{\sum_i x_i^2 + \lambda}"}
    assert {step["status"] for step in data["steps"]} == {"proved"}
    assert str(tmp_path / "minimize.md") in data["written"]

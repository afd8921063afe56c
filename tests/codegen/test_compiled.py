"""Generated functions, and their source when pasted, against the kernel's exact values."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy

from derive import terms as t
from derive.codegen import compile_function, function
from derive.errors import InputError
from derive.kernel import evaluate
from derive.reader import read_formula

GIVEN = [
    r"X \in \mathbb{R}^{n \times p}",
    r"A \in \mathbb{R}^{n \times n}",
    r"B \in \mathbb{R}^{p \times q}",
    r"\theta \in \mathbb{R}^p",
    r"x, y \in \mathbb{R}^n",
    r"s(z) := \frac{1}{1 + e^{-z}}",
]
SIZES = {"n": 4, "p": 3, "q": 2}


def agree(formula, seed=0):
    read, rng = read_formula(formula, GIVEN), np.random.default_rng(seed)
    compiled = function(formula, GIVEN)
    exact, arguments = {t.Sym(letter): t.num(size) for letter, size in SIZES.items()}, {}
    for symbol in sorted(read.term.free - exact.keys(), key=lambda symbol: symbol.name):
        shape = [size.constant + sum(SIZES[letter] for letter in size.letters) for size in symbol.shape]
        value = (2 * rng.permutation(41)[: np.prod(shape)].reshape(shape) - 41) / 16
        rows = tuple(tuple(t.num(Fraction(cell)) for cell in row) for row in value)
        exact[symbol] = rows[0][0] if symbol.shape == t.SCALAR else t.Matrix(rows)
        arguments[t.python_name(symbol.name)] = value.squeeze()
    result = evaluate(read.term, exact, read.context)
    expected = [float(t.number_in(cell)) for cell in (result.parts if isinstance(result, t.Matrix) else [result])]
    arguments = {name: (SIZES | arguments)[name] for name in compiled.__signature__.parameters}
    pasted = {}
    exec(compiled.source, pasted)
    with np.errstate(all="ignore"):
        for run in (compiled, pasted["f"]):
            assert np.ravel(run(**arguments)) == pytest.approx(expected, rel=1e-9, abs=1e-9), compiled


@pytest.mark.parametrize(
    "formula",
    r"""
    (X^\top X + a^2 I)^{-1} X^\top y
    (X^\top A X)^{-1} X^\top A y
    y^\top X (X^\top A X)^{-1}
    X^\top A^{-1}
    (A^{-1})^\top y + A^{-2} x + A^3 x
    I - X (X^\top X)^{-1} X^\top
    x y^\top A + (x^\top y) A
    x^\top A y \, \theta
    X^\top \operatorname{diag}(x) X
    \operatorname{diag}(x) + A
    \operatorname{tr}(B^\top B) + \det A + \|X B\|_F + \|y\|^2
    (x \odot y)^\top 1_n
    X^\top (s(X \theta) - y)
    \nabla_\theta \|y - X \theta\|^2
    \nabla_B \|X B\|_F^2
    \nabla_\theta \sum_i \log(1 + e^{-y_i X_i^\top \theta})
    \nabla_\theta \nabla_\theta \sum_i \log(1 + e^{(X \theta)_i})
    \frac{\partial}{\partial x} \sum_i (x_i - \bar x)^2 y_i
    \sum_i (y_i - \sum_{j=1}^p X_{ij} \theta_j)^2
    \sum_i \sum_{j=1}^n A_{ij} x_i y_j + \sum_i A_{ii}
    \sum_i X_i X_i^\top y_i
    \sum_i \begin{bmatrix} 1 \\ x_i \end{bmatrix} \begin{bmatrix} 1 & y_i \end{bmatrix}
    \sum_i \begin{bmatrix} 1 & x_i \\ y_i & 2 \end{bmatrix}^{-1}
    \begin{bmatrix} 1_n & X \end{bmatrix}^\top y
    \begin{bmatrix} a \\ \theta \end{bmatrix}
    \begin{bmatrix} n & \sum_i x_i \\ \sum_i y_i & a \end{bmatrix}^{-1} \begin{bmatrix} 1 \\ \bar y \end{bmatrix}
    \sum_i \sum_{j \ne i} \frac{1}{x_i - x_j} y_i
    x_1 y_n
    \sum_{i=2}^n (x_i - x_{i-1})^2
    \sum_{i=1}^n i x_i / n^2
    \overline{x y} - \bar x \bar y + 0.1 \pi
    \sum_i \sqrt{|x_i|} \sin y_i \arctan a
    """.strip().split("\n    "),
)
def test_a_function_has_the_exact_value(formula):
    agree(formula)


def random_formula(rng, indices, depth):
    if not depth:
        return rng.choice([*[f"{data}_{index}" for index in indices for data in "xy"] * 2, "a", "2", r"\bar x", "n"])
    left, right = (random_formula(rng, indices, rng.randrange(depth)) for _ in range(2))
    if len(indices) < 3 and rng.random() < (0.5 if indices else 0.9):
        index = "ijk"[len(indices)]
        ranges = ["_{#=1}^{n}"] * 3 + ["_{#=2}^{n}", "_{#=1}^{n-1}"]
        for outer in indices[-1:]:
            ranges += [f"_{{#=1}}^{{{outer}}}", f"_{{#={outer}+1}}^{{n}}", rf"_{{# \ne {outer}}}"]
        body = random_formula(rng, indices + index, depth - 1)
        return rf"(\sum{rng.choice(ranges).replace('#', index)} ({body}))"
    forms = [
        "(L + R)",
        "(L - R)",
        r"(L \cdot R)",
        "(L - R)^2",
        r"\frac{L}{1 + (R)^2}",
        r"(\cos(L) \cdot R)",
        "s(L / 9)",
    ]
    return rng.choice(forms).replace("L", left).replace("R", right)


@pytest.mark.parametrize("seed", range(120))
def test_a_random_nest_of_sums_has_the_exact_value(seed):
    agree(random_formula(random.Random(seed), "", 4), seed)


@pytest.mark.parametrize(
    ("formula", "values", "expected"),
    [
        (r"w x_i + b", {"x": [1, 2], "w": 2, "b": 1}, [3, 5]),
        (r"x_i - x_{i-1} + 0 \bar x", {"x": [1, 4, 9]}, [3, 5]),
        (r"x_i y_j", {"x": [1, 2], "y": [1, 10]}, [[1, 10], [2, 20]]),
        (r"\sum_{i=0}^{n-1} i x_i", {"x": [5, 6, 7]}, 20),
        (r"\sum_{j=0}^{p} \theta_j z^j", {"theta": [1, 2, 3], "z": 10}, 321),
        (r"\sum_{i=2}^{n} (x_i - x_{i-1})^2", {"x": [5]}, 0),
        (r"\sum_{i=1}^{n} x_i - \sum_{j=1}^{m} y_j", {"x": [1, 2], "y": [1, 1, 5]}, -4),
        (r"\sum_i x_i", {"x": [[1], [2]], "n": 2}, 3),
        ("A B", {"A": 2, "B": 3}, 6),
        (r"z^2 - a", {"z": [1, 2, 3], "a": 1}, [0, 3, 8]),
        (r"\sum_i (y_i - w)^2", {"y": [0, 2], "w": [[0, 1], [2, 3]]}, [[4, 2], [4, 10]]),
        (r"\hat w + \beta_0 + \lambda", {"w_hat": 1, "beta_0": 2, "lam": 4}, 7),
    ],
)
def test_indices_sizes_and_names(formula, values, expected):
    assert np.asarray(function(formula)(**values)).tolist() == expected


def test_a_sympy_sum_is_lambdified():
    x, (i, n) = sympy.IndexedBase("x"), sympy.symbols("i n")
    assert function(sympy.Sum(x[i], (i, 1, n)))([1, 2, 3]) == 6


def test_a_name_never_reaches_the_code_as_written():
    compiled = function(sympy.Symbol("a); print(1") + sympy.Symbol("np") + sympy.Symbol("class"))
    assert compiled(a_print_1=1, np_=2, class_=4) == 7


def test_the_source_reads_as_the_formula():
    source = function(r"S := \sum_i (x_i - \bar x)(y_i - \bar y)").source
    assert source.count("np.mean(x)") == 1
    assert source.endswith("    return np.sum((x - x_bar) * (y - y_bar))\n")
    assert "np.linalg.solve(X.T @ X, X.T @ y)" in function(r"(X^\top X)^{-1} X^\top y").source


def test_a_field_may_share_its_name_with_an_argument():
    w = t.Sym("w")
    assert compile_function({"w": t.mul(t.num(2), w)})(w=3).w == 6


def test_a_result_is_never_the_callers_array():
    x = np.array([1.0, 2.0])
    assert not np.shares_memory(function("x_i")(x=x), x)


def test_an_arbitrary_function_is_refused():
    with pytest.raises(InputError, match="define it"):
        function("f(x) + 1")


def test_several_arguments_must_be_named():
    with pytest.raises(InputError, match="by name"):
        function("a - b")(1, 2)


def test_an_index_may_run_backwards():
    x, y, (i, j, n) = sympy.IndexedBase("x"), sympy.IndexedBase("y"), sympy.symbols("i j n")
    data = {"x": [1, 2, 3], "y": [1, 10, 100]}
    assert function(sympy.Sum(x[i] * y[n + 1 - i] + x[i] * y[i], (i, 1, n)))(**data) == 123 + 321
    assert function(sympy.Sum(x[j] * y[i - j] + x[i] * y[i], (j, 1, i - 1), (i, 1, n)))(**data) == 13 + 620


@pytest.mark.parametrize(
    ("formula", "expected"),
    [(r"\sqrt[3]{a}", -2), ("a^{2/3}", 4), ("a^{-1/3}", -0.5), (r"\sqrt[3]{a^{403}} / a^{134}", -2)],
)
def test_a_negative_number_has_odd_roots(formula, expected):
    assert function(formula)(a=-8) == pytest.approx(expected)

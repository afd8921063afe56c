from fractions import Fraction

import pytest
import sympy as sp

from derive import terms as t
from derive.bridge import facts_of, from_sympy, to_sympy
from derive.errors import InputError

w, b, i, j, k, n, m, p, z = sp.symbols("w b i j k n m p z")
x, y, A = map(sp.IndexedBase, "xyA")
X, Y = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("y", n, 1)
f = sp.Function("f")
W, B, I, J, N = map(t.Sym, "wbijn")  # noqa: E741
XS, YS = (t.Sym(name, t.Shape.of("n")) for name in "xy")
XI, YI = t.Entry(XS, (I,)), t.Entry(YS, (I,))


@pytest.mark.parametrize(
    "expr",
    [
        sp.Sum((y[i] - w * x[i] - b) ** 2, (i, 1, m)) / (2 * m),
        sp.Sum(A[i, j] * x[j], (j, 1, p), (i, 1, n)),
        sp.Sum(x[i], (i, 1, n)) / n - x[k],
        sp.log(1 + sp.exp(-w * z)) / sp.sqrt(z) + sp.Abs(z) ** sp.Rational(3, 2) - sp.atan(sp.pi * z),
        (X.T * X).I * X.T * Y,
        (X.T * X + z * sp.Identity(p)).I,
        sp.Trace(X.T * X) + sp.Determinant(X.T * X),
        sp.ImmutableMatrix([[w, b], [1, z]]),
        sp.BlockMatrix([[sp.OneMatrix(n, 1), X]]),
        sp.Derivative(w**2 * z, w, z),
        f(z).diff(z, 2) + f(2 * z).diff(z),
        sp.Eq(w + b, z),
        w >= b,
        sp.Symbol("beta_0") + sp.Symbol("lambda") + sp.Symbol(r"\hat{w}") + sp.Symbol("RSS"),
    ],
    ids=str,
)
def test_an_expression_comes_back_the_same(expr):
    assert to_sympy(from_sympy(expr)) == expr


@pytest.mark.parametrize(
    "term",
    [
        t.Entry(t.Sym("x", t.Shape.of("m")), (t.Sym("k"),)),
        t.Mean(XI, I, t.UNITY, N),
        t.Sum(t.Entry(XS, (J,)), J, t.UNITY, N, skip=I),
        t.mul(t.Transpose(XS), YS),
        t.Entry(t.Sym("X", t.Shape.of("n", "p")), (I,)),
        t.Apply("f", (W,), 2),
        t.Call("exp", XS),
    ],
    ids=lambda term: type(term).__name__,
)
def test_a_term_comes_back_the_same(term):
    assert from_sympy(to_sympy(term)) == term


def test_terms_come_in_the_order_that_a_person_writes():
    assert from_sympy(y[i] - w * x[i] - b) == t.add(YI, t.neg(t.mul(W, XI)), t.neg(B))
    assert from_sympy(w * x[i] + b - y[i]) == t.add(t.mul(W, XI), B, t.neg(YI))
    assert from_sympy(w**2 - 2 * w + 1) == t.add(t.power(W, 2), t.neg(t.mul(t.num(2), W)), t.UNITY)
    first, second = t.Sym(r"\beta_0"), t.Sym(r"\beta_1")
    assert from_sympy(sp.Symbol("beta1") * x[i] + sp.Symbol("beta0")) == t.add(first, t.mul(second, XI))


def test_data_counted_from_zero_is_renumbered():
    assert from_sympy(sp.Sum(x[i], (i, 0, n - 1))) == t.Sum(XI, I, t.UNITY, N)
    assert from_sympy(sp.Sum(Y[i, 0], (i, 0, n - 1))) == t.Sum(YI, I, t.UNITY, N)


def test_a_mean_inside_a_sum_keeps_its_own_index():
    spread = to_sympy(t.Sum(t.power(t.sub(XI, t.Mean(XI, I, t.UNITY, N)), 2), I, t.UNITY, N))
    assert spread.subs(n, 3).doit().subs({x[1]: 0, x[2]: 1, x[3]: 5}) == 14


def test_an_inverse_is_not_cancelled():
    outer = t.mul(XS, t.Transpose(XS))
    assert to_sympy(t.mul(t.inverse(outer), outer)).has(sp.Inverse)


def test_a_float_is_its_decimal():
    assert from_sympy(sp.Float(1.1)) == t.Num(Fraction(11, 10))


def test_assumptions_become_facts():
    v, lam, count = (
        sp.IndexedBase("v", positive=True),
        sp.Symbol("lam", nonnegative=True),
        sp.Symbol("n", positive=True),
    )
    assert facts_of(sp.Sum(v[i] * w, (i, 1, count)) + lam) == (
        t.Relation(t.Sym(r"\lambda"), "≥", t.NOUGHT),
        t.Relation(t.Entry(t.Sym("v", t.Shape.of("n")), (I,)), ">", t.NOUGHT),
    )


def test_a_users_own_symbols_are_used_again():
    loss = sp.Symbol("beta0", real=True) * sp.IndexedBase("x", positive=True)[i]
    assert to_sympy(from_sympy(loss), like=[loss]) == loss


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        (sp.Integral(z, z), "Integral is not supported"),
        (sp.I * z, "not supported"),
        (sp.Sum(1 / i**2, (i, 1, sp.oo)), "Infinity"),
        (sp.Symbol("w", positive=True) - w, "two different"),
        (sp.Eq(w, w), "evaluate=False"),
        ("w + b", "not str"),
        (sp.Symbol("P", commutative=False) * sp.Symbol("Q", commutative=False), "MatrixSymbol"),
    ],
)
def test_what_has_no_term_is_refused(expr, message):
    with pytest.raises(InputError, match=message):
        from_sympy(expr)


def test_a_sum_of_vectors_or_matrices_is_a_matrix_expression():
    rows = t.Entry(t.Sym("X", t.Shape.of(3, 2)), (I,))
    targets = t.Entry(t.Sym("y", t.Shape.of(3)), (I,))
    gram = t.Sum(t.mul(rows, t.Transpose(rows)), I, t.UNITY, t.num(3))
    mean = t.Mean(t.mul(targets, rows), I, t.UNITY, t.num(3))
    expr = to_sympy(t.mul(t.add(gram, t.Identity(t.Dim.of(2))), mean)).as_explicit().doit()
    data, table = sp.ImmutableMatrix([[1, 2], [3, 5], [7, 11]]), sp.MatrixSymbol("X", 3, 2)
    found = expr.subs({y[1]: 1, y[2]: 0, y[3]: 2}).subs(table, data)
    assert found == (data.T * data + sp.eye(2)) * data.T * sp.Matrix([1, 0, 2]) / 3

"""A SymPy expression as a term, in the order a person would write it. What has no term is refused by name."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derive import terms as t
from derive.bridge.order import as_multiplied, as_summed
from derive.bridge.sizes import counted_from_zero, data_shapes, dim_of
from derive.bridge.spelling import term_name
from derive.errors import InputError
from derive.terms import Relation, Shape, Sign, Sym, Term

FUNCTIONS = {name: getattr(sympy, {"abs": "Abs", "arctan": "atan"}.get(name, name)) for name in t.ELEMENTARY}
SIGNS: dict[Sign, Any] = {"=": sympy.Eq, "≠": sympy.Ne, ">": sympy.Gt, "≥": sympy.Ge, "<": sympy.Lt, "≤": sympy.Le}
_FUNCTION_NAMES = {function: name for name, function in FUNCTIONS.items()}
_ASSUMPTIONS: dict[str, Sign] = {
    "positive": ">",
    "negative": "<",
    "nonnegative": "≥",
    "nonpositive": "≤",
    "nonzero": "≠",
}


def from_sympy(expr: Any, symbols: Iterable[Sym] = ()) -> Term | Relation:
    """`symbols` settle the shapes of indexed data that the expression alone leaves open, as a lone x[k] does."""
    expr = _basic(expr)
    reader = _Reader(expr, symbols)
    for sign, kind in SIGNS.items():
        if isinstance(expr, kind):
            return Relation(reader.term(expr.lhs), sign, reader.term(expr.rhs))
    if isinstance(expr, sympy.AppliedPredicate):
        return _predicate(expr, reader.term(expr.arguments[0]))
    return reader.term(expr)


def facts_of(expr: Any, symbols: Iterable[Sym] = ()) -> tuple[Relation, ...]:
    """What the assumptions on an expression's symbols say: `positive=True` is λ > 0, and on indexed data v_i > 0."""
    expr = _basic(expr)
    reader = _Reader(expr, symbols)
    counts = set().union(*[limit.free_symbols for total in expr.atoms(sympy.Sum) for limit in total.limits])
    counts |= {entry.base.label for entry in expr.atoms(sympy.Indexed)}
    subjects = {symbol: reader.term(symbol) for symbol in expr.atoms(sympy.Symbol) - counts if not symbol.is_Dummy}
    for entry in expr.atoms(sympy.Indexed):
        subjects[entry.base] = t.Entry(reader.data(entry.base), tuple(map(Sym, "ij"[: entry.rank])))
    facts = []
    for subject in sorted(subjects, key=str):
        sign = next((sign for word, sign in _ASSUMPTIONS.items() if subject.assumptions0.get(word)), None)
        if sign:
            facts.append(Relation(subjects[subject], sign, t.NOUGHT))
    return tuple(facts)


def _basic(expr: Any) -> Any:
    if isinstance(expr, sympy.MatrixBase):
        return expr.as_immutable()
    if isinstance(expr, sympy.logic.boolalg.BooleanAtom | bool):
        raise InputError(f"SymPy has reduced the claim to {expr} already: write it as Eq(left, right, evaluate=False)")
    if isinstance(expr, int | float | Fraction):
        return sympy.S.One * expr
    if not isinstance(expr, sympy.Basic):
        raise InputError(f"a formula is LaTeX text or a SymPy expression, not {type(expr).__name__}")
    return expr


def _predicate(expr: Any, matrix: Term) -> Relation:
    if expr.function == sympy.Q.symmetric:
        return Relation(matrix, "=", t.Transpose(matrix))
    if expr.function == sympy.Q.positive_definite:
        return Relation(matrix, "≻", t.NOUGHT)
    if expr.function == sympy.Q.invertible:
        return Relation(t.Call("det", matrix), "≠", t.NOUGHT)
    raise InputError(f"{expr} cannot be read: state it as an equation or an inequality")


class _Reader:
    def __init__(self, whole: Any, symbols: Iterable[Sym]) -> None:
        self.settled = {symbol.name: symbol for symbol in symbols if symbol.declared != t.SCALAR}
        self.shapes = data_shapes(whole)
        self.from_zero = counted_from_zero(whole)
        self.named: dict[Sym, Any] = {}
        self.taken = {Sym(term_name(symbol.name)) for symbol in whole.atoms(sympy.Symbol) if not symbol.is_Dummy}
        self.dummies: dict[Any, Sym] = {}

    def term(self, expr: Any) -> Term:
        match expr:
            case sympy.Rational():
                return t.div(t.num(int(expr.p)), t.num(int(expr.q)))
            case sympy.Float():
                text = repr(abs(float(expr))) if expr._prec <= 53 else str(abs(expr))
                number = t.Num(Fraction(text), "" if "e" in text else text.removesuffix(".0"))
                return t.neg(number) if expr < 0 else number
            case sympy.NumberSymbol() if expr in (sympy.E, sympy.pi):
                return t.Const("e" if expr == sympy.E else "pi")
            case sympy.Dummy():
                if expr not in self.dummies:
                    self.dummies[expr] = t.fresh_index({*self.taken, *self.dummies.values()})
                return self.dummies[expr]
            case sympy.Symbol() | sympy.Idx():
                return self._symbol(expr, t.SCALAR)
            case sympy.IndexedBase():
                return self.data(expr)
            case sympy.Indexed():
                shift = int(expr.base in self.from_zero)
                return t.Entry(self.data(expr.base), tuple(self.term(index + shift) for index in expr.indices))
            case MatrixElement():
                return self._element(expr)
            case sympy.Add():
                return t.add(*as_summed([self.term(arg) for arg in expr.args]))
            case sympy.MatrixExpr() | sympy.MatrixBase():
                return self._matrix(expr)
            case sympy.Mul() | sympy.Pow():
                return self._product(expr)
            case sympy.Sum():
                return self._sum(expr.function, list(expr.limits))
            case sympy.Trace() | sympy.Determinant():
                inner = self.term(expr.arg)
                return (
                    inner
                    if inner.shape == t.SCALAR
                    else t.Call("tr" if isinstance(expr, sympy.Trace) else "det", inner)
                )
            case sympy.Derivative():
                return self._derivative(expr)
            case sympy.Subs() if isinstance(inner := self.term(expr.expr), t.Apply):
                pairs = zip(expr.variables, expr.point, strict=True)
                return t.substitute(inner, {self.term(variable): self.term(point) for variable, point in pairs})
            case AppliedUndef():
                return t.Apply(term_name(expr.func.__name__), tuple(map(self.term, expr.args)))
            case sympy.Function() if expr.func in _FUNCTION_NAMES and len(expr.args) == 1:
                return t.Call(_FUNCTION_NAMES[expr.func], self.term(expr.args[0]))
        raise InputError(f"SymPy's {type(expr).__name__} is not supported, in {expr}")

    def data(self, base: Any) -> Sym:
        settled = self.settled.get(term_name(base.name))
        stated = Shape(*[*map(dim_of, base.shape), t.ONE][:2]) if base.shape else Shape.of("n")
        return self._symbol(base, settled.declared if settled else self.shapes.get(base, stated))

    def _symbol(self, source: Any, shape: Shape) -> Sym:
        symbol = Sym(term_name(source.name), shape)
        other = self.named.setdefault(symbol, source)
        if other != source and type(other) is type(source):
            raise InputError(f"two different SymPy symbols, {other} and {source}, would both be written {symbol.name}")
        return symbol

    def _element(self, expr: Any) -> Term:
        matrix = self.term(expr.parent)
        if matrix.shape == t.SCALAR:
            return matrix
        indices = (expr.i,) if matrix.shape.cols == t.ONE else (expr.i, expr.j)
        return t.Entry(matrix, tuple(self.term(index + 1) for index in indices))

    def _product(self, expr: Any) -> Term:
        coefficient, rest = expr.as_coeff_Mul()
        if not expr.is_commutative and not expr.has(sympy.MatrixExpr):
            raise InputError(f"non-commutative symbols are not supported, in {expr}: use MatrixSymbol")
        top, bottom = abs(coefficient).as_numer_denom()
        above, below = [self.term(top)], [self.term(bottom)]
        for factor in sympy.Mul.make_args(rest):
            base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
            if exponent.is_negative and exponent.is_Number:
                below.append(self._power(base, -exponent))
            else:
                above.append(self._power(base, exponent))
        product = _quotient(as_multiplied(above), as_multiplied(below))
        return t.neg(product) if coefficient < 0 else product

    def _power(self, base: Any, exponent: Any) -> Term:
        if exponent == sympy.S.Half:
            return t.Call("sqrt", self.term(base))
        return self.term(base) if exponent == 1 else t.Pow(self.term(base), self.term(exponent))

    def _sum(self, body: Any, limits: list[Any]) -> Term:
        if not limits:
            return self.term(body)
        index, lower, upper = limits.pop()
        inner = sympy.Sum(body, *limits) if limits else body
        if lower == 0 and any(index in entry.args for entry in inner.atoms(sympy.Indexed, MatrixElement)):
            # Terms count from 1, so the sum is renumbered along with its data.
            inner, lower, upper = inner.subs(index, index - 1), lower + 1, upper + 1
        skip = None
        if isinstance(inner, sympy.Piecewise) and len(inner.args) == 2 and inner.args[1] == (0, True):
            value, condition = inner.args[0]
            if isinstance(condition, sympy.Ne) and index in condition.args:
                inner, skip = value, self.term(condition.lhs + condition.rhs - index)
        bound = self.term(index)
        assert isinstance(bound, Sym)
        return t.Sum(self.term(inner), bound, self.term(lower), self.term(upper), skip)

    def _derivative(self, expr: Any) -> Term:
        body = self.term(expr.expr)
        for variable, order in expr.variable_count:
            if not order.is_Integer:
                raise InputError(f"the order of a derivative must be a whole number, in {expr}")
            by = self.term(variable)
            for _ in range(order):
                if isinstance(body, t.Apply) and body.args == (by,):
                    body = t.Apply(body.name, body.args, body.primes + 1)
                else:
                    body = t.Derivative(body, by)
        return body

    def _matrix(self, expr: Any) -> Term:
        match expr:
            case sympy.MatrixBase():
                return t.Matrix(tuple(tuple(map(self.term, row)) for row in expr.tolist()))
            case sympy.BlockMatrix():
                return self._matrix(expr.blocks)
            case sympy.MatrixSymbol():
                return self._symbol(expr, Shape(*map(dim_of, expr.shape)))
            case sympy.MatMul():
                numbers = sympy.Mul(*[arg for arg in expr.args if not arg.is_Matrix])
                return t.mul(self.term(numbers), *[self.term(arg) for arg in expr.args if arg.is_Matrix])
            case sympy.MatPow():
                return t.Pow(self.term(expr.base), self.term(expr.exp))
            case sympy.Transpose():
                return t.transpose(self.term(expr.arg))
            case sympy.Identity():
                return t.UNITY if expr.rows == 1 else t.Identity(dim_of(expr.rows))
            case sympy.ZeroMatrix():
                return t.zero(Shape(*map(dim_of, expr.shape)))
            case sympy.OneMatrix():
                column, row = (t.UNITY if size == 1 else t.Ones(dim_of(size)) for size in expr.shape)
                return t.mul(column, t.transpose(row))
            case sympy.HadamardProduct() if len(expr.args) == 2:
                return t.Hadamard(*map(self.term, expr.args))
            case sympy.DiagMatrix():
                return t.Call("diag", self.term(expr.args[0]))
            case sympy.MatrixSlice() if expr.rows == 1 and expr.colslice == (0, expr.parent.cols, 1):
                return t.Transpose(t.Entry(self.term(expr.parent), (self.term(expr.rowslice[0] + 1),)))
            case ElementwiseApplyFunction():
                match self.term(expr.function.expr):
                    case t.Call(name, Sym()):
                        return t.Call(name, self.term(expr.expr))
        raise InputError(f"SymPy's {type(expr).__name__} is not supported, in {expr}")


def _quotient(above: list[Term], below: list[Term]) -> Term:
    """Σx/n is the mean x̄, and another sum follows its coefficient, as in 1/(2m) Σ…."""
    for at, factor in enumerate(above):
        match factor:
            case t.Sum(t.Entry() as body, index, t.UNITY, upper, None) if upper in below:
                below.remove(upper)
                above[at] = t.Mean(body, index, t.UNITY, upper)
    sums = [factor for factor in above if isinstance(factor, t.Sum)]
    divisor = t.mul(*below)
    if sums and not any(isinstance(part, t.Binder) for part in divisor.walk()):
        return t.mul(t.div(t.mul(*[factor for factor in above if not isinstance(factor, t.Sum)]), divisor), *sums)
    return t.div(t.mul(*above), divisor)

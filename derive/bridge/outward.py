"""A term as an ordinary SymPy expression.

Data is `IndexedBase("x")[i]`, counted from 1, unless the same symbol is also used as a whole vector: then it is a
`MatrixSymbol`, whose entries SymPy counts from 0. A 1×1 product such as xᵀx becomes a number through `Trace`.
Definitions are not put in; that is the kernel's `unfold`.
"""

from collections.abc import Iterable
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from derive import terms as t
from derive.bridge.inward import FUNCTIONS, SIGNS
from derive.bridge.sizes import data_shapes
from derive.bridge.spelling import sympy_name, term_name
from derive.errors import InputError
from derive.terms import Dim, Relation, Sym, Term


def to_sympy(term: Term | Relation, like: Iterable[Any] = ()) -> Any:
    """The symbols of the SymPy expressions in `like` are used again, with their spelling and their assumptions."""
    sides = (term.left, term.right) if isinstance(term, Relation) else (term,)
    writer = _Writer(sides, like)
    written = [writer.expr(side) for side in sides]
    written = [side.xreplace(writer.shaped_bases(sympy.Tuple(*written))) for side in written]
    if not isinstance(term, Relation):
        return written[0]
    left, right = written
    if term.sign == "≻":
        return sympy.Q.positive_definite(left if right == 0 else left - right)
    if term.sign not in SIGNS:
        raise InputError(f"SymPy has no {term.sign}")
    if right == 0 and term.left.shape != t.SCALAR:
        right = sympy.ZeroMatrix(*left.shape)
    return SIGNS[term.sign](left, right, evaluate=False)


class _Writer:
    def __init__(self, sides: Iterable[Term], like: Iterable[Any]) -> None:
        parts = [part for side in sides for part in side.walk()]
        self.in_use = frozenset().union(*[side.free for side in sides])
        self.whole = {inner for part in parts for inner in _used_whole(part)} | set(sides)
        self.bases: dict[Any, Sym] = {}
        self.theirs = {
            (kind, term_name(atom.name)): atom
            for expr in like
            for kind in (sympy.Symbol, sympy.IndexedBase, sympy.MatrixSymbol)
            for atom in expr.atoms(kind)
        }

    def shaped_bases(self, written: Any) -> dict[Any, Any]:
        """A base states its shape only where the sums do not show it, as it then differs from a user's own."""
        shown = data_shapes(written)
        return {
            base: sympy.IndexedBase(
                base.label, shape=self._sizes(symbol.shape)[: 1 if symbol.shape.cols == t.ONE else 2]
            )
            for base, symbol in self.bases.items()
            if shown.get(base, symbol.shape) != symbol.shape and base not in self.theirs.values()
        }

    def expr(self, term: Term) -> Any:
        scalar = term.shape == t.SCALAR
        match term:
            case t.Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case t.Const(name):
                return sympy.E if name == "e" else sympy.pi
            case Sym(name) if scalar:
                return self._named(sympy.Symbol, name)
            case Sym(name, shape):
                return self._named(sympy.MatrixSymbol, name, *self._sizes(shape))
            case t.Entry():
                return self._entry(term)
            case t.Add(terms):
                added = [self.expr(part) for part in terms]
                return (
                    sympy.Add(*added) if scalar else _explicit(sympy.MatAdd(*sorted(added, key=sympy.default_sort_key)))
                )
            case t.Neg(arg):
                return -self.expr(arg) if scalar else _scaled(sympy.S.NegativeOne, [self.expr(arg)])
            case t.Mul(factors):
                return self._product(factors)
            case t.Div(top, bottom):
                return (
                    self.expr(top) / self.expr(bottom) if scalar else _scaled(1 / self.expr(bottom), [self.expr(top)])
                )
            case t.Pow(t.Const("e"), exponent):
                return self.expr(t.Call("exp", exponent))
            case t.Pow(base, exponent):
                below, above = self.expr(base), self.expr(exponent)
                return below**above if scalar else sympy.Inverse(below) if above == -1 else sympy.MatPow(below, above)
            case t.Transpose(arg):
                return self.expr(arg) if scalar else _explicit(sympy.Transpose(self.expr(arg)))
            case t.Hadamard(left, right):
                return (sympy.Mul if scalar else sympy.HadamardProduct)(self.expr(left), self.expr(right))
            case t.Norm(arg) if arg.shape == t.SCALAR:
                return sympy.Abs(self.expr(arg))
            case t.Norm(arg):
                return sympy.sqrt(_explicit(sympy.Trace(self.expr(arg).T * self.expr(arg))))
            case t.Call(name, arg) if name in t.OF_MATRICES:
                operation = {"tr": sympy.Trace, "det": sympy.Determinant, "diag": sympy.DiagMatrix}[name]
                return self.expr(arg) if arg.shape == t.SCALAR else _explicit(operation(self.expr(arg)))
            case t.Call(name, arg):
                return FUNCTIONS[name](self.expr(arg)) if scalar else self.expr(arg).applyfunc(FUNCTIONS[name])
            case t.Apply() if scalar:
                return self._applied(term)
            case t.Binder():
                return self._sum(term)
            case t.Derivative(body, variable):
                return sympy.Derivative(self.expr(body), self.expr(variable))
            case t.Matrix(rows):
                return self._matrix(rows) if not scalar else self.expr(rows[0][0])
            case t.Identity() | t.Ones() | t.Unit() if scalar:
                return sympy.S.One
            case t.Identity(size):
                return sympy.Identity(self._size(size))
            case t.Ones(size):
                return sympy.OneMatrix(self._size(size), 1)
            case t.Zero(shape):
                return sympy.S.Zero if scalar else sympy.ZeroMatrix(*self._sizes(shape))
            case t.Unit(index, size):
                return self._entry(t.Entry(t.Identity(size), (index,)))
        raise InputError(f"SymPy has no form for {term}")

    def _named(self, kind: Any, name: str, *shape: Any) -> Any:
        return self.theirs[kind, name] if (kind, name) in self.theirs else kind(sympy_name(name), *shape)

    def _size(self, size: Dim) -> Any:
        return self.expr(t.count(size))

    def _sizes(self, shape: t.Shape) -> tuple[Any, ...]:
        return tuple(map(self._size, shape))

    def _entry(self, entry: t.Entry) -> Any:
        indices = [self.expr(index) for index in entry.indices]
        if isinstance(entry.base, Sym) and entry.base not in self.whole:
            base = self._named(sympy.IndexedBase, entry.base.name)
            self.bases[base] = entry.base
            return base[tuple(indices)]
        matrix = self.expr(entry.base)
        if entry.base.shape == t.SCALAR:
            return matrix
        if entry.shape != t.SCALAR:
            return sympy.Transpose(sympy.MatrixSlice(matrix, (indices[0] - 1, indices[0]), (0, matrix.cols)))
        if len(indices) == 1:
            indices = [1, indices[0]] if entry.base.shape.rows == t.ONE else [indices[0], 1]
        return MatrixElement(matrix, indices[0] - 1, indices[1] - 1)

    def _product(self, factors: tuple[Term, ...]) -> Any:
        numbers, chain = t.split_product(factors)
        coefficient = sympy.S.One
        for number in numbers:
            if number in factors:
                coefficient *= self.expr(number)
            else:
                coefficient *= _explicit(sympy.Trace(sympy.MatMul(*map(self.expr, number.parts))))
        return _scaled(coefficient, [self.expr(matrix) for matrix in chain]) if chain else coefficient

    def _applied(self, term: t.Apply) -> Any:
        function, args = sympy.Function(sympy_name(term.name)), [self.expr(arg) for arg in term.args]
        if not term.primes:
            return function(*args)
        variable = args[0] if args[0].is_Symbol else sympy.Dummy("t")
        derivative = sympy.Derivative(function(variable), (variable, term.primes))
        return derivative if variable == args[0] else sympy.Subs(derivative, variable, args[0])

    def _sum(self, term: t.Binder) -> Any:
        # SymPy's `subs` and `doit` confuse an index with a namesake outside its sum, so each gets a name of its own.
        outside = self.in_use
        index = t.fresh_index(outside | term.body.free) if term.index in outside else term.index
        self.in_use = outside | {index}
        body = self.expr(t.substitute(term.body, {term.index: index}))
        self.in_use = outside
        bound, lower, upper = map(self.expr, (index, term.lower, term.upper))
        # SymPy's `Sum` is no matrix expression, so a sum of matrices is the matrix of the sums of their entries.
        place = (sympy.Dummy("r"), sympy.Dummy("c"))
        if term.shape != t.SCALAR:
            body = body[tuple(0 if size == t.ONE else at for at, size in zip(place, term.shape, strict=True))]
        if isinstance(term, t.Sum) and term.skip is not None:
            body = sympy.Piecewise((body, sympy.Ne(bound, self.expr(term.skip))), (0, True))
        total = sympy.Sum(body, (bound, lower, upper))
        total = total / (upper - lower + 1) if isinstance(term, t.Mean) else total
        if term.shape == t.SCALAR:
            return total
        return sympy.FunctionMatrix(*self._sizes(term.shape), sympy.Lambda(place, total))

    def _matrix(self, rows: tuple[tuple[Term, ...], ...]) -> Any:
        if all(cell.shape == t.SCALAR for row in rows for cell in row):
            return sympy.ImmutableMatrix([[self.expr(cell) for cell in row] for row in rows])
        return sympy.BlockMatrix([[self._block(cell) for cell in row] for row in rows])

    def _block(self, cell: Term) -> Any:
        return sympy.ImmutableMatrix([self.expr(cell)]) if cell.shape == t.SCALAR else self.expr(cell)


def _used_whole(term: Term) -> tuple[Term, ...]:
    return term.parts[1:] if isinstance(term, t.Entry) and term.shape == t.SCALAR else term.parts


def _scaled(coefficient: Any, matrices: list[Any]) -> Any:
    # `MatMul` keeps the factors as they are, where `*` would cancel (b bᵀ)⁻¹ b bᵀ.
    factors = [factor for matrix in matrices for factor in sympy.MatMul.make_args(matrix)]
    return _explicit(sympy.MatMul(*([] if coefficient == 1 else [coefficient]), *factors))


def _explicit(operation: Any) -> Any:
    """Carries out an operation on explicit matrices, which is how SymPy's users know them."""
    operands = [arg for arg in operation.args if arg.is_Matrix]
    return operation.doit(deep=False) if all(isinstance(arg, sympy.MatrixBase) for arg in operands) else operation

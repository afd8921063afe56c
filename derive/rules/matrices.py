"""The rules for matrices that are written out entry by entry, or block by block."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive import terms as t
from derive.rules import proposals
from derive.rules.algebra import collected, meaning
from derive.rules.monomials import addends, monomial, product, total
from derive.rules.rule import innermost, rule
from derive.terms import SCALAR, Context, Sym, Term

_LARGEST_ORDER = 4


def column(entries: Sequence[Term]) -> Term:
    """The entries one above the other; a single one stands for itself."""
    return t.Matrix(tuple((entry,) for entry in entries)) if len(entries) > 1 else entries[0]


def grid(rows: Sequence[Sequence[Term]]) -> Term:
    return t.Matrix(tuple(map(tuple, rows))) if len(rows) > 1 or len(rows[0]) > 1 else rows[0][0]


def _square(term: Term, context: Context) -> t.Matrix | None:
    """A small square matrix of numbers, given as it is or by its name."""
    matrix = meaning(term, context) if isinstance(term, t.Sym) else term
    if isinstance(matrix, t.Matrix) and all(cell.shape == SCALAR for cell in matrix.parts):
        return matrix if len(matrix.rows) == len(matrix.rows[0]) <= _LARGEST_ORDER else None
    return None


@rule
def determinant(term: Term, context: Context) -> Term:
    """det [a b; c d] = ad − bc"""

    def local(part: Term) -> Term | None:
        if isinstance(part, t.Call) and part.name == "det" and (matrix := _square(part.arg, context)):
            return proposals.determinant(matrix.rows)
        return None

    return innermost(term, local)


@rule
def inverse(term: Term, context: Context) -> Term:
    """[a b; c d]⁻¹ = [d −b; −c a] / det"""

    def local(part: Term) -> Term | None:
        if isinstance(part, t.Pow) and t.number_in(part.exponent) == -1 and (matrix := _square(part.base, context)):
            return t.mul(t.div(t.UNITY, t.Call("det", part.base)), proposals.adjugate(matrix.rows))
        return None

    return innermost(term, local)


@rule
def multiply(term: Term, context: Context) -> Term:
    """[a b] [c; d] = ac + bd, row by column, with sums and transposes entry by entry"""

    def entry(row: Sequence[Term], col: Sequence[Term]) -> Term:
        parts = [monomial(left) * monomial(right) for left, right in zip(row, col, strict=True)]
        joined = collected(parts, context)
        return total(sorted(joined, key=lambda part: part.coefficient < 0), t.mul(row[0], col[0]).shape)

    def times(left: Term, right: Term) -> Term | None:
        if SCALAR in (left.shape, right.shape) or not (isinstance(left, t.Matrix) or isinstance(right, t.Matrix)):
            return None
        left, right = [each if isinstance(each, t.Matrix) else t.Matrix(((each,),)) for each in (left, right)]
        if [cell.shape.cols for cell in left.rows[0]] != [row[0].shape.rows for row in right.rows]:
            return None
        return grid([[entry(row, col) for col in zip(*right.rows, strict=True)] for row in left.rows])

    def local(part: Term) -> Term | None:
        match part:
            case t.Transpose(t.Matrix(rows)):
                return t.Matrix(tuple(tuple(map(t.transpose, col)) for col in zip(*rows, strict=True)))
            case t.Pow(t.Norm(t.Matrix() as matrix), exponent) if t.number_in(exponent) == 2:
                squares = [t.power(cell if cell.shape == SCALAR else t.Norm(cell), 2) for cell in matrix.parts]
                return t.add(*squares)
            case t.Add(terms) if len(matrices := [m for each in terms if (m := _scaled(each))]) == len(terms):
                if len({tuple(cell.shape for cell in matrix.parts) for matrix in matrices}) == 1:
                    joined = [zip(*lines, strict=True) for lines in zip(*[m.rows for m in matrices], strict=True)]
                    return grid([[_joined(cells, context) for cells in row] for row in joined])
            case t.Mul(factors):
                done = [factors[0]]
                for factor in factors[1:]:
                    both = times(done[-1], factor)
                    done[-1:] = [done[-1], factor] if both is None else [both]
                return t.mul(*done) if len(done) < len(factors) else None
        return None

    return innermost(term, local)


def _joined(cells: Sequence[Term], context: Context) -> Term:
    return total(collected([part for cell in cells for part in addends(cell)], context), cells[0].shape)


def _scaled(term: Term) -> t.Matrix | None:
    whole = monomial(term)
    if len(whole.chain) != 1 or not isinstance(matrix := whole.chain[0], t.Matrix):
        return None
    return matrix.map(lambda cell: product(replace(whole, chain=()).term, cell))


@rule
def scale(term: Term, context: Context) -> Term:
    """c [a; b] = [ca; cb]"""
    return innermost(term, lambda part: _scaled(part) if isinstance(part, t.Mul | t.Div | t.Neg) else None)


@rule
def identity(term: Term, context: Context) -> Term:
    """[1 0; 0 1] = I"""

    def local(part: Term) -> Term | None:
        if isinstance(part, t.Matrix) and _square(part, context):
            wanted = [t.num(j == k) for j in range(len(part.rows)) for k in range(len(part.rows))]
            return t.Identity(part.shape.rows) if list(part.parts) == wanted else None
        return None

    return innermost(term, local)


@rule
def as_sums(term: Term, context: Context) -> Term:
    """aᵀb = Σ aᵢ bᵢ"""
    return with_sums(term, lambda _: True)


def with_sums(term: Term, chosen: Callable[[Term], bool]) -> Term:
    """Writes the chosen products of two vectors, and squared norms, as sums over their entries."""
    index = t.fresh_index({part for part in term.walk() if isinstance(part, Sym)})

    def local(part: Term) -> Term | None:
        match part:
            case t.Mul((t.Transpose(left), right)) if part.shape == SCALAR:
                pair = [left, right]
            case t.Pow(t.Norm(vector), exponent) if t.number_in(exponent) == 2 and vector.shape.cols == t.ONE:
                pair = [vector, vector]
            case _:
                return None
        if not chosen(part):
            return None
        body, count = product(*[_entry(vector, index) for vector in pair]), t.count(pair[0].shape.rows)
        return count if body == t.UNITY else t.Sum(body, index, t.UNITY, count)

    return innermost(term, local)


def _entry(vector: Term, index: Sym) -> Term:
    match vector:
        case _ if vector.shape == SCALAR:
            return vector
        case t.Ones():
            return t.UNITY
        case t.Apply(_, (arg,)) if arg.shape == vector.shape:
            return replace(vector, args=(_entry(arg, index),), result=SCALAR)
        case t.Add() | t.Neg() | t.Div() | t.Call() | t.Pow(t.Const()):
            return vector.map(lambda part: _entry(part, index))
        case t.Hadamard(left, right):
            return t.mul(_entry(left, index), _entry(right, index))
        case t.Mul(factors):
            numbers, (first, *rest) = t.split_product(factors)
            if not rest or isinstance(first, Sym):
                entry = t.mul(t.Transpose(t.Entry(first, (index,))), *rest) if rest else _entry(first, index)
                return t.mul(*numbers, entry)
    return t.Entry(vector, (index,))

"""The shape of each kind of term, or why it has none. Unknown shapes are the reader's business."""

from __future__ import annotations

from collections.abc import Sequence

from derive.terms import tree as t
from derive.terms.shapes import ONE, SCALAR, Dim, Misfit, Shape


def shape_of(term: t.Term) -> Shape:
    match term:
        case t.Sym(_, shape) | t.Zero(shape):
            return shape
        case t.Num() | t.Const():
            return SCALAR
        case t.Mul(factors):
            chain = split_product(factors)[1]
            return Shape(chain[0].shape.rows, chain[-1].shape.cols) if chain else SCALAR
        case t.Add() | t.Hadamard():
            first = term.parts[0].shape
            for other in term.parts[1:]:
                if other.shape != first:
                    raise Misfit(f"{_sized(term.parts[0])}, but {_sized(other)}")
            return first
        case t.Neg(arg) | t.Binder(arg):
            return arg.shape
        case t.Entry(base, indices):
            return Shape(base.shape.cols, ONE) if len(indices) == 1 and base.shape.rows != ONE else SCALAR
        case t.Div(top, bottom):
            _require(bottom.shape == SCALAR, bottom, "nothing can be divided by it")
            return top.shape
        case t.Pow(base, exponent):
            if isinstance(base, t.Const):
                return exponent.shape
            _require(exponent.shape == SCALAR, exponent, "it is no exponent")
            _require(base.shape.is_square, base, "only a square matrix has an inverse or a power")
            return base.shape
        case t.Transpose(arg):
            return arg.shape.transposed
        case t.Norm(arg):
            _ = arg.shape
            return SCALAR
        case t.Call("tr" | "det", arg):
            _require(arg.shape.is_square, arg, "only a square matrix has a trace or a determinant")
            return SCALAR
        case t.Call("diag", arg):
            _require(arg.shape.cols == ONE, arg, "diag takes a vector")
            return Shape(arg.shape.rows, arg.shape.rows)
        case t.Call(_, arg):
            return arg.shape
        case t.Apply(_, args, _, result):
            _ = [arg.shape for arg in args]
            return result
        case t.Derivative(body, variable):
            if SCALAR in (body.shape, variable.shape):
                return variable.shape if body.shape == SCALAR else body.shape
            _require(body.shape.cols == variable.shape.cols == ONE, body, f"its derivative by {variable} is no matrix")
            return Shape(variable.shape.rows, body.shape.rows)
        case t.Matrix(rows):
            return _block_shape(rows)
        case t.Identity(size):
            return Shape(size, size)
        case t.Ones(size) | t.Unit(_, size):
            return Shape(size, ONE)
    return term.parts[0].shape


def split_product(factors: Sequence[t.Term]) -> tuple[list[t.Term], list[t.Term]]:
    """The factors that are numbers, a run such as xᵀx counted as one, and the matrices that remain, in order."""
    numbers: list[t.Term] = []
    runs: list[list[t.Term]] = []
    for factor in factors:
        if factor.shape == SCALAR:
            numbers.append(factor)
        elif runs and runs[-1][-1].shape.cols == factor.shape.rows:
            runs[-1].append(factor)
            if runs[-1][0].shape.rows == ONE == factor.shape.cols:
                numbers.append(t.Mul(tuple(runs.pop())))
        else:
            runs.append([factor])
    if len(runs) > 1:
        raise Misfit(f"{_sized(runs[0][-1])} and {_sized(runs[1][0])}, so they cannot be multiplied")
    return numbers, runs[0] if runs else []


def _block_shape(rows: Sequence[Sequence[t.Term]]) -> Shape:
    widths = [cell.shape.cols for cell in rows[0]]
    for row in rows:
        if [cell.shape.cols for cell in row] != widths or len({cell.shape.rows for cell in row}) > 1:
            raise Misfit("the rows and columns of a matrix do not line up")
    return Shape(Dim.total(row[0].shape.rows for row in rows), Dim.total(widths))


def _sized(term: t.Term) -> str:
    return f"{term} is {'a number' if term.shape == SCALAR else term.shape}"


def _require(fits: bool, term: t.Term, rule: str) -> None:
    if not fits:
        raise Misfit(f"{_sized(term)}: {rule}")

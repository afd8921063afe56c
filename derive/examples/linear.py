"""Solves normal equations that have become numbers, line by line as on a blackboard: determinant, inverse, answer."""

from fractions import Fraction

import numpy as np

from derive import terms as t
from derive.derivation import System
from derive.errors import InputError
from derive.examples.givens import number
from derive.examples.numerals import Exact, exact, is_long, literal, numbers_in
from derive.examples.page import Page
from derive.examples.sample import Sample
from derive.examples.substitution import looked_up, work_out
from derive.steps import phrase
from derive.terms import Relation, Term


def solve(page: Page, system: System) -> Exact:
    """Returns the solution of two or more equations with rational sides."""
    sample = page.sample
    sides = [side for side in (system.matrix, system.right) if side.shape.rows.letters and not isinstance(side, t.Sym)]
    if sides:
        page.say("example.products")
    for side in sides:
        _multiply_out(page, side)
    matrix, right = number(sample, system.matrix), number(sample, system.right)
    page.say("example.equations")
    page.impose(Relation(t.mul(system.matrix, system.unknowns), "=", system.right))
    equations = Relation(t.mul(matrix, sample.sized(system.unknowns)), "=", right)
    # Two systems are the same if their augmented matrices are, which is plain arithmetic.
    augmented = Relation(t.Matrix(((system.matrix, system.right),)), "=", t.Matrix(((matrix, right),)))
    page.step("numbers", equations, sample.judge(augmented), phrase("example.reason.numbers"))
    return _inverted(page, equations, matrix, sample.sized(system.unknowns))


def _multiply_out(page: Page, side: Term) -> None:
    """XᵀX comes before XᵀX + λI."""
    for part in looked_up(side):
        if sum(factor.shape != t.SCALAR for factor in part.parts) > 1:
            page.equalities(part, (number(page.sample, part), "products"))
    if isinstance(side, t.Add):
        work_out(page, side, side)


def _inverted(page: Page, equations: Relation, matrix: Term, unknowns: Term) -> Exact:
    assert isinstance(matrix, t.Matrix)
    decimal = page.sample.in_decimals
    cells, right = numbers_in(matrix), numbers_in(equations.right)
    determinant = _determinant(cells)
    if not determinant:
        raise InputError("on this data the normal equations are singular, so they have no unique solution")
    adjugate = page.sample.numbers(t.inverse(matrix)) * determinant
    written = literal(exact(determinant), decimal)

    page.say("example.invert")
    page.equalities(t.Call("det", matrix), *_expansion(matrix, decimal), (written, "arithmetic"))
    scale = t.Div(t.UNITY, written)
    inverse = t.Mul((scale, literal(adjugate, decimal)))
    page.equalities(t.inverse(matrix), (inverse, "swap" if len(cells) == 2 else "adjugate"))

    page.say("example.multiply")
    product, reason = t.Mul((*inverse.factors, equations.right)), phrase("example.reason.inverse")
    page.deduce(Relation(unknowns, "=", product), [(inverse, equations)], "solve", reason, main=False)
    solution = np.asarray(adjugate.dot(right) / determinant)
    links = [(t.Mul((scale, literal(adjugate.dot(right), decimal))), "products"), (literal(solution), "reduce")]
    page.equalities(product, *links[: 1 if is_long(solution) else 2], begun=True)
    if is_long(solution):
        work_out(page, unknowns, literal(solution))
    return solution


def _expansion(matrix: t.Matrix, decimal: bool) -> list[tuple[Term, str]]:
    """The line of working for a determinant, where a student would write one."""
    if len(matrix.rows) == 2:
        (a, b), (c, d) = matrix.rows
        return [(t.Add((t.Mul((a, d)), t.Neg(t.Mul((b, c))))), "determinant")]
    if len(matrix.rows) > 3:
        return []
    minors = [_determinant(np.delete(numbers_in(matrix)[1:], k, axis=1)) for k in range(3)]
    first, second, third = (
        t.Mul((cell, literal(exact(minor), decimal))) for cell, minor in zip(matrix.rows[0], minors, strict=True)
    )
    return [(t.Add((first, t.Neg(second), third)), "cofactors")]


def _determinant(cells: Exact) -> Fraction:
    found: Fraction = Sample({}, t.Context()).numbers(t.Call("det", literal(cells)))[0, 0]
    return found

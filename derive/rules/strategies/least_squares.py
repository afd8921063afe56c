"""The route from a quadratic loss to its minimiser: derivatives, normal equations, their solution, and the minimum."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

from derive import terms as t
from derive.derivation import System
from derive.errors import TooLarge
from derive.rules.equations import NotLinear, Row, negated, opened, row_of, scaled
from derive.rules.matrices import column, grid
from derive.rules.monomials import total
from derive.rules.proof import Proof
from derive.rules.strategies.centring import Centring, tags
from derive.rules.strategies.degenerate import no_minimum
from derive.rules.strategies.derivatives import gradient_of
from derive.rules.strategies.minimum import Comparison
from derive.rules.strategies.normal_equations import NormalEquations
from derive.rules.strategies.pivots import Indefinite, Singular
from derive.rules.strategies.problem import Problem
from derive.rules.strategies.solving import Equation, Solver, outer_sums
from derive.rules.strategies.squares import Quadratic, assume_weights, quadratic
from derive.rules.strategies.substitution import Substitution
from derive.steps import Phrase, phrase
from derive.terms import SCALAR, Sym, Term

Route = Literal["matrix", "elimination"]
"""A straight line is solved through its 2×2 matrix unless told otherwise. Other fits eliminate their intercept."""
_MOST_IN_SUMS = 5


def least_squares(proof: Proof, problem: Problem, route: Route = "matrix") -> dict[Sym, Term]:
    """Returns the minimiser, and records it in the proof with the equations that it solves."""
    parameters = problem.parameters
    if len(parameters) > _MOST_IN_SUMS and outer_sums(problem.body):
        raise TooLarge(f"a loss in sums can have {_MOST_IN_SUMS} parameters: write more as one vector, as in X w")
    loss = quadratic(problem.body, parameters)
    definite = assume_weights(proof, loss)
    declared = proof.context
    proof.section("partials" if len(parameters) > 1 else "derivative" if parameters[0].shape == SCALAR else "gradient")
    gradient = gradient_of(proof, problem)
    scale = loss.scale.term if definite else _content(gradient, parameters)
    zeros = {each: scaled(rate, t.div(t.UNITY, scale)) for each, rate in zip(parameters, gradient, strict=True)}
    centring = Centring.of(proof, loss, parameters) if definite else None
    solver = Solver(proof, definite, tags(loss.main, parameters, centring.intercept if centring else None))
    solver.dependent = _dependence(proof, loss, parameters) if definite else None
    normal = NormalEquations(solver, problem, zeros, scale, is_fit=loss.main is not None)
    rows: dict[Sym, Row] = {}
    try:
        with suppress(NotLinear):
            rows = {parameter: row_of(zero, parameters, proof.context) for parameter, zero in zeros.items()}
        if not rows:
            Substitution.of(zeros, proof.context).solve(solver, normal.divided())
        elif centring is None:
            solver.solve(normal.split(rows))
        elif route == "matrix" and centring.is_plain_line(loss):
            centring.by_matrix(solver, normal.split(rows))
        else:
            equations = {each: Equation(rows[each], *zero) for each, zero in normal.divided().items()}
            centring.by_elimination(solver, problem, equations, scale)
    except (Singular, Indefinite) as failure:
        raise no_minimum(problem, rows, proof.context, definite, isinstance(failure, Indefinite)) from None
    solved, comparison = proof.context, Comparison(proof, problem, scale, solver.values)
    if definite:
        comparison.by_squares(loss, declared, solver.reduced)
    else:
        comparison.by_completing(solver.squares, solved)
    proof.record(kind="minimum", results=tuple((parameter, solver.values[parameter]) for parameter in parameters))
    _record_system(proof, rows, scale)
    record_model(proof, problem)
    return solver.values


def _content(gradient: Sequence[Term], parameters: Sequence[Sym]) -> Term:
    """The 2 that all terms in the parameters share, if they do."""
    parts = [
        part for rate in gradient for part in opened(rate, parameters) if not part.term.free.isdisjoint(parameters)
    ]
    return t.num(2 if parts and all(part.coefficient % 2 == 0 for part in parts) else 1)


def _dependence(proof: Proof, loss: Quadratic, parameters: Sequence[Sym]) -> Phrase | None:
    """A single sum of squares is singular exactly when what the parameters multiply is linearly dependent."""
    if len(loss.squares) != 1 or loss.squares[0].binder is None or any(p.shape != SCALAR for p in parameters):
        return None
    if not proof.knows(loss.squares[0].weight.term, ">"):
        return None
    row = row_of(loss.squares[0].residual, parameters, t.Context(), sums=False)
    basis = [row.coefficient(parameter) for parameter in parameters]
    return phrase("zero.dependent", basis=tuple(negated(each) if isinstance(each, t.Neg) else each for each in basis))


def _record_system(proof: Proof, rows: Mapping[Sym, Row], scale: Term) -> None:
    if not rows or any(row.behind for row in rows.values()):
        return
    cells = [[row.coefficient(unknown) for unknown in rows] for row in rows.values()]
    matrix, right = grid(cells), column([row.right for row in rows.values()])
    proof.record(system=System(matrix, column(list(rows)), right))
    if all(unknown.shape.cols == t.ONE for unknown in rows) and matrix.shape.rows == right.shape.rows:
        proof.record(hessian=grid([[scaled(cell, scale) for cell in row] for row in cells]))


def record_model(proof: Proof, problem: Problem) -> None:
    """Notes the fitted value and the response, where the loss compares the two."""
    parameters = problem.parameters
    square = quadratic(problem.body, parameters).main
    parts = opened(square.residual, parameters, sums=False) if square else []
    fitted = [part for part in parts if not part.term.free.isdisjoint(parameters)]
    observed = [part for part in parts if part not in fitted]
    if observed and observed[0].coefficient > 0:
        proof.record(model=total(-part for part in fitted), response=total(observed))
    elif observed:
        proof.record(model=total(fitted), response=total(-part for part in observed))

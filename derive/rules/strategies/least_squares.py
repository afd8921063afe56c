"""The route from a quadratic loss to its minimiser: derivatives, normal equations, their solution, and the minimum."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from derive import terms as t
from derive.derivation import System
from derive.rules import algebra
from derive.rules.equations import Row, negated, opened, row_of, scaled
from derive.rules.matrices import column, grid
from derive.rules.monomials import addends, total
from derive.rules.proof import Proof
from derive.rules.strategies.centring import Centring, tags
from derive.rules.strategies.degenerate import no_minimum
from derive.rules.strategies.derivatives import gradient_of
from derive.rules.strategies.minimum import Comparison
from derive.rules.strategies.pivots import Indefinite, Singular
from derive.rules.strategies.problem import Problem
from derive.rules.strategies.solving import Equation, Solver, outer_sums
from derive.rules.strategies.squares import Quadratic, assume_weights, quadratic
from derive.steps import Phrase, phrase
from derive.terms import SCALAR, Relation, Sym, Term

Route = Literal["matrix", "elimination"]
"""A straight line is solved through its 2×2 matrix unless told otherwise. Other fits eliminate their intercept."""


def least_squares(proof: Proof, problem: Problem, route: Route = "matrix") -> dict[Sym, Term]:
    """Returns the minimiser, and records it in the proof with the equations that it solves."""
    parameters = problem.parameters
    loss = quadratic(problem.body, parameters)
    definite = assume_weights(proof, loss)
    declared = proof.context
    scale = (loss.scale if definite else replace(loss.scale, powers=())).term
    proof.section("partials" if len(parameters) > 1 else "derivative" if parameters[0].shape == SCALAR else "gradient")
    gradient = gradient_of(proof, problem)
    zeros = {each: scaled(rate, t.div(t.UNITY, scale)) for each, rate in zip(parameters, gradient, strict=True)}
    rows = {parameter: row_of(zero, parameters, proof.context) for parameter, zero in zeros.items()}
    main = loss.main
    centring = Centring.of(proof, loss, parameters) if definite else None
    by_matrix = centring is not None and route == "matrix" and centring.is_plain_line(loss)
    solver = Solver(proof, definite, tags(main, parameters, centring.intercept if centring else None))
    solver.dependent = _dependence(loss, parameters) if definite else None
    try:
        several = "s" if len(parameters) > 1 else ""
        proof.section(f"normal-equation{several}" if main else "stationary")
        equations = _normal_equations(solver, problem, zeros, rows, scale, split=by_matrix or centring is None)
        proof.section("solutions" if several else "solution")
        if centring is None:
            solver.solve(equations)
        elif by_matrix:
            centring.by_matrix(solver, equations)
        else:
            centring.by_elimination(solver, problem, equations, scale)
    except (Singular, Indefinite) as failure:
        raise no_minimum(problem, rows, proof.context, definite, isinstance(failure, Indefinite)) from None
    solved, comparison = proof.context, Comparison(proof, problem, scale, solver.values)
    if definite:
        comparison.by_squares(loss, declared)
    else:
        comparison.by_completing(solver.squares, solved)
    proof.record(kind="minimum", results=tuple((parameter, solver.values[parameter]) for parameter in parameters))
    _record_system(proof, rows, scale)
    record_model(proof, problem)
    return solver.values


def _normal_equations(
    solver: Solver, problem: Problem, zeros: Mapping[Sym, Term], rows: Mapping[Sym, Row], scale: Term, split: bool
) -> dict[Sym, Equation]:
    """Sets each derivative to zero and divides it by the scale. With `split`, the unknowns are then moved left."""
    proof, parameters = solver.proof, problem.parameters
    kind = {1: "one" if parameters[0].shape == SCALAR else "gradient", 2: "both"}.get(len(parameters), "all")
    proof.say(f"normal.vanish-{kind}")
    equations = {}
    for parameter, zero in zeros.items():
        imposed = proof.impose(Relation(problem.rate(parameter), "=", t.zero(zero.shape)), phrase("reason.set-to-zero"))
        if not outer_sums(zero):
            reason = phrase("reason.divide-and-move" if scale != t.UNITY else "reason.move", factor=scale)
            equations[parameter] = solver.shown(
                rows[parameter], [(t.div(t.UNITY, scale), imposed)], "rearrange", reason
            )
            continue
        sign = -1 if addends(zero)[0].coefficient < 0 else 1
        factor = t.mul(t.num(sign), scale)
        divided = Relation(zero if sign > 0 else negated(zero), "=", t.zero(zero.shape))
        label = "" if split else proof.label()
        multiplier = algebra.tidied(t.div(t.UNITY, factor))
        proof.deduce(divided, [(multiplier, imposed)], "divide", _dividing(factor), label=label, main=not split)
        equations[parameter] = Equation(rows[parameter], divided, label, sign)
        if split and len(parameters) <= 2 and _is_short(rows):
            equations[parameter] = _split(solver, equations[parameter], parameters)
    pending = {parameter: each for parameter, each in equations.items() if each.written != each.row.equation}
    if split and pending:
        named = solver.named(rows)
        proof.say("normal.split")
        for parameter, each in pending.items():
            reason = phrase("reason.split-and-move")
            equations[parameter] = solver.shown(named[parameter], each.times(t.UNITY), "split", reason)
    return equations


def _dividing(factor: Term) -> Phrase:
    if factor == t.UNITY:
        return phrase("reason.first")
    upside_down = algebra.tidied(t.div(t.UNITY, factor))
    if not any(isinstance(part, t.Div) for part in upside_down.walk()):
        return phrase("reason.multiply-by", factor=upside_down)
    return phrase("reason.divide-by", factor=factor)


def _is_short(rows: Mapping[Sym, Row]) -> bool:
    """Whether the sums can stay as they are: in a single equation, or where one of the entries is just a count."""
    return len(rows) == 1 or any(not outer_sums(row.coefficient(own)) for own, row in rows.items())


def _split(solver: Solver, equation: Equation, parameters: Sequence[Sym]) -> Equation:
    spread = Relation(total(opened(equation.written.left, parameters)), "=", equation.written.right)
    if spread.left != equation.written.left:
        solver.proof.deduce(spread, [(t.UNITY, equation.written)], "split", main=False)
    return solver.shown(equation.row, [(t.num(equation.sign), spread)], "rearrange", phrase("reason.move"))


def _dependence(loss: Quadratic, parameters: Sequence[Sym]) -> Phrase | None:
    """A single sum of squares is singular exactly when what the parameters multiply is linearly dependent."""
    if len(loss.squares) != 1 or loss.squares[0].binder is None or any(p.shape != SCALAR for p in parameters):
        return None
    row = row_of(loss.squares[0].residual, parameters, t.Context(), sums=False)
    basis = [row.coefficient(parameter) for parameter in parameters]
    return phrase("zero.dependent", basis=tuple(negated(each) if isinstance(each, t.Neg) else each for each in basis))


def _record_system(proof: Proof, rows: Mapping[Sym, Row], scale: Term) -> None:
    if any(row.behind for row in rows.values()):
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

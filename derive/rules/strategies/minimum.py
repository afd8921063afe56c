"""Shows that the solution of the normal equations is the minimum: elsewhere the loss is larger by a sum of squares."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from derive import terms as t
from derive.rules.algebra import tidied
from derive.rules.monomials import product
from derive.rules.proof import Proof
from derive.rules.strategies.problem import Problem
from derive.rules.strategies.squares import Quadratic, Square, change_of
from derive.steps import phrase
from derive.terms import SCALAR, Sym, Term


@dataclass(frozen=True)
class Completed:
    """One square found by elimination: weight · form², or formᵀ weight form. The form is linear in the parameters."""

    weight: Term
    form: Term


def show_minimum(proof: Proof, problem: Problem, loss: Quadratic, solution: Mapping[Sym, Term]) -> None:
    """For a loss that is a sum of squares as it stands."""
    best, steps = _name_solution(proof, problem, solution)
    shifted, crosses, gains = [], [], []
    for square in loss.squares:
        residual, (change, falls) = t.substitute(square.residual, best), change_of(square.residual, steps)
        if square is loss.squares[0] and isinstance(residual, t.Add) and len(residual.free) > len(best):
            residual, change = _name_residual(proof, square, residual, change)
        shifted.append(square.of(t.Add((residual, t.Neg(change) if falls else change))))
        cross = square.cross(change, residual) if change.shape != SCALAR else square.cross(residual, change)
        crosses.append(t.neg(cross) if falls else cross)
        gains.append(square.of(change))
    lowest = problem.at(*[best[parameter] for parameter in problem.parameters])
    proof.say("minimum.compare", parameters=problem.parameters)
    line = proof.chain(problem.head)
    if not loss.linear:
        line.to(t.add(*shifted), "shift")
    crosses += [t.neg(change) if falls else change for change, falls in (change_of(e, steps) for e in loss.linear)]
    line.to(t.add(lowest, *crosses, *gains), "expand", phrase("reason.expand-squares"))
    line.to(t.add(lowest, *gains), "stationary")
    line.to(lowest, "squares", sign="≥")
    proof.say("minimum.unique", name=problem.name)


def show_completed(
    proof: Proof, problem: Problem, solution: Mapping[Sym, Term], scale: Term, squares: Sequence[Completed]
) -> None:
    """For any other quadratic, whose squares were completed while its equations were solved."""
    best, steps = _name_solution(proof, problem, solution)
    gains = []
    for square in squares:
        form = t.substitute(square.form, steps)
        if form.shape == SCALAR:
            gains.append(t.mul(product(scale, square.weight), t.power(form, 2)))
        else:
            inner = t.mul(t.transpose(form), square.weight, form)
            gains.append(t.mul(tidied(scale), inner if inner.shape == SCALAR else t.Call("tr", inner)))
    lowest = problem.at(*[best[parameter] for parameter in problem.parameters])
    proof.say("minimum.complete")
    line = proof.chain(problem.head).to(t.add(lowest, *gains), "complete-squares")
    line.to(lowest, "squares", phrase("reason.positive-pivots"), sign="≥")
    proof.say("minimum.unique", name=problem.name)


def _name_solution(
    proof: Proof, problem: Problem, solution: Mapping[Sym, Term]
) -> tuple[dict[Sym, Term], dict[Sym, Term]]:
    """The name of each parameter's best value, and the step from that to the parameter."""
    proof.section("minimum")
    best: dict[Sym, Term] = {each: hatted(proof, each) for each in problem.parameters}
    proof.say("minimum.name", names=tuple(best.values()))
    for parameter, value in solution.items():
        name = best[parameter]
        assert isinstance(name, Sym)
        proof.define(name, t.substitute(value, best))
    return best, {parameter: t.Add((parameter, t.Neg(name))) for parameter, name in best.items()}


def hatted(proof: Proof, symbol: Sym, accent: str = "hat") -> Sym:
    """The symbol under an accent, or with a star if that is taken."""
    parts = re.fullmatch(r"(\\[A-Za-z]+|[A-Za-z])(_.*)?", symbol.name)
    wanted = [rf"\{accent}{{{parts[1]}}}{parts[2] or ''}"] if parts else []
    wanted += [f"{symbol.name}^{{*}}"] if "^" not in symbol.name and accent == "hat" else []
    return Sym(proof.name(*wanted), symbol.shape, symbol.font)


def _name_residual(proof: Proof, square: Square, residual: Term, change: Term) -> tuple[Term, Term]:
    """Letters for the residual at the solution and, point by point, for the change in it."""
    if square.binder is None:
        proof.say("minimum.residual")
        return proof.abbreviate(proof.letter("r" if residual.shape.cols == t.ONE else "R"), residual), change
    if residual.shape != SCALAR or square.binder.lower != t.UNITY or not isinstance(square.binder.upper, Sym):
        return residual, change
    style = next((part.style for part in residual.walk() if isinstance(part, t.Entry)), "sub")
    shape, index = t.Shape.of(square.binder.upper.name), (square.binder.index,)
    names = [t.Entry(Sym(proof.letter(letter), shape), index, "sup" if style == "sup" else "sub") for letter in "rd"]
    proof.say("minimum.residuals", residual=names[0], change=names[1])
    proof.define(names[0], residual)
    proof.define(names[1], change)
    return names[0], names[1]

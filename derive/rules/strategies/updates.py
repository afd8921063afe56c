"""The updates of Newton's method and of gradient descent, derived for one formula. Running them is for `numeric`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive import terms as t
from derive.errors import InputError
from derive.rules import algebra, matrices
from derive.rules.calculus import degree
from derive.rules.equations import scaled
from derive.rules.matrices import column
from derive.rules.proof import Chain, Proof
from derive.rules.rule import size
from derive.rules.strategies.derivatives import stacked
from derive.rules.strategies.pivots import Singular, require
from derive.rules.strategies.problem import Problem
from derive.rules.strategies.solving import reciprocal
from derive.steps import phrase
from derive.terms import SCALAR, Relation, Sym, Term

_WIDEST_UPDATE = 60
"""In signs. A longer update is left in terms of the derivatives above it."""


@dataclass(frozen=True)
class Iterates:
    """The names of the parameters now and after one step, such as xₖ and xₖ₊₁."""

    parameters: tuple[Sym, ...]
    now: tuple[Sym, ...]
    then: tuple[Sym, ...]

    @staticmethod
    def of(proof: Proof, parameters: Sequence[Sym]) -> "Iterates":
        first = parameters[0]
        if len(parameters) == 1 and not set(first.name) & set("_^"):
            k = next((letter for letter in "kts" if proof.taken.isdisjoint({letter, f"{first.name}_{letter}"})), "")
            now, then = [(replace(first, name=f"{first.name}_{count}"),) for count in (k, f"{{{k}+1}}")]
            if k:
                return Iterates(tuple(parameters), now, then)
        following = tuple(replace(each, name=proof.name(f"{each.name.split('^')[0]}^{{+}}")) for each in parameters)
        return Iterates(tuple(parameters), tuple(parameters), following)

    def here(self, term: Term) -> Term:
        return t.substitute(term, dict(zip(self.parameters, self.now, strict=True)))

    def general(self, term: Term) -> Term:
        return t.substitute(term, dict(zip(self.now, self.parameters, strict=True)))


def newton_root(proof: Proof, problem: Problem, slope: Term) -> Chain:
    """Where the tangent meets the axis."""
    points = Iterates.of(proof, problem.parameters)
    value = problem.at(*points.now)
    proof.say("newton.tangent", now=points.now[0], then=points.then[0], name=problem.name)
    known = {value: problem.body, replace(value, primes=1): slope}
    line = _step_to_zero(proof, points, *known, "newton.flat")
    return _finish(proof, points, line, known, "newton-root")


def newton_system(proof: Proof, problem: Problem, jacobian: Term) -> Chain:
    """Where the linear approximation of several equations is zero."""
    points = Iterates.of(proof, problem.parameters)
    proof.say("newton.jacobian")
    name = proof.abbreviate(proof.letter("J"), points.here(jacobian))
    proof.say("newton.system", now=column(points.now), then=column(points.then), name=problem.name)
    known = {problem.at(*points.now): problem.body, name: jacobian}
    return _finish(proof, points, _step_to_zero(proof, points, problem.at(*points.now), name), known, "newton-root")


def newton_minimum(
    proof: Proof, problem: Problem, gradient: Sequence[Term], hessian: Term, caution: bool = True
) -> Chain:
    """Where the tangent of the gradient is zero."""
    points = Iterates.of(proof, problem.parameters)
    rates = stacked(gradient)
    assert rates is not None
    if len(gradient) == 1:
        first = replace(problem.at(*points.now), primes=1, result=rates.shape)
        known: dict[Term, Term] = {first: rates, replace(first, primes=2, result=hessian.shape): hessian}
    else:
        proof.say("newton.collect")
        known = {_named(proof, "g", rates): rates, _named(proof, "H", hessian): hessian}
    single = hessian.shape == SCALAR
    proof.say("newton.stationary" if single else "newton.linear", now=column(points.now), then=column(points.then))
    value, slope = known
    line = _step_to_zero(proof, points, value, slope, "newton.straight", t.is_zero(hessian))
    line = _finish(
        proof, points, line, known, "newton-minimum", quadratic=degree(problem.body, problem.parameters) == 2
    )
    if caution:
        proof.say("newton.caution-single" if single else "newton.caution", name=problem.name)
    return line


def descent(proof: Proof, problem: Problem, gradient: Sequence[Term]) -> tuple[Iterates, Sym]:
    """A step against the gradient. Returns the names of the iterates and of the step size."""
    points = Iterates.of(proof, problem.parameters)
    rate = Sym(proof.letter(r"\eta", r"\alpha", r"\gamma", "h"))
    proof.say("descent.update", rate=Relation(rate, ">", t.NOUGHT), name=problem.name)
    proof.assume(Relation(rate, ">", t.NOUGHT))
    updates = []
    for variable, now, then, slope in zip(points.parameters, points.now, points.then, gradient, strict=True):
        sign = replace(problem.at(now), primes=1, result=now.shape) if len(gradient) == 1 else problem.rate(variable)
        is_matrix = now.shape.cols != t.ONE
        proof.define(then, t.sub(now, t.mul(rate, points.here(slope) if is_matrix else sign)))
        step = algebra.common_factor(algebra.addends(points.here(slope)), matrices=False)
        written = t.add(now, t.neg(scaled(step, rate)))
        if not is_matrix and size(written) <= _WIDEST_UPDATE and problem.body != problem.head:
            proof.chain(then).to(written, "substitute", phrase("reason.first"))
        updates.append(points.general(written))
    results = tuple((t.python_name(each.name), update) for each, update in zip(points.parameters, updates, strict=True))
    proof.record(kind="descent", update=stacked(updates), results=results, step_size=rate)
    return points, rate


def _named(proof: Proof, letter: str, matrix: Term) -> Sym:
    return proof.abbreviate(proof.letter(letter), matrix)


def _step_to_zero(
    proof: Proof, points: Iterates, value: Term, slope: Term, flat: str = "", zero: bool = False
) -> Chain:
    now, then = column(points.now), column(points.then)
    step = t.Add((then, t.Neg(now)))
    line = proof.impose(Relation(t.add(value, t.mul(slope, step)), "=", t.zero(value.shape)))
    try:
        require(proof, t.zero(slope.shape) if zero else slope, definite=True, key=flat if slope.shape == SCALAR else "")
    except Singular:
        what = "is zero" if slope.shape == SCALAR else "is singular"
        raise InputError(f"Newton's method has no step here: {slope} {what} at every point") from None
    undo = reciprocal(slope)
    change = t.div(value, slope) if slope.shape == SCALAR else t.mul(undo, value)
    reason = phrase("reason.divide-by", factor=slope) if slope.shape == SCALAR else phrase("reason.invert")
    moved = proof.deduce(Relation(step, "=", t.neg(change)), [(undo, line)], "solve", reason, main=False)
    reason = phrase("reason.solve-for", what=then) if len(points.then) == 1 else phrase("reason.move-known")
    return proof.deduce(Relation(then, "=", t.sub(now, change)), [(t.UNITY, moved.equation)], "solve", reason)


def _finish(
    proof: Proof, points: Iterates, line: Chain, known: dict[Term, Term], kind: str, quadratic: bool = False
) -> Chain:
    """Puts the formula's own derivatives into the update, and records it in terms of the parameters."""
    line.numbered()
    update = t.substitute(line.term, {name: points.here(term) for name, term in known.items()})
    if len(points.now) == 1 and size(update) <= _WIDEST_UPDATE:
        line.to(update, "substitute", phrase("reason.derivatives"))
        if update.shape == SCALAR:
            line.by(algebra.simplify)
        elif quadratic:
            line.at_once(
                algebra.cancel, algebra.expand, algebra.cancel, algebra.collect, reason=phrase("rule.simplify")
            )
        update = line.term
    elif not list(known.values())[-1].free and len(points.now) == 2 and all(now.shape == SCALAR for now in points.now):
        line.to(update, "substitute", phrase("reason.derivatives"))
        rules = (matrices.inverse, matrices.determinant, algebra.collect, matrices.multiply, matrices.scale)
        update = (
            line.at_once(*rules, reason=phrase("reason.invert"))
            .at_once(matrices.multiply, reason=phrase("rule.collect"))
            .term
        )
    update = points.general(update)
    if len(points.now) == 1:
        results: list[tuple[str, Term]] = [(t.python_name(points.parameters[0].name), update)]
    else:
        results = [("update", update)]
    proof.record(kind=kind, update=update, results=tuple(results))
    proof.restate(points.general)
    return line

"""The updates of Newton's method and of gradient descent, derived for one formula. Running them is for `numeric`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from derive import terms as t
from derive.derivation import Kind
from derive.errors import InputError
from derive.rules import algebra, matrices
from derive.rules.matrices import column
from derive.rules.monomials import addends, product
from derive.rules.proof import Chain, Proof
from derive.rules.rule import size
from derive.rules.simplification import simplify
from derive.rules.strategies.derivatives import collected_for_display, stacked
from derive.rules.strategies.pivots import core_of, invertible, is_singular
from derive.rules.strategies.problem import Problem
from derive.rules.strategies.solving import reciprocal
from derive.steps import phrase
from derive.terms import SCALAR, Relation, Sym, Term

_WIDEST_UPDATE = 60
"""In signs. A longer update is left in terms of the derivatives above it."""
_SHORT_HESSIAN = 8


class NoStep(InputError):
    """What Newton's method divides by is zero or singular at every point."""


@dataclass(frozen=True)
class Iterates:
    """The names of the parameters now and after one step, such as xₖ and xₖ₊₁."""

    parameters: tuple[Sym, ...]
    now: tuple[Sym, ...]
    then: tuple[Sym, ...]

    @staticmethod
    def of(proof: Proof, parameters: Sequence[Sym], counted: bool = True) -> "Iterates":
        """A single plain letter is `counted` by a subscript. Otherwise the next point of w is w⁺."""
        first = parameters[0]
        if counted and len(parameters) == 1 and not set(first.name) & set("_^"):
            k = next((letter for letter in "kts" if proof.taken.isdisjoint({letter, f"{first.name}_{letter}"})), "")
            now, then = [(replace(first, name=f"{first.name}_{count}"),) for count in (k, f"{{{k}+1}}")]
            if first.shape != SCALAR:  # a subscript would read as one of its entries
                now, then = [(replace(first, name=f"{first.name}^{{({count})}}"),) for count in (k, f"{k}+1")]
            if k:
                return Iterates(tuple(parameters), now, then)
        following = tuple(replace(each, name=proof.name(f"{each.name.split('^')[0]}^{{+}}")) for each in parameters)
        return Iterates(tuple(parameters), tuple(parameters), following)

    @property
    def are_parameters(self) -> bool:
        return self.now == self.parameters

    def stacked(self, proof: Proof) -> tuple[Term, Term]:
        """One letter for the current point, and one for the next."""
        if len(self.now) == 1:
            return self.now[0], self.then[0]
        proof.say("newton.point")
        now = proof.abbreviate(proof.letter(r"\theta", "z", "u"), column(self.now))
        return now, replace(now, name=f"{now.name}^{{+}}")

    def here(self, term: Term) -> Term:
        return t.substitute(term, dict(zip(self.parameters, self.now, strict=True)))

    def restated(self, conditions: Sequence[Relation]) -> list[Relation]:
        """So that they speak of the function's own arguments: of x, and not of xₖ."""
        return list(dict.fromkeys(replace(each, left=self.general(each.left)) for each in conditions))

    def general(self, term: Term) -> Term:
        return t.substitute(term, dict(zip(self.now, self.parameters, strict=True)))


def newton_root(proof: Proof, problem: Problem, slope: Term, recalled: bool = False) -> Chain:
    """Where the tangent meets the axis. An update that is `recalled` was derived earlier, and is only applied."""
    points = Iterates.of(proof, problem.parameters)
    value = problem.at(*points.now)
    if not recalled:
        proof.say("newton.tangent", now=points.now[0], then=points.then[0], name=problem.name)
    step = _Step(
        proof, points, *points.stacked(proof), {value: problem.body, replace(value, primes=1): slope}, "newton.flat"
    )
    return step.written("newton-root", recalled)


def newton_system(proof: Proof, problem: Problem, jacobian: Term) -> Chain:
    """Where the linear approximation of several equations is zero."""
    points = Iterates.of(proof, problem.parameters)
    proof.say("newton.jacobian")
    name = proof.abbreviate(proof.letter("J"), points.here(jacobian))
    step = _Step(proof, points, *points.stacked(proof), {problem.at(*points.now): problem.body, name: jacobian})
    proof.say("newton.system", now=step.now, then=step.then, name=problem.name)
    return step.written("newton-root")


def newton_minimum(
    proof: Proof, problem: Problem, gradient: Sequence[Term], hessian: Term, recalled: bool = False
) -> Chain:
    """Where the tangent of the gradient is zero."""
    rates, single = column(gradient), hessian.shape == SCALAR
    points = Iterates.of(proof, problem.parameters, counted=single or hessian.free.isdisjoint(problem.parameters))
    if single or not points.are_parameters:
        first = replace(problem.at(*points.now), primes=1, result=rates.shape)
        formulas: dict[Term, Term] = {first: rates, replace(first, primes=2, result=hessian.shape): hessian}
    else:
        proof.say("newton.collect" if len(gradient) > 1 else "newton.name")
        shown = collected_for_display(problem, rates, hessian)
        names = [proof.abbreviate(proof.letter(letter), term) for letter, term in zip("gH", shown, strict=True)]
        formulas = dict(zip(names, (rates, hessian), strict=True))
    step = _Step(proof, points, *points.stacked(proof), formulas, "newton.straight" if single else "")
    if not recalled:
        proof.say("newton.stationary" if single else "newton.linear", now=step.now, then=step.then)
    line = step.written("newton-minimum", recalled)
    if not recalled:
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
        written = t.add(now, t.neg(product(rate, algebra.common_factor(addends(points.here(slope)), matrices=False))))
        updates.append(points.general(written))
        if now.shape.cols != t.ONE:
            proof.define(then, written)
            continue
        sign = replace(problem.at(now), primes=1, result=now.shape) if len(gradient) == 1 else problem.rate(variable)
        proof.define(then, t.sub(now, t.mul(rate, sign)))
        if size(written) <= _WIDEST_UPDATE and problem.body != problem.head:
            proof.chain(then).to(written, "substitute", phrase("reason.derivative"))
    results = tuple((t.python_name(each.name), update) for each, update in zip(points.parameters, updates, strict=True))
    proof.conditions = points.restated(proof.conditions)
    proof.record(kind="descent", update=stacked(updates), results=results, step_size=rate)
    return points, rate


@dataclass(frozen=True)
class _Step:
    """Solves value + slope · step = 0. `formulas` has the names of the value and of the slope, with what they are.

    `flat` is the sentence that assumes a slope which is a number not to be zero.
    """

    proof: Proof
    points: Iterates
    now: Term
    then: Term
    formulas: Mapping[Term, Term]
    flat: str = ""

    def written(self, kind: Kind, recalled: bool = False) -> Chain:
        proof, points = self.proof, self.points
        value, slope = self.formulas
        now, then = self.now, self.then
        step, undo = t.Add((then, t.Neg(now))), reciprocal(slope)
        change = t.div(value, slope) if slope.shape == SCALAR else t.mul(undo, value)
        update = Relation(then, "=", t.sub(now, change))
        facts = proof.context.facts
        if recalled:
            needed = self._assume(slope)
            proof.say("newton.apply")
            proof.impose(update)
            line = proof.chain(update.right, begun=True)
        else:
            tangent = proof.impose(
                Relation(t.add(value, t.mul(slope, step)), "=", t.zero(value.shape)), phrase("reason.set-to-zero")
            )
            needed = self._assume(slope)
            reason = phrase("reason.divide-by" if slope.shape == SCALAR else "reason.invert", factor=slope)
            # These lines hold whatever the gradient and the Hessian are.
            with proof.sealing(*[name.name for name in (now, *self.formulas) if isinstance(name, Sym)]):
                moved = proof.deduce(Relation(step, "=", t.neg(change)), [(undo, tangent)], "solve", reason, main=False)
                line = proof.deduce(update, [(t.UNITY, moved.equation)], "solve", phrase("reason.rearrange"))
        found = points.general(self._put_in(line))
        line.numbered()
        proof.conditions = points.restated([*proof.conditions, *needed])
        proof.context = replace(proof.context, facts=facts)
        name = t.python_name(points.parameters[0].name) if len(points.now) == 1 else "update"
        proof.record(kind=kind, update=found, results=((name, found),))
        return line

    def _assume(self, slope: Term) -> list[Relation]:
        """Takes for granted that the slope can be divided by, and returns what that asks of its formula."""
        proof, formula = self.proof, self.formulas[slope]
        if is_singular(formula, proof.context):
            what = "zero" if slope.shape == SCALAR else "singular"
            raise NoStep(f"Newton's method has no step here: {self.points.general(slope)} is {what} at every point")
        is_plain = not isinstance(formula, t.Matrix)
        is_sure = not formula.free or (is_plain and proof.knows(formula, ">" if formula.shape == SCALAR else "≻"))
        core = core_of(formula, proof)
        proof.context = proof.context.assuming(invertible(slope))
        if is_sure:
            return []
        is_short = is_plain and size(core) <= _SHORT_HESSIAN
        if self.flat:
            proof.say(self.flat, fact=invertible(slope))
        else:
            proof.say("pivot.matrix", pivot=core if is_short else slope)
        if not (is_short or self.flat):
            return [invertible(self.points.general(slope))]
        if core == t.UNITY:
            return []
        proof.context = proof.context.assuming(invertible(self.points.here(core)))
        return [invertible(core)]

    def _put_in(self, line: Chain) -> Term:
        """The update with the formulas in it. It is shown, and simplified, where that stays readable."""
        points, (_, slope) = self.points, self.formulas.values()
        formulas = {name: points.here(term) for name, term in self.formulas.items()}
        update = t.substitute(line.term, formulas | {self.now: column(points.now)})
        is_constant = slope.free.isdisjoint(points.parameters)
        is_small = not slope.free and len(slope.parts) == 4
        if size(update) > _WIDEST_UPDATE or not (
            slope.shape == SCALAR or (is_small if len(points.now) > 1 else is_constant)
        ):
            return update
        line.to(update, "substitute", phrase("reason.derivatives"))
        if update.shape == SCALAR:
            line.by(simplify)
        elif len(points.now) > 1:
            rules = (matrices.inverse, matrices.determinant, algebra.collect, matrices.multiply, matrices.scale)
            line.at_once(*rules, matrices.multiply, reason=phrase("rule.multiply"))
        elif algebra.cancel(
            opened := algebra.multiplied_out(algebra.cancel.rewrite(update, self.proof.context), self.proof.context)
        ):
            line.to(opened, "expand").at_once(algebra.cancel, reason=phrase("reason.inverse-cancels")).by(
                algebra.collect
            )
        return line.term

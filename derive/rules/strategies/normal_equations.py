"""Sets the derivatives of a quadratic loss to zero, and decides how much of the rearranging is shown."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from derive import terms as t
from derive.rules.algebra import tidied
from derive.rules.equations import Row, opened, without_factor
from derive.rules.monomials import product, total
from derive.rules.strategies.problem import Problem
from derive.rules.strategies.solving import Equation, Solver, outer_sums
from derive.steps import Phrase, phrase
from derive.terms import SCALAR, Relation, Sym, Term

Zero = tuple[Relation, str, Fraction]
"""An equation `… = 0` as it was written, its label, and the number that the scaled derivative is times it."""


@dataclass(frozen=True)
class NormalEquations:
    """`zeros` are the derivatives divided by `scale`. Only those of a fit to data are called normal equations."""

    solver: Solver
    problem: Problem
    zeros: Mapping[Sym, Term]
    scale: Term
    is_fit: bool

    def divided(self) -> dict[Sym, Zero]:
        """Each derivative set to zero and freed of its factor."""
        self._begin()
        found = {parameter: self._divided(parameter, numbered=True) for parameter in self.zeros}
        self._end()
        return found

    def split(self, rows: Mapping[Sym, Row]) -> dict[Sym, Equation]:
        """The same with the sums split and the unknowns on the left. Many sums are given names first."""
        solver, proof = self.solver, self.solver.proof
        counted = any(not outer_sums(row.coefficient(own)) for own, row in rows.items())
        self._begin()
        equations = {}
        for parameter, row in rows.items():
            if not outer_sums(self.zeros[parameter]):
                multiplier = tidied(t.div(t.UNITY, self.scale))
                reason = phrase("reason.and-rearrange", first=_dividing(self.scale, multiplier))
                reason = phrase("reason.move") if self.scale == t.UNITY else reason
                combination = [(multiplier, self._imposed(parameter))]
                equations[parameter] = solver.shown(row, combination, "rearrange", reason)
            else:
                equations[parameter] = Equation(row, *self._divided(parameter, numbered=False))
                if len(rows) == 1 or (len(rows) == 2 and counted):
                    equations[parameter] = self._moved(equations[parameter])
        if pending := {parameter: each for parameter, each in equations.items() if not each.label}:
            named = solver.named(rows)
            proof.say("normal.split")
            for parameter, each in pending.items():
                reason = phrase("reason.split-and-move")
                equations[parameter] = solver.shown(named[parameter], each.times(t.UNITY), "split", reason)
        self._end()
        return equations

    def _begin(self) -> None:
        parameters, proof = self.problem.parameters, self.solver.proof
        proof.section("stationary" if not self.is_fit else "normal-equations" if parameters[1:] else "normal-equation")
        kind = {1: "one" if parameters[0].shape == SCALAR else "gradient", 2: "both"}.get(len(parameters), "all")
        proof.say(f"normal.vanish-{kind}")

    def _end(self) -> None:
        self.solver.proof.section("solutions" if len(self.zeros) > 1 else "solution")

    def _imposed(self, parameter: Sym) -> Relation:
        rate = self.problem.rate(parameter)
        return self.solver.proof.impose(Relation(rate, "=", t.zero(rate.shape)), phrase("reason.set-to-zero"))

    def _divided(self, parameter: Sym, numbered: bool) -> Zero:
        proof, zero, imposed = self.solver.proof, self.zeros[parameter], self._imposed(parameter)
        front, divided = without_factor(zero)
        factor = product(t.num(front), self.scale)
        label, multiplier = proof.label() if numbered else "", tidied(t.div(t.UNITY, factor))
        proof.deduce(divided, [(multiplier, imposed)], "divide", _dividing(factor, multiplier), label=label)
        return divided, label, front

    def _moved(self, equation: Equation) -> Equation:
        written = equation.written
        spread = Relation(total(opened(written.left, self.problem.parameters)), "=", written.right)
        if spread.left != written.left:
            self.solver.proof.deduce(spread, [(t.UNITY, written)], "split", main=False)
        return self.solver.shown(equation.row, [(t.num(equation.factor), spread)], "rearrange", phrase("reason.move"))


def _dividing(factor: Term, multiplier: Term) -> Phrase:
    if factor == t.UNITY:
        return phrase("reason.first")
    if any(isinstance(part, t.Div) for part in multiplier.walk()):
        return phrase("reason.divide-by", factor=factor)
    return phrase("reason.multiply-by", factor=multiplier)

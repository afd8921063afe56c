"""Shows that the solution of the normal equations is the minimum: elsewhere the loss is larger by a sum of squares."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from derive import terms as t
from derive.rules.algebra import inner_product, tidied
from derive.rules.calculus import derivative
from derive.rules.equations import scaled, without_factor
from derive.rules.moments import style_of, takes_bar
from derive.rules.monomials import product, quotient
from derive.rules.proof import Chain, Combination, Proof
from derive.rules.rule import replaced, size
from derive.rules.strategies.problem import Problem
from derive.rules.strategies.squares import Quadratic, Square, change_of
from derive.steps import Phrase, phrase
from derive.terms import SCALAR, Context, Relation, Sym, Term

_LONGEST_LINE = 90
"""In signs. Beyond it the cross terms are not written out."""


@dataclass(frozen=True)
class Completed:
    """One square found by elimination: weight · form², or formᵀ weight form. The form is linear in the parameters."""

    weight: Term
    form: Term


class Comparison:
    """The loss at any point, held against the loss at the solution. `scale` is what its derivatives were divided by.

    A solution in plain numbers stands for itself. Any other is given names.
    """

    def __init__(self, proof: Proof, problem: Problem, scale: Term, solution: Mapping[Sym, Term]) -> None:
        self.proof, self.problem, self.scale = proof, problem, scale
        self.is_named = any(value.free for value in solution.values())
        self.best = {each: solution[each] for each in problem.parameters}
        proof.section("minimum")
        if self.is_named:
            names = {each: hatted(proof, each) for each in problem.parameters}
            proof.say("minimum.name", names=tuple(names.values()))
            for parameter, value in solution.items():
                proof.define(names[parameter], t.substitute(value, dict[Sym, Term](names)))
            self.best = dict(names)
        self.steps = {each: t.sub(each, best) for each, best in self.best.items()}
        self.lowest = problem.at(*self.best.values())
        self.residuals: dict[Term, Term] = {}

    def by_squares(self, loss: Quadratic, declared: Context, reduced: Mapping[Sym, Combination]) -> None:
        """For a loss that is a sum of squares as it stands. `declared` is what was known before solving."""
        proof, solved = self.proof, len(self.proof.context.definitions)
        shifted, crosses, gains = [], [], []
        for square in loss.squares:
            residual, (change, falls) = t.substitute(square.residual, self.best), change_of(square.residual, self.steps)
            if square is loss.main and self.is_named:
                residual, change = self._name_residual(square, residual, change)
            shifted.append(square.of(t.Add((residual, t.Neg(change) if falls else change))))
            cross = square.cross(change, residual) if change.shape != SCALAR else square.cross(residual, change)
            crosses.append(t.neg(cross) if falls else cross)
            gains.append(square.of(change))
        changes = [change_of(part, self.steps) for part in loss.linear]
        crosses += [t.neg(change) if falls else change for change, falls in changes]
        stationary = self._stationary(reduced)
        if not self.is_named:
            proof.say("minimum.complete")
            self._conclude(proof.chain(self.problem.head), gains, {}, "complete-squares", None)
            return
        proof.say("minimum.compare", parameters=self.problem.parameters)
        with self._any_point(declared.defining(*proof.context.definitions[solved:])):
            line = proof.chain(self.problem.head)
            if not loss.linear:
                line.to(t.add(*shifted), "shift")
            if size(expanded := t.add(self.lowest, *crosses, *gains)) <= _LONGEST_LINE:
                line.to(expanded, "expand", phrase("reason.expand-squares"))
            why = phrase("reason.definite-weights") if any(square.metric for square in loss.squares) else None
            self._conclude(line, gains, stationary, "stationary", why)

    def by_completing(self, squares: Sequence[Completed], declared: Context) -> None:
        """For any other quadratic, whose squares were completed while its equations were solved."""
        gains, half = [], quotient(self.scale, t.num(2))
        for square in squares:
            form = t.substitute(square.form, self.steps)
            if form.shape == SCALAR:
                gains.append(t.mul(product(half, square.weight), t.power(form, 2)))
            else:
                gains.append(tidied(t.mul(half, inner_product(form, t.mul(square.weight, form)))))
        stationary = self._stationary({})
        self.proof.say("minimum.complete")
        with self._any_point(declared):
            line = self.proof.chain(self.problem.head)
            self._conclude(line, gains, stationary, "complete-squares", phrase("reason.positive-pivots"))

    @contextmanager
    def _any_point(self, context: Context) -> Iterator[None]:
        """The lines within hold whatever the hatted letters are, and are far quicker to prove that way."""
        whole, self.proof.context = self.proof.context, context
        yield
        self.proof.context = whole

    def _stationary(self, reduced: Mapping[Sym, Combination]) -> dict[Sym, tuple[Term, Relation]]:
        """Proves that each derivative is zero at the solution. Returns those equations, each with its factor."""
        if not self.is_named:
            return {}
        self.proof.say("minimum.satisfies" if len(self.best) > 1 else "minimum.satisfies-one")
        found = {}
        for parameter in self.best:
            zero = scaled(derivative(self.problem.body, parameter, self.proof.context), t.div(t.UNITY, self.scale))
            zero = tidied(t.substitute(replaced(zero, self.residuals), self.best))
            front, equation = without_factor(zero)
            if parameter in reduced:
                self._through(equation, reduced[parameter], t.num(1 / front))
            else:
                # The intercept's equation holds whatever the other parameters are.
                with self.proof.sealing(*[name.name for each in reduced if isinstance(name := self.best[each], Sym)]):
                    self.proof.show(equation, "solution")
            found[parameter] = product(t.num(front), self.scale), equation
        return found

    def _through(self, equation: Relation, combination: Combination, share: Term) -> None:
        """By way of the centred equation: the kernel cannot see through the inverse of a weighted sum of matrices."""
        at_best = [
            (
                t.mul(share, multiplier),
                Relation(t.substitute(each.left, self.best), "=", t.substitute(each.right, self.best)),
            )
            for multiplier, each in combination
        ]
        centred = at_best[0][1]
        names = {name.name for name in self.best.values() if isinstance(name, Sym)}
        with self.proof.sealing(*{symbol.name for symbol in centred.left.free | centred.right.free} - names):
            self.proof.show(centred, "solution")
        with self.proof.sealing(*names):
            self.proof.deduce(equation, at_best, "definition")

    def _conclude(
        self, line: Chain, gains: list[Term], zeros: dict[Sym, tuple[Term, Relation]], rule: str, why: Phrase | None
    ) -> None:
        proof, excess = self.proof, t.add(self.lowest, *gains)
        if all(parameter.shape.cols == t.ONE for parameter in zeros):
            combination = [
                (t.mul(factor, t.transpose(self.steps[each])), zero) for each, (factor, zero) in zeros.items()
            ]
            line.to(excess, rule, by=combination)
        else:
            # No multiplier takes a trace.
            proof.context = proof.context.assuming(*[zero for _, zero in zeros.values()])
            line.to(excess, rule)
        line.to(self.lowest, "squares", why, sign="≥")
        proof.say("minimum.unique", name=self.problem.name)

    def _name_residual(self, square: Square, residual: Term, change: Term) -> tuple[Term, Term]:
        """Letters for the residual at the solution and, point by point, for the change in it."""
        proof, binder = self.proof, square.binder
        names: list[Term] = [residual, change]
        if binder is None:
            proof.say("minimum.residual")
            names[0] = proof.abbreviate(proof.letter("r" if residual.shape.cols == t.ONE else "R"), residual)
        elif residual.shape == SCALAR and takes_bar(binder):
            data = [Sym(proof.letter(letter), t.Shape.of(binder.upper.latex())) for letter in "rd"]
            entries = [t.Entry(symbol, (binder.index,), style_of(residual)) for symbol in data]
            proof.say("minimum.residuals", residual=entries[0], change=entries[1])
            proof.define(entries[0], residual)
            proof.define(entries[1], change)
            names = [*entries]
        if names[0] != residual:
            self.residuals = {square.residual: names[0], tidied(square.residual): names[0]}
        return names[0], names[1]


def hatted(proof: Proof, symbol: Sym, accent: str = "hat") -> Sym:
    """The symbol under an accent, or with a star if that is taken."""
    parts = re.fullmatch(r"(\\[A-Za-z]+|[A-Za-z])(_.*)?", symbol.name)
    wanted = [rf"\{accent}{{{parts[1]}}}{parts[2] or ''}"] if parts else []
    wanted += [f"{symbol.name}^{{*}}"] if "^" not in symbol.name and accent == "hat" else []
    return Sym(proof.name(*wanted), symbol.shape, symbol.font)

"""Fits with an intercept: it is solved for through the means, and what remains is a fit to the centred data."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.rules import algebra, moments
from derive.rules.calculus import derivative
from derive.rules.equations import negated, opened, row_of, scaled
from derive.rules.monomials import Monomial, addends, around, monomial, quotient, summed, total
from derive.rules.proof import Chain, Proof
from derive.rules.rule import reads_alike, replaced
from derive.rules.strategies.minimum import hatted
from derive.rules.strategies.pivots import require
from derive.rules.strategies.problem import Problem
from derive.rules.strategies.solving import Equation, Equations, Solver
from derive.rules.strategies.squares import Quadratic, Square
from derive.steps import Phrase, Reference, phrase
from derive.terms import SCALAR, Relation, Sym, Term


@dataclass
class Centring:
    """The intercept, the one sum of squares that it is in, and the terms of that sum's residual."""

    proof: Proof
    parameters: Sequence[Sym]
    intercept: Sym
    square: Square
    binder: t.Binder
    parts: list[Monomial]
    means: dict[Term, Term] = field(default_factory=dict)

    @staticmethod
    def of(proof: Proof, loss: Quadratic, parameters: Sequence[Sym]) -> Centring | None:
        for square in loss.squares:
            if square.binder is None or square.residual.shape != SCALAR or getattr(square.binder, "skip", None):
                continue
            parts = opened(square.residual, parameters, sums=False)
            elsewhere = [*[each.residual for each in loss.squares if each is not square], *loss.linear]
            for parameter in parameters:
                own = [part.term for part in parts if parameter in part.term.free]
                alone = not any(parameter in term.free for term in elsewhere)
                if len(own) == 1 and square.binder.index not in own[0].free and parameter.shape == SCALAR and alone:
                    return Centring(proof, parameters, parameter, square, square.binder, parts)
        return None

    @property
    def has_bars(self) -> bool:
        """Whether its means are the plain ones."""
        return not self.square.weight.powers and moments.takes_bar(self.binder)

    @property
    def data(self) -> list[Term]:
        """What varies from point to point in each term of the residual, the response last."""
        found: list[Term] = []

        def note(core: Term) -> Term:
            found.append(core)
            return core

        self._each(note, sorted(self.parts, key=lambda part: part.term.free.isdisjoint(self.parameters)))
        return [core for core in dict.fromkeys(found) if self.binder.index in core.free]

    def is_plain_line(self, loss: Quadratic) -> bool:
        """Whether it is one response against one predictor, with nothing else in the loss."""
        simple = len(self.parts) == 3 and all(
            len(part.powers) <= 2 and abs(part.coefficient) == 1 for part in self.parts
        )
        letters = all(isinstance(core, t.Entry) and core.shape == SCALAR for core in self.data)
        alone = len(loss.squares) == 1 and not loss.linear
        return len(self.parameters) == len(self.data) == 2 and self.has_bars and simple and letters and alone

    def by_matrix(self, solver: Solver, equations: Equations) -> None:
        """The slope through the 2×2 inverse, and then the intercept from its own equation."""
        self.name_means()
        (slope,) = [unknown for unknown in equations if unknown != self.intercept]
        solver.by_inverse(equations, (slope, self._centre_sums))
        self.proof.say(
            "centre.intercept", intercept=self.intercept, equation=Reference(equations[self.intercept].label)
        )
        solver.values[self.intercept] = self._intercept(solver, equations[self.intercept]).term

    def by_elimination(self, solver: Solver, problem: Problem, equations: Equations, scale: Term) -> None:
        proof, own = self.proof, equations[self.intercept]
        self.name_means()
        proof.say("centre.solve-intercept", intercept=self.intercept, equation=Reference(own.label))
        if own.written != own.row.equation:
            proof.deduce(own.row.equation, own.times(t.UNITY), "split", phrase("reason.split-and-move"), main=False)
            own = Equation(own.row, own.row.equation, own.label)
        line = self._intercept(solver, own)
        others = {unknown: each for unknown, each in equations.items() if unknown != self.intercept}
        if others:
            solver.solve(self._centred(solver, problem, others, line.equation, scale))
        solver.values[self.intercept] = line.term

    def name_means(self) -> None:
        """A bar, or for a weighted mean a name of its own."""
        weight = self.square.weight
        whole = summed(self.binder, weight.term)
        for at, core in enumerate(self.data, 1):
            top = summed(self.binder, (weight * monomial(core)).term)
            has_mean = any(isinstance(part, t.Mean) for part in core.walk())
            if has_mean and algebra.holds(Relation(top, "=", t.zero(core.shape)), self.proof.context):
                self.means[core] = t.zero(core.shape)
            elif self.has_bars:
                self.means[core] = total(self._each(self._bar, self._unshifted(core)))
            else:
                if not any(isinstance(mean, Sym) for mean in self.means.values()):
                    require(self.proof, whole, definite=True)
                    self.proof.say("centre.weighted-means" if weight.powers else "centre.means")
                if isinstance(core, t.Entry) and isinstance(core.base, Sym) and len(core.indices) == 1:
                    name = hatted(self.proof, core.base, "tilde").name
                else:
                    name = self.proof.name(*[f"{letter}_{at}" for letter in (r"\mu", r"\nu", "m")])
                self.means[core] = self.proof.abbreviate(name, quotient(top, whole))

    def _bar(self, core: Term) -> Term:
        return moments.mean_over(self.binder, core) if self.binder.index in core.free else core

    def _unshifted(self, core: Term) -> list[Monomial]:
        """The terms of a bracket such as xᵢ − c, whose constant has no bar and drops out of the deviation."""
        parts = addends(core)
        return [monomial(core)] if all(self.binder.index in part.term.free for part in parts) else parts

    def _deviation(self, core: Term) -> Term:
        if t.is_zero(self.means[core]) or not self.has_bars:
            return t.sub(core, self.means[core])
        varying = [part for part in self._unshifted(core) if self.binder.index in part.term.free]
        return total(self._each(lambda each: t.Add((each, t.Neg(self._bar(each)))), varying))

    def _each(self, change: Callable[[Term], Term], parts: Sequence[Monomial]) -> list[Monomial]:
        changed = [around(part, self.binder.index, change) for part in parts]
        return [part for part in changed if part.coefficient]

    def _intercept(self, solver: Solver, equation: Equation) -> Chain:
        (own,) = [part for part in self.parts if self.intercept in part.term.free]
        averaged = self._each(lambda core: self.means.get(core, core), [p for p in self.parts if p is not own])
        value = total(sorted([-part * own**-1 * monomial(self.intercept) for part in averaged], key=_is_negative))
        return solver.isolated(self.intercept, equation).to(value, "means", phrase("reason.means")).numbered()

    def _centre_sums(self, line: Chain) -> None:
        averaged = moments.with_means(line.term, self.means.__contains__, self.proof.context)
        sums = [core for core in self.data if moments.sum_over(self.binder, core) in line.term.walk()]
        line.to(averaged, "means", self._sum_is_mean(sums[0]) if len(sums) == 1 else phrase("reason.sums-to-means"))
        line.by(moments.centre)

    def _sum_is_mean(self, core: Term) -> Phrase:
        whole = replace(moments.sum_over(self.binder, core), style="index")
        return phrase("reason.formula", formula=Relation(whole, "=", t.mul(self.binder.upper, self.means[core])))

    def _centred(
        self, solver: Solver, problem: Problem, equations: Equations, intercept: Relation, scale: Term
    ) -> Equations:
        """The other equations with the intercept put in. A single one is worked; several are given in short."""
        proof, context, unknowns = self.proof, self.proof.context, list(equations)
        varying = [part for part in self.parts if self.binder.index in part.term.free]
        deviations = self._each(self._deviation, varying)
        residual = t.Add(tuple(part.term for part in deviations)) if len(deviations) > 1 else total(deviations)
        spellings = {self.square.residual: residual, algebra.tidied(self.square.residual): residual}
        loss = replaced(problem.body, spellings)
        zeros = {unknown: scaled(derivative(loss, unknown, context), t.div(t.UNITY, scale)) for unknown in unknowns}
        rows = {unknown: row_of(zero, unknowns, context) for unknown, zero in zeros.items()}
        put_in = {
            unknown: [*each.times(t.UNITY), (t.neg(each.row.coefficient(self.intercept)), intercept)]
            for unknown, each in equations.items()
        }
        cited = tuple(Reference(each.label) for each in equations.values())
        reason = phrase("reason.put-in", what=self.intercept)
        proof.say("centre.put-in", equations=cited)
        if len(unknowns) > 1 or unknowns[0].shape != SCALAR:
            rows, reason = solver.named(rows), phrase("reason.put-in-and-centre", what=self.intercept)
            proof.say("centre.reduced", unknowns=tuple(unknowns))
            if len(unknowns) == 1:
                share = equations[unknowns[0]].row.coefficient(self.intercept)
                solver.reduced[unknowns[0]] = [(t.UNITY, rows[unknowns[0]].equation), (share, intercept)]
            return {unknown: solver.shown(row, put_in[unknown], "eliminate", reason) for unknown, row in rows.items()}
        ((unknown, equation),) = equations.items()
        undo = t.num(1 / equation.factor)
        grouped = Relation(replaced(equation.written.left, spellings), "=", t.NOUGHT)
        combination = [(t.mul(undo, multiplier), premise) for multiplier, premise in put_in[unknown]]
        proof.deduce(grouped, combination, "substitute", reason, main=False)
        zero = negated(zeros[unknown]) if equation.factor == -1 else scaled(zeros[unknown], undo)
        centred = Relation(zero, "=", t.NOUGHT)
        weighted = phrase("reason.weighted-deviations") if self.square.weight.powers else None
        if not reads_alike(centred.left, grouped.left):
            proof.deduce(centred, [(t.UNITY, grouped)], "deviations", weighted, main=False)
        return {
            unknown: solver.shown(
                rows[unknown], [(t.num(equation.factor), centred)], "split", phrase("reason.split-and-move")
            )
        }


def _is_negative(part: Monomial) -> bool:
    return part.coefficient < 0


def tags(square: Square | None, parameters: Sequence[Sym], intercept: Sym | None) -> Mapping[Sym | None, str]:
    """Subscripts for sums: the letters of the data, as in S_xy, where each parameter has its own, and else numbers."""
    slopes = [parameter for parameter in parameters if parameter != intercept]
    letters: dict[Sym | None, str] = {}
    for part in opened(square.residual, parameters, sums=False) if square else ():
        owner = next((parameter for parameter in parameters if parameter in part.term.free), None)
        data = [each for each in part.term.walk() if isinstance(each, t.Entry | t.Pow | t.Call | t.Div)]
        if len(data) == 1 and isinstance(data[0], t.Entry) and isinstance(base := data[0].base, Sym):
            letters[owner] = base.name if len(base.name) == 1 and len(data[0].indices) == 1 else ""
    right = letters.get(None) or "y"
    own = [letters.get(slope, "") for slope in slopes]
    if not all(own) or len({*own, right}) <= len(own):
        digits = [slope.name[-1] for slope in slopes]
        numbered = all(map(str.isdigit, digits)) and len(set(digits)) == len(digits)
        own = digits if numbered else [str(at) for at in range(1, len(slopes) + 1)]
    return {**dict(zip(slopes, own, strict=True)), None: right}

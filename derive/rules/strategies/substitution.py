"""Two equations in which the unknowns stand on different sides, as do W and b in Wx + b: one is put into the other."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from derive import terms as t
from derive.kernel import combine
from derive.rules import algebra, moments
from derive.rules.equations import NotLinear, Row, row_of
from derive.rules.monomials import product
from derive.rules.strategies.normal_equations import Zero
from derive.rules.strategies.solving import Equation, Solver, reciprocal
from derive.steps import Reference, phrase
from derive.terms import Context, Definition, Sym, Term


@dataclass(frozen=True)
class Substitution:
    """The `first` unknown is `value`, by its own `row`. With that put in, `remaining` is the equation of the second."""

    first: Sym
    row: Row
    value: Term
    second: Sym
    remaining: Row

    @staticmethod
    def of(zeros: Mapping[Sym, Term], context: Context) -> "Substitution":
        """Raises `NotLinear` if neither unknown can go first."""
        for first in sorted(zeros, key=lambda unknown: unknown.shape.cols != t.ONE) if len(zeros) == 2 else ():
            (second,) = set(zeros) - {first}
            with suppress(NotLinear):
                row = row_of(zeros[first], [first], context)
                value = product(reciprocal(row.coefficient(first)), row.right, reciprocal(row.behind or t.UNITY))
                value = min(value, algebra.multiplied_out(moments.means.rewrite(value, context), context), key=_sums)
                remaining = row_of(t.substitute(zeros[second], {first: value}), [second], context)
                right, behind = [_centred(entry, context) for entry in (remaining.right, remaining.behind or t.UNITY)]
                remaining = replace(remaining, right=right, behind=remaining.behind and behind)
                return Substitution(first, row, value, second, remaining)
        raise NotLinear("the unknowns cannot be brought to one side of their equations")

    def solve(self, solver: Solver, zeros: Mapping[Sym, Zero]) -> None:
        proof = solver.proof
        written, label, factor = zeros[self.first]
        proof.say("solve.eliminate", unknown=self.first, equation=Reference(label))
        line = solver.isolated(self.first, Equation(self.row, written, label, factor))
        line.to(self.value, "means", phrase("reason.means")).numbered()
        (row,) = solver.with_projection({self.second: self.remaining}).values()
        proof.say("solve.put-in-one", unknown=self.first)
        written, _, factor = zeros[self.second]
        # No multiplier acts from the right, so the kernel is given the first unknown's value as its meaning.
        verdict = combine(
            row.equation, [(t.num(factor), written)], proof.context.defining(Definition(self.first, self.value))
        )
        proof.step(
            "eliminate", row.equation, verdict, phrase("reason.put-in", what=self.first), label=(label := proof.label())
        )
        solver.solve({self.second: Equation(row, row.equation, label)})
        solver.values[self.first] = self.value


def _centred(entry: Term, context: Context) -> Term:
    if not _sums(entry):
        return entry
    return moments.centre.rewrite(algebra.multiplied_out(moments.means.rewrite(entry, context), context), context)


def _sums(term: Term) -> int:
    return sum(isinstance(part, t.Sum) for part in term.walk())

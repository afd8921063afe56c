"""Solves symmetric linear equations: one by division, two by the inverse matrix, more by elimination."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from derive import terms as t
from derive.kernel import judge
from derive.rules import algebra, matrices, moments
from derive.rules.equations import Row, gathered, row_of, times
from derive.rules.matrices import column
from derive.rules.monomials import Monomial, addends, likeness, monomial, product, quotient
from derive.rules.proof import Chain, Combination, Proof
from derive.rules.rule import replaced, size
from derive.rules.strategies.minimum import Completed
from derive.rules.strategies.pivots import require
from derive.steps import Phrase, Reference, phrase
from derive.terms import SCALAR, Relation, Sym, Term

_SHORT = 4
"""An entry of this many signs needs no name."""


@dataclass(frozen=True)
class Equation:
    """A row, and the written equation that it is `factor` times. The two are the same once the row has been shown."""

    row: Row
    written: Relation
    label: str
    factor: Fraction = Fraction(1)

    def times(self, multiplier: Term) -> Combination:
        return [(t.mul(t.num(self.factor), multiplier), self.written)]


Equations = Mapping[Sym, Equation]
"""The equation of each unknown: that in which it is on the diagonal."""


@dataclass
class Solver:
    """`definite` says that no pivot can be negative, and `dependent` says in words when the equations are singular.

    `tags` are the subscripts for the names of entries, with that of the right side under None.
    `values`, `squares` and the `names` of entries fill up as it solves. `reduced` writes a vector's
    normal equation as a combination of its centred one, which comes first, and the intercept's value.
    """

    proof: Proof
    definite: bool
    tags: Mapping[Sym | None, str]
    dependent: Phrase | None = None
    values: dict[Sym, Term] = field(default_factory=dict)
    squares: list[Completed] = field(default_factory=list)
    names: set[Sym] = field(default_factory=set)
    reduced: dict[Sym, Combination] = field(default_factory=dict)

    def shown(self, row: Row, combination: Combination, rule: str, reason: Phrase | None = None) -> Equation:
        label = self.proof.label()
        self.proof.deduce(row.equation, combination, rule, reason, label=label)
        return Equation(row, row.equation, label)

    def solve(self, equations: Equations) -> None:
        entries = [entry for each in equations.values() for entry in (each.row.right, *each.row.coefficients.values())]
        with self.proof.sealing(*[symbol.name for entry in entries for symbol in entry.free & self.names]):
            self._solve(equations)

    def _solve(self, equations: Equations) -> None:
        alone = [unknown for unknown, each in equations.items() if set(each.row.coefficients) <= {unknown}]
        for unknown in alone:
            line = self.isolated(unknown, equations[unknown])
            for each, reason in ((algebra.cancel, phrase("reason.inverse-cancels")), (moments.means, None)):
                if size(shorter := each.rewrite(line.term, self.proof.context)) < size(line.term) - 2:
                    line.to(shorter, each.name, reason)
            self.values[unknown] = line.numbered().term
        equations = {unknown: each for unknown, each in equations.items() if unknown not in alone}
        if len(equations) == 2 and all(unknown.shape == SCALAR for unknown in equations):
            self.by_inverse(equations)
        elif equations:
            self._eliminate(equations)

    def isolated(self, unknown: Sym, equation: Equation) -> Chain:
        """Solves one equation for one unknown, in terms of the others."""
        row, proof = equation.row, self.proof
        pivot, rest = row.coefficient(unknown), row.rest(unknown)
        for factor in filter(None, (pivot, row.behind)):
            require(proof, factor, self.definite, self.dependent if self.squares else None)
        undo = reciprocal(pivot)
        others = [times(product(undo, each), other) for other, each in row.coefficients.items() if other != unknown]
        self.squares.append(Completed(pivot, t.add(unknown, *others)))
        solved = Relation(unknown, "=", product(undo, rest, reciprocal(row.behind or t.UNITY)))
        if solved == equation.written:
            return Chain(proof, unknown, rest, begun=False)
        reason = phrase("reason.invert" if unknown.shape != SCALAR != pivot.shape else "reason.solve-for", what=unknown)
        if row.behind is None:
            return proof.deduce(solved, equation.times(undo), "solve", reason)
        # A combination multiplies from the left only.
        proof.step("solve", solved, judge(solved, proof.context.assuming(equation.written)), phrase("reason.invert"))
        return Chain(proof, unknown, solved.right, begun=True)

    def by_inverse(self, equations: Equations, centred: tuple[Sym, Callable[[Chain], object]] | None = None) -> None:
        """The 2×2 matrix form, ad − bc and the inverse.

        For a line, `centred` is its slope and what rewrites raw sums as centred ones. Then only the slope is read off.
        """
        proof, unknowns = self.proof, list(equations)
        rows = [each.row for each in equations.values()]
        matrix = t.Matrix(tuple(tuple(row.coefficient(unknown) for unknown in unknowns) for row in rows))
        vector, right = column(unknowns), column([row.right for row in rows])
        units = {one: column([t.num(one == other) for other in unknowns]) for one in unknowns}
        proof.say("solve.matrix-form", equations=tuple(Reference(each.label) for each in equations.values()))
        stack = [pair for unknown, each in equations.items() for pair in each.times(units[unknown])]
        system = proof.deduce(Relation(t.mul(matrix, vector), "=", right), stack, "matrix-form").equation
        name = Sym(proof.letter("A", "M"), matrix.shape)
        proof.say("solve.spread" if centred else "solve.determinant", matrix=name)
        proof.define(name, matrix)
        # Beside parameters a, b and c, the name "ad − bc" would mislead.
        diagonals = None if centred else phrase("reason.diagonals")
        determinant = proof.chain(t.Call("det", name)).at_once(matrices.determinant, algebra.collect, reason=diagonals)
        if centred:
            centred[1](determinant)
        (first, shared), _ = matrix.rows
        if not self.definite:
            require(proof, first, definite=False)
        require(proof, determinant.term, self.definite, None if centred else self.dependent)
        self.squares += [
            Completed(first, t.add(unknowns[0], times(quotient(shared, first), unknowns[1]))),
            Completed(quotient(algebra.common_factor(addends(determinant.term)), first), unknowns[1]),
        ]
        proof.say("solve.inverse", matrix=name)
        inverse = proof.chain(t.inverse(name)).by(matrices.inverse)
        reason = phrase("reason.multiply-by", factor=inverse.start)
        both = proof.deduce(
            Relation(vector, "=", t.mul(inverse.start, right)), [(inverse.start, system)], "solve", reason
        )
        both.to(matrices.multiply.rewrite(t.mul(inverse.term, right), proof.context), "multiply")
        tops = dict(zip(unknowns, monomial(both.term).chain[0].parts, strict=True))
        proof.say("solve.read-slope" if centred else "solve.read")
        for unknown in [centred[0]] if centred else unknowns:
            value = t.div(tops[unknown], determinant.start if centred else determinant.term)
            line = proof.deduce(
                Relation(unknown, "=", value), [(t.transpose(units[unknown]), both.equation)], "read-off"
            )
            if centred:
                centred[1](line)
                put_in = t.substitute(line.term, {determinant.start: determinant.term})
                line.to(monomial(put_in).term, "substitute", phrase("reason.put-in-and-cancel", what=determinant.start))
            elif not value.free:
                line.to(algebra.multiplied_out(value, proof.context), "cancel")
            elif not t.is_zero(value):
                top, bottom = [algebra.common_factor(addends(part)) for part in (tops[unknown], determinant.term)]
                if size(cut := quotient(top, bottom)) < size(value):
                    line.to(cut, "cancel")
            self.values[unknown] = line.numbered().term

    def named(self, rows: Mapping[Sym, Row], whole: bool = False) -> dict[Sym, Row]:
        """The rows with names for their sums or, if `whole`, for all their longer entries."""
        names: dict[Hashable, Sym] = {}
        stems: list[str] = []

        def entry(term: Term, first: Sym, second: Sym | None) -> Term:
            sums = outer_sums(term)
            target = sums[0] if len(sums) == 1 and isinstance(term, t.Add) and not whole else term
            if not sums and (size(target) <= _SHORT or not whole or not term.free):
                return term
            if likeness(target) not in names:
                if not stems:
                    stems.append(self.proof.letter(*("TUV" if whole else "SCT")))
                    self.proof.say("solve.name-entries" if whole else "solve.name-sums")
                name = f"{stems[0]}_{{{self.tags[first]}{self.tags[second]}}}"
                names[likeness(target)] = self.proof.abbreviate(name, target)
                self.names.add(names[likeness(target)])
            return replaced(term, {target: names[likeness(target)]})

        unknowns = list(rows)
        if any(unknown.shape != SCALAR for unknown in unknowns) and not outer_sums(rows[unknowns[0]].right):
            return dict(rows)
        cells = {
            (one, other): entry(rows[one].coefficient(other), one, other)
            for at, one in enumerate(unknowns)
            for other in unknowns[at:]
        }
        named = {}
        for one in unknowns:
            found = {other: cells.get((one, other)) or t.transpose(cells[other, one]) for other in unknowns}
            kept = {other: each for other, each in found.items() if not t.is_zero(each)}
            named[one] = replace(rows[one], coefficients=kept, right=entry(rows[one].right, one, None))
        return named

    def _eliminate(self, equations: Equations) -> None:
        proof = self.proof
        last = min(reversed(list(equations)), key=lambda unknown: unknown.shape != SCALAR)
        source = equations[last]
        proof.say("solve.eliminate", unknown=last, equation=Reference(source.label))
        line = self.isolated(last, source).numbered()
        undo = reciprocal(source.row.coefficient(last))
        rows, combinations = {}, {}
        for unknown, each in equations.items():
            if unknown != last:
                multiplier = product(each.row.coefficient(last), undo)
                coefficients = {
                    other: self._less(each.row.coefficient(other), multiplier, source.row.coefficient(other))
                    for other in equations
                    if other != last
                }
                rows[unknown] = Row(coefficients, self._less(each.row.right, multiplier, source.row.right))
                combinations[unknown] = [*each.times(t.UNITY), *source.times(t.neg(multiplier))]
        rows = self.named(rows, whole=True) if len(rows) > 1 else self.with_projection(rows)
        proof.say("solve.put-in" if len(rows) > 1 else "solve.put-in-one", unknown=last)
        reason = phrase("reason.put-in", what=last)
        self.solve(
            {unknown: self.shown(row, combinations[unknown], "eliminate", reason) for unknown, row in rows.items()}
        )
        self._back(last, line)

    def with_projection(self, rows: dict[Sym, Row]) -> dict[Sym, Row]:
        """Names the I − Z(ZᵀZ)⁻¹Zᵀ that eliminating a block leaves on both sides."""
        ((unknown, row),) = rows.items()
        shared = [p for p in row.right.walk() if isinstance(p, t.Add) and isinstance(p.terms[0], t.Identity)]
        if not shared:
            return rows
        self.proof.say("solve.projection")
        names: dict[Term, Term] = {shared[0]: self.proof.abbreviate(self.proof.letter("M", "C"), shared[0])}
        coefficient = t.substitute(row.coefficient(unknown), names)
        return {unknown: replace(row, coefficients={unknown: coefficient}, right=t.substitute(row.right, names))}

    def _back(self, unknown: Sym, line: Chain) -> None:
        """An unknown that was eliminated follows from the others. Where those are plain numbers, so is it."""
        numbers = {other: value for other, value in self.values.items() if other in line.term.free}
        self.values[unknown] = line.term
        if numbers and not any(value.free for value in numbers.values()):
            context = self.proof.context
            self.proof.say("solve.back", unknown=unknown)
            value = algebra.multiplied_out(t.substitute(line.term, numbers), context)
            rates = row_of(line.term, list(numbers), context)
            known = [(rates.coefficient(other), Relation(other, "=", number)) for other, number in numbers.items()]
            self.proof.deduce(
                Relation(unknown, "=", value), [(t.UNITY, line.equation), *known], "substitute"
            ).numbered()
            self.values[unknown] = value

    def _less(self, entry: Term, multiplier: Term, other: Term) -> Term:
        """entry − multiplier · other, with the matrices that two terms start and end with taken outside."""
        taken = [-_joined(monomial(multiplier), part) for part in addends(other)]
        return gathered([*addends(entry), *taken], entry.shape, self.proof.context)


def _joined(left: Monomial, right: Monomial) -> Monomial:
    """Their product, with u (uᵀy) written u uᵀ y."""
    runs, rest = right.parted(lambda base: isinstance(base, t.Mul))
    if left.chain and not right.chain and isinstance(run := runs.term, t.Mul):
        for chain in (run.factors, Monomial(chain=run.factors).transposed.chain):
            if chain[0] == t.transpose(left.chain[-1]):
                return replace(left * rest, chain=left.chain + chain)
    return left * right


def outer_sums(term: Term) -> list[Term]:
    return [term] if isinstance(term, t.Sum) else [found for part in term.parts for found in outer_sums(part)]


def reciprocal(pivot: Term) -> Term:
    whole = monomial(pivot)
    matrices = [factor for factor in whole.chain if not isinstance(factor, t.Identity)]
    match matrices:
        case [t.Pow(base, exponent)] if t.number_in(exponent) == -1:
            inverse: tuple[Term, ...] = (base,)
        case _:
            inverse = (t.inverse(t.mul(*matrices)),) if matrices else ()
    return (replace(whole, chain=()) ** -1 * Monomial(chain=inverse)).term

"""Looks for an example at which a claim has a value, and for a counterexample that a student can check by hand."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice

from flint import arb, fmpq

from derive import terms as t
from derive.errors import TooLarge
from derive.kernel.evaluation import Evaluation, coefficients_of
from derive.kernel.ratios import fraction
from derive.kernel.sampling import EXTREME, STYLES, Sampler, moved
from derive.kernel.survey import Survey, subterms
from derive.kernel.values import NoValue, Value, entries, shown
from derive.kernel.verdict import Witness
from derive.terms import Relation, Sym, Term

LEVELS = (2, 3, 1, 4, 5, 7, 11)
"""The largest size at each stage. Two points convince more than one, and some false identities hold up to 2×2."""
MAX_SHRUNK = 60
"""The most entries that a counterexample may have to be made simpler, one entry at a time."""


class Search:
    def __init__(self, claim: Relation, survey: Survey, facts: Sequence[Relation], effort: float = 1) -> None:
        self.claim, self.survey = claim, survey
        self.sampler = Sampler(survey, facts, effort)
        self.tied = any(f.sign == "=" and f.left in survey.counts for f in facts)
        """Whether the declarations fix a size."""
        self.obstacle: object = "the declarations could not be met together"
        self.agreed: list[Evaluation] = []

    def points(self, levels: Sequence[int], styles: Sequence[str], general: bool = False) -> Iterator[Evaluation]:
        # Equations are solved for; inequalities are met by trying again.
        tries = 1 if any(fact.sign == "=" for fact in self.sampler.facts) else 4
        for level in levels:
            for sizes in self.sampler.sizes(level):
                if general and not self._are_general(sizes):
                    continue
                for style in styles if level < 7 or len(sizes) < 2 else styles[1::3]:
                    yield from islice(filter(None, (self.sampler.point(sizes, style) for _ in range(tries))), 1)

    def outcome(self, point: Evaluation) -> bool | None:
        """Whether the claim holds at the point; None if it has no value there."""
        try:
            holds = point.holds(self.claim)
            return holds if not point.beyond or self.sampler.admits(point) else None
        except NoValue as error:
            self.obstacle = error
            return None

    def is_general(self, point: Evaluation) -> bool:
        """A condition that only 1×1 matrices, equal sizes or empty sums meet is not met in general."""
        return not point.empty_sum and self._are_general(point.values)

    def _are_general(self, counts: Mapping[Sym, Value]) -> bool:
        sizes = [int(counts[letter]) for letter in self.survey.dimensions]
        return self.tied or (1 not in sizes and len(set(sizes)) == len(sizes))

    def example(self, conditions: Sequence[Relation]) -> Evaluation | None:
        """A general point at which both sides have a value and these further conditions hold."""
        least = max(2, len(self.survey.counts) + 1)
        levels = (least, least + 2, least + 4, *self.sampler.levels_named(), 12, 2, 1)
        likely = self.points(levels[:3], ("positive",), general=True)
        with suppress(TooLarge):
            for point in chain(likely, self.points(levels, STYLES[1:], general=True)):
                if self.outcome(point) is not None and not point.empty_sum:
                    with suppress(NoValue, KeyError):
                        if all(point.holds(condition) for condition in conditions):
                            return point
        return None

    def counterexample(self) -> Evaluation | None:
        levels = (*LEVELS, *self.sampler.levels_named()) if self.sampler.unknowns or self.survey.counts else (1,)
        # Without sizes, points are cheap, and an exception is likely to be far out or at a number in the claim.
        styles = (*STYLES, EXTREME, *["near", "near", EXTREME] * (0 if self.survey.counts else 6))
        try:
            for point in self.points(levels, styles):
                outcome = self.outcome(point)
                if outcome is False:
                    return point
                if outcome:
                    self.agreed.append(point)
        except TooLarge as error:
            self.obstacle = error
        return None

    def shrunk(self, point: Evaluation) -> Evaluation:
        """The counterexample with as many of its numbers made 0, 1 or 2 as leave it one."""
        places = [(u, k, x) for u in self.sampler.unknowns for k, x in enumerate(entries(point.values[u]))]
        with suppress(TooLarge):
            for unknown, place, old in places if len(places) <= MAX_SHRUNK and not self.sampler.roots else []:
                for new in map(fmpq, (0, 1, -1, 2)):
                    if new == old:
                        break
                    trial = self.sampler.evaluation(moved(point.values, unknown, place, new - old))
                    trial.beyond = dict(point.beyond)
                    with suppress(NoValue):
                        if self.outcome(trial) is False and self.sampler.admits(trial):
                            point = trial
                            break
        return point

    def values(self, point: Evaluation) -> list[tuple[Term, Term]]:
        symbols = [*self.survey.counts, *self.survey.indices, *self.survey.unknowns]
        values: list[tuple[Term, Term]] = [(symbol, shown(point.values[symbol])) for symbol in symbols]
        values += [(entry, shown(value)) for entry, value in point.beyond.items()]
        for name in self.survey.functions:
            coefficients, variable = entries(point.values[coefficients_of(name)]), Sym("t")
            powers = [t.UNITY, *[t.power(variable, k) for k in range(1, len(coefficients))]]
            pieces = [t.mul(t.num(fraction(c)), power) for c, power in zip(coefficients, powers, strict=True)]
            values.append((t.Apply(name, (variable,)), t.add(*reversed(pieces))))
        return values

    def witness(self, point: Evaluation) -> Witness:
        left, right = point(self.claim.left), point(self.claim.right)
        digits = next((d for d in (6, 12, 24, 48) if shown(left, d) != shown(right, d)), 100)
        sides = shown(left, digits), shown(right, digits)
        inexact = any(
            isinstance(x, arb) for value in (left, right, *point.values.values()) for x in entries(value)
        ) or any(isinstance(part, t.Num) and part.text for side in sides for part in side.walk())
        relevant = self._relevant()
        values = [(name, value) for name, value in self.values(point) if name in relevant or not isinstance(name, Sym)]
        return Witness(tuple(values), *sides, exact=not inexact)

    def _relevant(self) -> frozenset[Sym]:
        """The claim's symbols, those that a fact ties to them, and their sizes."""
        symbols = self.claim.left.free | self.claim.right.free
        groups = [(f.left.free | f.right.free).difference(self.survey.indices) for f in self.sampler.facts]
        for _ in groups:
            symbols = symbols.union(*[group for group in groups if group & symbols])
        sizes = [size for part in (*symbols, *subterms([self.claim.left, self.claim.right])) for size in part.shape]
        return symbols.union(*[t.count(size).free for size in sizes])

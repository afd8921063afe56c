"""Looks for one small change that makes a refuted line provable: a sign, a factor, a square, a transpose.

Such a change is the best evidence that a line is a slip, and not an equation that the author means.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, islice
from typing import NamedTuple

from derive import terms as t
from derive.errors import InputError
from derive.kernel import NoValue, Verdict, evaluate, judge
from derive.notes.arithmetic import cells, with_part
from derive.notes.attempts import Attempt
from derive.terms import SCALAR, Context, Misfit, Relation, Term

SLIPS = ("sign", "factor", "square", "transpose", "inverse", "order")
MAX_CHANGES = 400
MAX_PROOFS = 12
_ROUNDING = Fraction(1, 10_000)
"""An irrational counterexample is shown to six digits."""
_TWO = t.num(2)


class Change(NamedTuple):
    """`kind` is sign, factor, square, inverse, transpose, order, data, letter or term."""

    kind: str
    words: str
    parts: tuple[Term, ...]
    result: Term
    side: Term = t.NOUGHT


class Repair(NamedTuple):
    change: Change
    claim: Relation
    on_left: bool

    @property
    def overall(self) -> bool:
        """Whether the whole side is only scaled."""
        return self.change.kind in ("sign", "factor") and _core(self.change.result) == _core(self.change.side)

    def __str__(self) -> str:
        return f"{self.change.words.format(*self.change.parts)}, to get {self.change.result}"


class Mistake(NamedTuple):
    """The reading that is refuted, the change that mends it, and whether that is on the left of the sign."""

    attempt: Attempt
    repair: str = ""
    on_left: bool = False
    reason: str = ""
    """Given only where `attempt` is a proof of why the line has no value, and no refutation of the line."""


def find_repair(verdict: Verdict, context: Context, kinds: Sequence[str], left_too: bool) -> Repair | None:
    """The first change of these kinds that is provable. Only those that mend the counterexample are put to proof."""
    assert verdict.witness
    claim, candidates = verdict.claim, _Changes(verdict.claim, context, kinds)
    values = {name: value for name, value in verdict.witness.values if isinstance(name, t.Sym)}
    changes = [
        (change._replace(side=side), side is claim.left)
        for side in (claim.right, claim.left)[: 1 + left_too]
        for change in islice(candidates.of(side, whole=True), MAX_CHANGES)
        if _fits(change.result, side)
    ]
    changes.sort(key=lambda each: (_stage(each), kinds.index(each[0].kind)))
    targets = {True: verdict.witness.right, False: verdict.witness.left}
    hopeful = (
        (change, on_left)
        for (_, on_left), group in groupby(changes, key=_stage)
        for change in _reaching(targets[on_left], [change for change, _ in group], values, context)
    )
    for change, on_left in islice(hopeful, MAX_PROOFS):
        repaired = replace(claim, left=change.result) if on_left else replace(claim, right=change.result)
        if judge(repaired, context, search=False):
            return Repair(change, repaired, on_left)
    return None


def _core(term: Term) -> list[Term]:
    """The factors of a term that are no constants."""
    if isinstance(term, t.Neg | t.Mul | t.Div):
        return [piece for part in term.parts for piece in _core(part)]
    if isinstance(term, t.Sum):
        return [t.Sum(t.mul(*_core(term.body)), term.index, term.lower, term.upper)]
    return [term] if term.free - {t.Sym(name) for name in "nmN"} else []


def _stage(candidate: tuple[Change, bool]) -> tuple[bool, bool]:
    """The slips of the right side come first, then those of the left, then the larger changes."""
    return candidate[0].kind not in SLIPS, candidate[1]


def _reaching(target: Term, changes: list[Change], values: Mapping[t.Sym, Term], context: Context) -> list[Change]:
    """The changes that may give the side this value. Stacked in one matrix, they share the work on common parts."""
    try:
        stack = cells(evaluate(t.Matrix(tuple((change.result,) for change in changes)), values, context))
    except NoValue:
        half = len(changes) // 2
        halves = (changes[:half], changes[half:]) if half else ()
        return [each for part in halves for each in _reaching(target, part, values, context)]
    except InputError:
        return changes
    numbers, wanted = ([t.number_in(cell) or Fraction(0) for cell in each] for each in (stack, cells(target)))
    size = len(numbers) // len(changes)
    return [
        change
        for k, change in enumerate(changes)
        if all(
            abs(a - b) <= _ROUNDING * (1 + abs(b))
            for a, b in zip(numbers[k * size : (k + 1) * size], wanted, strict=False)
        )
    ]


def _fits(first: Term, second: Term) -> bool:
    try:
        return first.shape == second.shape
    except Misfit:
        return False


def _is_number(term: Term) -> bool:
    return _fits(term, t.UNITY)


class _Changes:
    def __init__(self, claim: Relation, context: Context, kinds: Sequence[str]) -> None:
        self.kinds = kinds
        bodies = [definition.body for definition in context.definitions]
        parts = [part for term in (claim.left, claim.right, *bodies) for part in term.walk()]
        self.counts = list(
            dict.fromkeys(p.upper for p in parts if isinstance(p, t.Binder) and isinstance(p.upper, t.Sym))
        )
        self.entries = list(dict.fromkeys(p for p in parts if isinstance(p, t.Entry)))
        self.letters = sorted(
            claim.left.free | claim.right.free | {t.count(p.size) for p in parts if isinstance(p, t.Identity)}, key=str
        )

    def of(self, term: Term, whole: bool = False) -> Iterator[Change]:
        """`whole` says that the term is a side, a term of a sum or a summand, and so can take a sign or a factor."""
        yield from (change for change in self._here(term, whole) if change.kind in self.kinds)
        children = (
            term.parts[:1]
            if isinstance(term, t.Binder | t.Derivative | t.Pow)
            else ()
            if isinstance(term, t.Entry)
            else term.parts
        )
        if isinstance(term, t.Pow) and isinstance(term.base, t.Const):
            children = term.parts
        for place, child in enumerate(children):
            for change in self.of(
                child,
                whole=isinstance(term, t.Add | t.Matrix | t.Div | t.Call) or (place == 1 and isinstance(term, t.Pow)),
            ):
                if not (isinstance(term, t.Transpose) and change.result == t.Transpose(child)):
                    yield change._replace(result=_with_part(term, place, change.result))

    def _here(self, term: Term, whole: bool) -> Iterator[Change]:
        shown = term.arg if isinstance(term, t.Neg) else term
        if whole or isinstance(term, t.Neg):
            yield Change("sign", "change the sign of {}", (shown,), t.neg(term))
        if whole:
            for factor in (_TWO, *self.counts[:2]):
                yield Change("factor", "multiply {} by {}", (shown, factor), t.mul(factor, term))
                if not isinstance(shown, t.Mul) or factor not in shown.factors:
                    yield Change("factor", "divide {} by {}", (shown, factor), t.mul(t.div(t.UNITY, factor), term))
        match term:
            case t.Num(value) if value.denominator == 1:
                for other in sorted({value + 1, abs(value - 1), 2 * value} - {value, Fraction(0)}):
                    yield Change("factor", "write {} for {}", (t.num(other), term), t.num(other))
            case t.Pow(base, exponent) if t.number_in(exponent) == -1:
                yield Change("inverse", "do not invert {}", (base,), base)
            case t.Pow(base, exponent) if _is_number(base) and (power := t.number_in(exponent)):
                for other in sorted({power - 1, power + 1} - {Fraction(0)}):
                    yield Change("square", "write {} for {}", (t.power(base, other), term), t.power(base, other))
            case t.Div(top, bottom) if _is_number(top) and top.free and bottom.free:
                yield Change("inverse", "turn {} upside down", (term,), t.div(bottom, top))
            case t.Transpose(arg):
                yield Change("transpose", "do not transpose {}", (arg,), arg)
            case t.Mul(factors):
                yield from self._in_product(factors)
            case t.Add(terms):
                for k, each in enumerate(terms):
                    yield Change("term", "leave out {}", (each,), t.add(*terms[:k], *terms[k + 1 :]))
            case t.Sum(body, index):
                for entry in self.entries:
                    if index in entry.free:
                        yield Change(
                            "data", "multiply the summand by {}", (entry,), replace(term, body=t.mul(body, entry))
                        )
        match term:
            case t.Sum(t.Pow(t.Entry() as base, exponent)) if exponent == _TWO and _is_number(base):
                outside = t.power(replace(term, body=base), 2)
                yield Change("square", "write {} for {}", (outside, term), outside)
            case t.Pow(t.Sum(t.Entry() as base) as total, exponent) if exponent == _TWO and _is_number(base):
                inside = replace(total, body=t.power(base, 2))
                yield Change("square", "write {} for {}", (inside, term), inside)
        if isinstance(term, t.Sym | t.Entry | t.Binder | t.Add | t.Norm) and _is_number(term):
            yield Change("square", "square {}", (term,), t.power(term, 2))
        elif isinstance(term, t.Sym | t.Add | t.Matrix | t.Mul) and not _is_number(term):
            yield Change("transpose", "transpose {}", (term,), t.Transpose(term))
            if _fits(term, t.Transpose(term)):
                yield Change("inverse", "invert {}", (term,), t.inverse(term))
        yield from self._letters(term)

    def _in_product(self, factors: tuple[Term, ...]) -> Iterator[Change]:
        for k, factor in enumerate(factors):
            rest = t.mul(*factors[:k], *factors[k + 1 :])
            if not factor.free or factor in self.counts:
                yield Change("factor", "leave out the factor {}", (factor,), rest)
            elif isinstance(factor, t.Entry | t.Mean):
                yield Change("data", "leave out the factor {}", (factor,), rest)
            if k and not _is_number(factor) and not _is_number(factors[k - 1]):
                swapped = t.Mul((*factors[: k - 1], factor, factors[k - 1], *factors[k + 1 :]))
                yield Change("order", "put {} before {}", (factor, factors[k - 1]), swapped)

    def _letters(self, term: Term) -> Iterator[Change]:
        others: list[Term] = []
        if isinstance(term, t.Sym) and term.shape == SCALAR:
            others = [letter for letter in self.letters if letter.shape == SCALAR]
        elif isinstance(term, t.Entry):
            others = [replace(term, base=entry.base) for entry in self.entries if entry.base.shape == term.base.shape]
        for other in dict.fromkeys(others):
            if other != term:
                yield Change("letter", "write {} for {}", (other, term), other)


def _with_part(term: Term, place: int, new: Term) -> Term:
    if isinstance(term, t.Mul):
        return t.mul(*term.factors[:place], new, *term.factors[place + 1 :])
    return with_part(term, place, new)

"""Allows for rounding in a line of plain numbers, and tells a calculation from what only looks like one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from derive import terms as t
from derive.kernel import evaluate
from derive.notes.links import Link
from derive.terms import Relation, Term

MAX_DECIMALS = 60
_ROUGHLY = Fraction(1, 20)
_HIDDEN_DIGITS = Fraction(1, 500)
_UNIT = re.compile(r"\s*(\\?%|per ?cent|퍼센트|[만천억]|thousand|[mb]illion)")
_SIZES = re.compile(r"(\(?\s*\d+\s*\\times\s*\d+\s*\)?\s*(\\times|\\cdot)?\s*)+")


def is_calculation(link: Link) -> bool:
    """Not if the base of a logarithm, a unit or a scale may explain the difference, nor (3×2)(2×1) = 3×1."""
    left, right = link.left, link.right
    functions = {part.text for side in (left, right) for part in side.node.walk() if part.kind == "function"}
    if (
        link.doubtful
        or link.sign not in "=≈"
        or functions - {"sqrt", "exp", "det", "tr"}
        or _UNIT.match(link.formula.after)
    ):
        return False
    about_shapes = _SIZES.fullmatch(left.text) and _SIZES.fullmatch(right.text)
    return not (about_shapes or "tuple" in link.kinds or left.node.kind == right.node.kind == "num")


def agrees_when_rounded(claim: Relation, roughly: bool) -> bool:
    """Each decimal may be rounded, and a result may be cut off instead. `roughly` is for ≈, which allows 5% more."""
    left, right = _numbers(claim.left), _numbers(claim.right)
    if claim.right == t.NOUGHT:
        right *= len(left)
    slack = [_ROUGHLY * (abs(a) if b else 10) * roughly for a, b in zip(left, right, strict=True)]
    for side, values in ((claim.left, left), (claim.right, right)):
        for nudged in islice(_nudged(side), MAX_DECIMALS):
            slack = [room + abs(new - old) for room, new, old in zip(slack, _numbers(nudged), values, strict=True)]
    results = cells(claim.right) if len(cells(claim.right)) == len(left) else [claim.right] * len(left)
    return all(_is_near(*each, roughly) for each in zip(left, right, slack, results, strict=True))


def _is_near(value: Fraction, shown: Fraction, slack: Fraction, written: Term, roughly: bool) -> bool:
    result = written.arg if isinstance(written, t.Neg) else written
    if isinstance(result, t.Num) and result.text:
        cut_off = value * shown >= 0 and 0 <= abs(value) - abs(shown) < _last_place(result)
        # The whole numbers that went in may have been rounded too.
        return cut_off or abs(value - shown) <= slack + _HIDDEN_DIGITS * abs(value)
    if isinstance(result, t.Num) and value.denominator > 1 and (roughly or result.value >= 10):
        digits = str(result.value)
        slack += Fraction(10 ** (len(digits) - len(digits.rstrip("0") or "0")), 2)
    return abs(value - shown) <= slack


def _last_place(number: t.Num) -> Fraction:
    digits, _, exponent = number.text.lower().partition("e")
    return Fraction(10) ** (int(exponent or 0) - len(digits.partition(".")[2]))


def _nudged(term: Term) -> Iterator[Term]:
    """The term with one of its decimals moved by half of its last place, for each of them."""
    if isinstance(term, t.Num) and term.text:
        yield t.Num(term.value + _last_place(term) / 2)
    for place, part in enumerate(term.parts):
        for new in _nudged(part):
            yield with_part(term, place, new)


def with_part(term: Term, place: int, new: Term) -> Term:
    parts = iter((*term.parts[:place], new, *term.parts[place + 1 :]))
    return term.map(lambda _: next(parts))


def cells(value: Term) -> tuple[Term, ...]:
    return value.parts if isinstance(value, t.Matrix) else (value,)


def _numbers(term: Term) -> list[Fraction]:
    return [t.number_in(cell) or Fraction(0) for cell in cells(evaluate(term, {}))]


def rounded(term: Term) -> str:
    """The value, as an author would write it."""
    values = [f"{float(value):.6g}" if abs(value) < 10**300 else "…" for value in _numbers(term)]
    return values[0] if len(values) == 1 else f"({', '.join(values)})"

"""Allows for rounding in a line of plain numbers: each decimal may be off by one in its last place."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from derive import terms as t
from derive.kernel import evaluate
from derive.reader.syntax import Node
from derive.terms import Relation, Term

MAX_DECIMALS = 60
_ROUGHLY = Fraction(1, 20)


def numbers(term: Term) -> list[Fraction]:
    return [t.number_in(cell) or Fraction(0) for cell in _cells(evaluate(term, {}))]


def _cells(value: Term) -> tuple[Term, ...]:
    return value.parts if isinstance(value, t.Matrix) else (value,)


def is_calculation(left: Node, right: Node) -> bool:
    """Two lone numbers may be in different units, and tuples may be anything."""
    return "tuple" not in (left.kind, right.kind) and not (left.kind == right.kind == "num")


def agrees_when_rounded(claim: Relation, roughly: bool) -> bool:
    """`roughly` is for ≈, which also allows 5%."""
    left, right = numbers(claim.left), numbers(claim.right)
    if claim.right == t.NOUGHT:
        right *= len(left)
    slack = [Fraction(0)] * len(left)
    for side, values, others in ((claim.left, left, right), (claim.right, right, left)):
        for nudged in list(_nudged(side))[:MAX_DECIMALS]:
            slack = [room + abs(new - old) for room, new, old in zip(slack, numbers(nudged), values, strict=True)]
        # A result such as 1235 or 1200 may be rounded too, if what it stands for is no whole number.
        for k, cell in enumerate(_cells(side)):
            whole = t.number_in(cell)
            if (
                whole
                and not isinstance(cell, t.Div)
                and whole.denominator == 1
                and k < len(others)
                and others[k].denominator > 1
            ):
                digits = str(abs(whole))
                slack[k] += (
                    Fraction(10 ** (len(digits) - len(digits.rstrip("0"))), 2) if abs(whole) >= 10 or roughly else 0
                )
    if roughly:
        slack = [
            room + _ROUGHLY * (abs(value) if claim.right != t.NOUGHT else 10)
            for room, value in zip(slack, left, strict=True)
        ]
    return all(abs(a - b) <= room for a, b, room in zip(left, right, slack, strict=False))


def _nudged(term: Term) -> Iterator[Term]:
    """The term with one of its decimals moved by one in the last place, for each of them."""
    if isinstance(term, t.Num) and term.text:
        digits, _, exponent = term.text.lower().partition("e")
        yield t.Num(term.value + Fraction(10) ** (int(exponent or 0) - len(digits.partition(".")[2])))
    for place, part in enumerate(term.parts):
        for new in _nudged(part):
            yield with_part(term, place, new)


def with_part(term: Term, place: int, new: Term) -> Term:
    parts = iter((*term.parts[:place], new, *term.parts[place + 1 :]))
    return term.map(lambda _: next(parts))


def rounded(term: Term) -> str:
    """The value, as an author would write it."""
    values = [f"{float(value):.6g}" if abs(value) < 10**300 else "…" for value in numbers(term)]
    return values[0] if len(values) == 1 else f"({', '.join(values)})"

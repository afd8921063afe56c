"""The order in which a person writes what SymPy stores unordered: y_i − w x_i − b, and 2 w x_i."""

import re
from collections.abc import Sequence

from derive.terms import Add, Apply, Binder, Call, Const, Div, Entry, Identity, Mul, Neg, Num, Pow, Sym, Term, number_in

_ABOVE_ANY_POWER = 1000.0


def as_summed(terms: Sequence[Term]) -> list[Term]:
    """A polynomial in one letter by falling powers; anything else with what is added before what is taken away."""
    ordered = sorted(terms, key=lambda term: (_subscript(term), -_degree(term), _names(term)))
    if len(frozenset().union(*[term.free for term in terms])) > 1:
        return sorted(ordered, key=lambda term: isinstance(term, Neg))
    if len(ordered) == 2 and not ordered[1].free and any(isinstance(part, Call) for part in ordered[0].walk()):
        ordered.reverse()  # 1 + exp(−x)
    first = next((at for at, term in enumerate(ordered) if not isinstance(term, Neg)), 0)
    return [ordered[first], *ordered[:first], *ordered[first + 1 :]]


def as_multiplied(factors: Sequence[Term]) -> list[Term]:
    """Numbers, letters, data, brackets, functions, sums. The factors must commute."""
    return sorted(factors, key=lambda factor: (_rank(factor), _names(factor)))


def _rank(factor: Term) -> int:
    if isinstance(factor, Pow) and factor.base.free:
        return _rank(factor.base)
    kinds = (Num, Const, Sym, Entry, Add, Apply, Pow, Call)
    return next((rank for rank, kind in enumerate(kinds) if isinstance(factor, kind)), len(kinds))


def _degree(term: Term) -> float:
    match term:
        case Sym():
            return 1
        case Entry():
            return 1.5  # data comes before a lone parameter
        case Binder() | Call("tr"):
            return _ABOVE_ANY_POWER
        case Identity():
            return -1
        case Mul(factors):
            return sum(map(_degree, factors))
        case Div(top, bottom):
            return _degree(top) - _degree(bottom)
        case Pow(base, exponent) if (power := number_in(exponent)) is not None:
            return _degree(base) * float(power)
    return max(map(_degree, term.parts), default=0)


def _subscript(term: Term) -> float:
    """Numbered letters run upwards, as in β₀ + β₁x, but a penalty stays behind the sum that it is added to."""
    if _degree(term) >= _ABOVE_ANY_POWER / 2:
        return -1
    numbers = [re.search(r"_\{?(\d+)\}?$", symbol.name) for symbol in term.free]
    return min((int(found[1]) for found in numbers if found), default=float("inf"))


def _names(term: Term) -> list[str]:
    return [part.name for part in term.walk() if isinstance(part, Sym | Apply | Call)]

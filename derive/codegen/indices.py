"""How far indices reach: the range of a sum inside another, of a free index, and of data that starts at x_0."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from derive import terms as t
from derive.errors import InputError
from derive.terms import Dim, Sym, Term


@dataclass(frozen=True)
class Range:
    """An index's limits, which may hold outer indices, and the `first` and `last` values that it ever takes."""

    lower: Term
    upper: Term
    first: Term
    last: Term


Scope: TypeAlias = Mapping[Sym, Range]
"""The indices in force, outermost first."""


def distinct(terms: Iterable[Term]) -> dict[Term, None]:
    """All subterms, outside in, each once: with its definitions put in, a formula repeats itself a great deal."""
    found: dict[Term, None] = {}
    pending = list(terms)[::-1]
    while pending:
        if (term := pending.pop()) not in found:
            found[term] = None
            pending += reversed(term.parts)
    return found


def linear(term: Term) -> Counter[Term]:
    """An index as whole multiples of symbols and of 1."""
    form: Counter[Term] = Counter()
    match term:
        case t.Num(value) if value.denominator == 1:
            form[t.UNITY] = int(value)
        case Sym():
            form[term] = 1
        case t.Neg(arg):
            form.subtract(linear(arg))
        case t.Add(terms):
            for part in terms:
                form.update(linear(part))
        case t.Mul((t.Num(value), other)) if value.denominator == 1:
            form.update({key: int(value) * times for key, times in linear(other).items()})
        case _:
            raise InputError(f"{term} cannot be an index or a limit: use a sum of whole multiples of letters")
    return form


def collected(term: Term) -> Term:
    form = sorted(linear(term).items(), key=lambda item: (item[0] == t.UNITY, item[1] < 0))
    return t.add(*[t.mul(t.num(times), key) for key, times in form if times])


def gap(high: Term, low: Term = t.NOUGHT) -> int | None:
    """high − low, if that is the same for all sizes."""
    difference = t.number_in(collected(t.sub(high, low)))
    return None if difference is None else int(difference)


def reach(index: Term, scope: Scope) -> tuple[Term, Term]:
    """The least and the greatest value of an index."""
    least = greatest = collected(index)
    for symbol, limits in reversed(list(scope.items())):
        least = collected(t.substitute(least, {symbol: limits.lower if linear(least)[symbol] > 0 else limits.upper}))
        greatest = collected(
            t.substitute(greatest, {symbol: limits.upper if linear(greatest)[symbol] > 0 else limits.lower})
        )
    return least, greatest


def entered(binder: t.Binder, scope: Scope) -> tuple[t.Binder, Scope]:
    """The sum with an index that hides no other, and the scope of its summand."""
    if binder.index in scope or binder.index in binder.free:
        index = t.fresh_index({*scope, *binder.free})
        binder = replace(binder, body=t.substitute(binder.body, {binder.index: index}), index=index)
    limits = Range(binder.lower, binder.upper, reach(binder.lower, scope)[0], reach(binder.upper, scope)[1])
    return binder, {**scope, binder.index: limits}


def axes(entry: t.Entry) -> list[tuple[int, Term]]:
    """For each index, whether it picks a row (0) or a column (1)."""
    return list(enumerate(entry.indices, start=int(len(entry.indices) == 1 and entry.base.shape.rows == t.ONE)))


def free_ranges(term: Term) -> Scope:
    """A free index, as in x_k − x_{k−1}, runs over every value for which all its entries exist."""
    sizes = {Sym(letter) for part in distinct([term]) for size in part.shape for letter in size.letters}
    ranges: dict[Sym, Range] = {}
    if all(symbol in sizes or symbol.shape != t.SCALAR for symbol in term.free):
        return ranges
    for index, size, _, scope in _picks([term], {}, set()):
        loose = index.free - sizes - scope.keys()
        if len(loose) == 1 and not index.free & scope.keys() and linear(index)[symbol := next(iter(loose))] == 1:
            offset = t.sub(index, symbol)
            first, last = collected(t.sub(t.UNITY, offset)), collected(t.sub(t.count(size), offset))
            if known := ranges.get(symbol):
                first = first if (gap(first, known.first) or 0) > 0 else known.first
                last = last if (gap(last, known.last) or 0) < 0 else known.last
            ranges[symbol] = Range(first, last, first, last)
    return dict(sorted(ranges.items(), key=lambda item: item[0].name))


def renumbered(terms: Sequence[Term]) -> list[Term]:
    """Data whose indices start at 0 or run past n gets the length that they cover, and is counted from 1."""
    starts: dict[tuple[Term, int], int] = {}
    ends: dict[tuple[Term, int], int] = {}
    for index, size, place, scope in _picks(terms, {}, set()):
        if isinstance(place[0], Sym):
            least, greatest = reach(index, scope)
            if (start := gap(least)) is not None:
                starts[place] = min(start, starts.get(place, 1))
            if (end := gap(greatest, t.count(size))) is not None:
                ends[place] = max(end, ends.get(place, end))
    shifts = {place: 1 - starts.get(place, 1) for place in starts | ends}
    growth = {
        place: shift + ends.get(place, 0) if shift else max(ends.get(place, 0), 0) for place, shift in shifts.items()
    }
    if not any(shifts.values()) and not any(growth.values()):
        return list(terms)

    def changed(term: Term) -> Term:
        if isinstance(term, Sym):
            sizes = [
                Dim(size.letters, size.constant + growth.get((term, axis), 0)) for axis, size in enumerate(term.shape)
            ]
            return Sym(term.name, t.Shape(*sizes))
        if isinstance(term, t.Entry):
            moved = [collected(t.add(index, t.num(shifts.get((term.base, axis), 0)))) for axis, index in axes(term)]
            return t.Entry(changed(term.base), tuple(moved))
        return term.map(changed)

    return [changed(term) for term in terms]


def _picks(terms: Iterable[Term], scope: Scope, seen: set[Term]) -> Iterator[tuple[Term, Dim, tuple[Term, int], Scope]]:
    """Each index, the size that it runs in, the axis that it picks from, and the sums around it."""
    for term in terms:
        if not term.free & scope.keys():
            if term in seen:
                continue
            seen.add(term)
        if isinstance(term, t.Binder):
            binder, inner = entered(term, scope)
            yield from _picks([binder.body], inner, seen)
            continue
        if isinstance(term, t.Entry):
            yield from ((index, term.base.shape[axis], (term.base, axis), scope) for axis, index in axes(term))
        elif isinstance(term, t.Unit):
            yield term.index, term.size, (term, 0), scope
        yield from _picks(term.parts, scope, seen)

"""Sums: multiply the summand out, take out what does not depend on the index, and name what is left.

What is left is a monomial, perhaps over a denominator. In turn:
- Σᵢ δᵢₖ f(i) is f(k), if k is known to be in the range;
- over a whole vector, Σᵢ eᵢeᵢᵀ = I, which is the bridge from Σxᵢyᵢ to xᵀy;
- Σ f(i + 1) is Σ f(i) over the shifted range, and Σ iᵏ is a Bernoulli polynomial;
- ranges that differ by a few terms become one range and those terms;
- otherwise it is an atom, and its range is part of what it is.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import count
from typing import NamedTuple

from flint import fmpq_poly

from derive import terms as t
from derive.kernel.blocks import MAX_ENTRIES
from derive.kernel.conditions import conditions
from derive.kernel.ratios import Polynomial, Ratio, fraction
from derive.kernel.survey import Survey, points_between
from derive.kernel.words import Poly, Word, Words, total
from derive.terms import SCALAR, UNITY, Sym, Term


class Span(NamedTuple):
    """A range in normal form."""

    lower: Term
    upper: Term
    skip: Term | None = None


class Summation:
    def __init__(self, words: Words, survey: Survey, poly: Callable[[Term], Poly]) -> None:
        self.words, self.field, self.survey, self.poly = words, words.field, survey, poly
        self.numbers: dict[Span, int] = {}
        self.spans: dict[Term, Span] = {}
        self.denominators: dict[Sym, Polynomial] = {}
        """Sums over one range share one denominator, or Σ 1/(1+e) + Σ e/(1+e) would not be n."""
        self.grown = False
        self.known: dict[tuple[str, Word, Sym], Poly] = {}

    def span(self, lower: Term, upper: Term, skip: Term | None = None) -> Span:
        return Span(self._tidy(lower), self._tidy(upper), skip and self._tidy(skip))

    def _tidy(self, term: Term) -> Term:
        return term if isinstance(term, Sym | t.Num) else self.field.term(self.words.scalar(term))

    def index(self, span: Span, taken: frozenset[Sym]) -> Sym:
        """An index whose name tells its range, so that whatever is learnt about it holds wherever it recurs."""
        number = self.numbers.setdefault(span, len(self.numbers))
        index = next(index for k in count() if (index := Sym(f"#{number}.{k}")) not in taken)
        self.spans[index] = span
        self.survey.minimum.pop(index, None)
        if (least := self.survey.least(span.lower)) is not None:
            self.survey.minimum[index] = least
        return index

    def length(self, span: Span) -> Term | None:
        """The number of terms, if no choice of the counts makes the formula for it negative."""
        length = self._tidy(points_between(span.lower, span.upper))
        return length if span.skip is None and self.survey.never_negative(length) else None

    def _within(self, index: Term, span: Span) -> bool:
        if span.skip is not None:
            return False
        if isinstance(index, Sym) and index in self.survey.indices:
            return self.span(*self.survey.indices[index]) == span
        if index in self.spans:
            return self.spans[index][:2] == span[:2]
        gaps = t.sub(index, span.lower), t.sub(span.upper, index)
        return self.survey.is_whole(index) and all(self.survey.never_negative(self._tidy(gap)) for gap in gaps)

    def over(self, summand: Poly, index: Sym) -> Poly:
        return total(
            (self._monomial(monomial, word, index), coefficient)
            for word, ratio in summand.items()
            for monomial, coefficient in self._pieces(ratio, index)
        )

    def _pieces(self, ratio: Ratio, index: Sym) -> Iterator[tuple[Ratio, Ratio]]:
        field = self.field
        fixed, moving = ratio.bottom, field.unit
        if places := field.depending(ratio.bottom, index):
            fixed = reduce(lambda a, b: a.gcd(b), [c for _, c in field.split(ratio.bottom, places)])
            moving = ratio.bottom / fixed
        for top, bottom in self._over_shared_denominator(ratio.top, moving, index):
            scale = bottom.leading_coefficient()
            for exponents, coefficient in field.split(top, field.depending(top, index)):
                yield Ratio(field.monomial(exponents), bottom / scale), Ratio(coefficient, fixed * scale)

    def _over_shared_denominator(
        self, top: Polynomial, bottom: Polynomial, index: Sym
    ) -> list[tuple[Polynomial, Polynomial]]:
        if len(bottom) == 1 or any(
            len(self.spans.keys() & self.field.terms[k].free - {index}) for k in self.field.present(bottom)
        ):
            return [(top, bottom)]
        monomial = bottom.term_content()
        own = bottom / monomial
        old = self.denominators.get(index, own / own.leading_coefficient())
        shared = self.denominators[index] = old * (own / old.gcd(own)) / own.leading_coefficient()
        self.grown |= shared != old
        quotient, remainder = divmod(top * (shared / own), shared)
        return [(part, below) for part, below in ((quotient, monomial), (remainder, monomial * shared)) if part]

    def _monomial(self, ratio: Ratio, word: Word, index: Sym) -> Poly:
        key = ratio.key, word, index
        if key not in self.known:
            self.known[key] = self._summed(ratio, word, index)
        return self.known[key]

    def _summed(self, ratio: Ratio, word: Word, index: Sym) -> Poly:
        words, span = self.words, self.spans[index]
        moving = [k for k, letter in enumerate(word) if index in words.letters[letter].term.free]
        if not moving and ratio.constant is not None and (length := self.length(span)) is not None:
            return total([({word: ratio}, words.scalar(length))])
        if ratio.bottom.is_one() and (contracted := self._contracted(ratio.top, word, index)) is not None:
            return contracted
        start, end = (moving[0], moving[-1] + 1) if moving else (0, 0)
        inner = self._irreducible(ratio, word[start:end], index)
        return total((words.simplified(word[:start] + w + word[end:]), c) for w, c in inner.items())

    def _irreducible(self, ratio: Ratio, word: Word, index: Sym) -> Poly:
        field, words, span = self.field, self.words, self.spans[index]
        body = t.mul(field.term(ratio), words.word_term(word))
        for place in field.present(ratio.top):
            if (point := self._picked(place, index)) is not None and self._within(point, span):
                return self.poly(t.substitute(body, {index: point}))
        whole = t.Sum(body, index, *span)
        if (moved := self._shifted(whole) or self._of_powers(whole) or self._on_common_range(whole)) is not None:
            return self.poly(moved)
        if self.index(span, whole.free) != index:
            return self.poly(whole)
        key = ("sum", index, ratio.key, word)
        if body.shape == SCALAR:
            return {(): field.atom(key, lambda: whole)}
        return {(words.letter(key, lambda: whole, symmetric=words.flip(word) == word),): field.one}

    def _word(self, place: int) -> Word:
        match self.field.keys[place]:
            case ("word", tuple(word)):
                return word
        return ()

    def _picked(self, place: int, index: Sym) -> Term | None:
        """The k, if this atom is δᵢₖ."""
        match [self.words.upright(letter) for letter in self._word(place)]:
            case [t.Unit(first), t.Unit(second)] if index in (first, second):
                other = second if first == index else first
                return None if index in other.free else other
        return None

    def _contracted(self, monomial: Polynomial, word: Word, index: Sym) -> Poly | None:
        """Σᵢ eᵢ = 1 and Σᵢ eᵢeᵢᵀ = I, if the index is in one or two unit vectors and nowhere else."""
        words = self.words
        exponents = {place: int(monomial.degrees()[place]) for place in self.field.present(monomial)}
        numbers = [self._word(place) for place, exponent in exponents.items() for _ in range(exponent)]
        moving = [k for w in (*numbers, word) for k in w if index in words.letters[k].term.free]
        if not all(numbers) or len(moving) not in (1, 2) or any(self._picked(k, index) for k in exponents):
            return None
        unit = words.upright(moving[0])
        if not isinstance(unit, t.Unit) or unit.index != index or words.upright(moving[-1]) != unit:
            return None
        if self.spans[index] != self.span(UNITY, t.count(unit.size)):
            return None
        column = min(moving[0], words.letters[moving[0]].flipped)
        row = words.letters[column].flipped
        if len(moving) == 1:
            vector: Word = (words.ones(unit.size),)
        elif not numbers:
            return words.simplified(tuple(letter for letter in word if letter not in moving))
        elif (source := numbers.pop())[0] == row and source[-1] == column:
            return total([({word: self.field.one}, words.trace({source[1:-1]: self.field.one}, unit.size))])
        else:
            vector = source[1:] if source[0] == row else words.flip(source[:-1])

        def filled(w: Word) -> Word:
            return sum((vector if k == column else words.flip(vector) if k == row else (k,) for k in w), ())

        return total([(words.simplified(filled(word)), words.number(filled(numbers[0])) if numbers else None)])

    def _shifted(self, whole: t.Sum) -> Term | None:
        entries = [part for part in whole.body.walk() if isinstance(part, t.Entry)]
        indices = [k for entry in entries for k in entry.indices if k.free == {whole.index}]
        offsets = [self.words.scalar(t.sub(k, whole.index)).constant for k in indices]
        shift = t.num(min((offset or 0 for offset in offsets), default=0))
        if t.is_zero(shift) or None in offsets or whole.skip is not None:
            return None
        body = t.substitute(whole.body, {whole.index: t.sub(whole.index, shift)})
        return t.Sum(body, whole.index, t.add(whole.lower, shift), t.add(whole.upper, shift))

    def _of_powers(self, whole: t.Sum) -> Term | None:
        """Σ iᵏ from a to b is (B(b + 1) − B(a))/(k + 1), for the Bernoulli polynomial B of degree k + 1."""
        power = whole.body if isinstance(whole.body, t.Pow) else t.Pow(whole.body, UNITY)
        k = t.number_in(power.exponent)
        if power.base != whole.index or k is None or self.length(self.spans[whole.index]) is None:
            return None
        end = t.add(whole.upper, UNITY)
        pieces = [
            t.mul(t.num(fraction(c) / (k + 1)), t.sub(t.power(end, j), t.power(whole.lower, j)))
            for j, c in enumerate(fmpq_poly.bernoulli_poly(int(k) + 1).coeffs())
        ]
        return t.add(*pieces[1:])

    def _on_common_range(self, whole: t.Sum) -> Term | None:
        """One term nearer to 1…n or, for a summand that may have no value, to the claim's narrowest range."""
        body, index, lower, upper = whole.body, whole.index, whole.lower, whole.upper
        first, (count, last) = t.number_in(lower), _offset(upper)

        def at(point: Term) -> Term:
            return t.substitute(body, {index: point})

        can_grow = not any(index in condition.left.free for condition in conditions([body], self.survey))
        if whole.skip is not None:
            inside = can_grow and self._within(whole.skip, Span(lower, upper))
            return t.sub(replace(whole, skip=None), at(whole.skip)) if inside else None
        if first is None or not count or abs(first) + abs(last) > MAX_ENTRIES:
            return None
        start, end = self._common_range(count, can_grow)
        if first < start or last > end:
            if not self.survey.never_negative(self._tidy(t.sub(upper, lower))):
                return None
            if first < start:
                return t.add(at(lower), replace(whole, lower=t.num(first + 1)))
            return t.add(replace(whole, upper=t.sub(upper, UNITY)), at(upper))
        if (first == start and last == end) or not can_grow or self.length(Span(lower, upper)) is None:
            return None
        if first > start:
            return t.sub(replace(whole, lower=t.num(first - 1)), at(t.num(first - 1)))
        return t.sub(replace(whole, upper=t.add(upper, UNITY)), at(t.add(upper, UNITY)))

    def _common_range(self, count: frozenset[Sym], can_grow: bool) -> tuple[int, int]:
        """Its lower limit, and the constant in its upper limit."""
        if can_grow:
            return 1, max((s.constant for s in self.survey.sizes if t.count(s).free == count), default=0)
        sums = [part for part in self.survey.parts if isinstance(part, t.Binder) and part.upper.free == count]
        lowers, ends = [int(t.number_in(s.lower) or 0) for s in sums], [_offset(s.upper)[1] for s in sums]
        return max(lowers, default=1), min(ends, default=0)


def _offset(limit: Term) -> tuple[frozenset[Sym], int]:
    """The letters and the constant of n − 1."""
    return limit.free, int(t.number_in(limit.terms[-1]) or 0) if isinstance(limit, t.Add) else 0

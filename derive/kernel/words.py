"""Matrices as polynomials in letters that do not commute, with rational functions as coefficients.

A letter is a symbol, its transpose, a vector of ones, a unit vector, an inverse or a sum. An entry is a word too:
x_i is e_iᵀx. A run of letters that is 1×1, or a trace, becomes an atom. Relations, such as M⁻¹M = I or a declared
QᵀQ = I, are rules that replace their largest word; `complete` finds what two overlapping rules imply.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

from derive import terms as t
from derive.kernel.ratios import Field, Ratio
from derive.terms import ONE, SCALAR, Dim, Shape, Term

Word = tuple[int, ...]
"""The empty word is the identity, of whatever size fits."""
Poly = dict[Word, Ratio]

MAX_RULES = 60


@dataclass
class Letter:
    term: Term
    shape: Shape
    flipped: int
    inverts: Poly | None = None


def total(pieces: Iterable[tuple[Poly, Ratio | None]]) -> Poly:
    """Σ factor · poly."""
    result: Poly = {}
    for poly, factor in pieces:
        for word, coefficient in poly.items():
            scaled = coefficient if factor is None else coefficient * factor
            result[word] = result[word] + scaled if word in result else scaled
    return {word: coefficient for word, coefficient in result.items() if coefficient}


def key_of(poly: Poly) -> Hashable:
    return tuple(sorted((word, coefficient.key) for word, coefficient in poly.items()))


class Words:
    def __init__(self, field: Field, scalar: Callable[[Term], Ratio], is_nonzero: Callable[[Ratio], bool]) -> None:
        self.field, self.scalar, self.is_nonzero = field, scalar, is_nonzero
        self.letters: list[Letter] = []
        self.places: dict[Hashable, int] = {}
        self.rules: dict[Word, Poly] = {}
        self.vanishing: list[Ratio] = []
        """Numbers that the relations say are zero."""
        self.divisors: list[Ratio] = []
        """What a relation was divided by without its being known not to be zero. Each is a condition."""
        self.known: dict[Word, Poly] = {}

    def letter(self, key: Hashable, term: Callable[[], Term], symmetric: bool = False) -> int:
        if key not in self.places:
            place = self.places[key] = len(self.letters)
            made = term()
            self.letters.append(Letter(made, made.shape, place if symmetric else place + 1))
            if not symmetric:
                self.letters.append(Letter(t.Transpose(made), made.shape.transposed, place))
        return self.places[key]

    def ones(self, size: Dim) -> int:
        return self.letter(("ones", size), lambda: t.Ones(size))

    def unit(self, index: Ratio, size: Dim) -> int:
        return self.letter(("unit", index.key, size), lambda: t.Unit(self.field.term(index), size))

    def upright(self, letter: int) -> Term:
        """The letter's term without its transpose sign."""
        return self.letters[min(letter, self.letters[letter].flipped)].term

    def flip(self, word: Word) -> Word:
        return tuple(self.letters[letter].flipped for letter in reversed(word))

    def _order(self, word: Word) -> tuple[int, int, Word]:
        """By the longest run of matrices, so that XᵀX outranks Xᵀ11ᵀX, whose halves go into numbers separately."""
        longest = run = 0
        for letter in word:
            run = 0 if ONE in self.letters[letter].shape else run + 1
            longest = max(longest, run)
        return longest, len(word), word

    def shape(self, word: Word) -> Shape:
        return Shape(self.letters[word[0]].shape.rows, self.letters[word[-1]].shape.cols)

    def term(self, poly: Poly, shape: Shape) -> Term:
        identity = t.UNITY if shape == SCALAR else t.Identity(shape.rows)
        pieces = [t.mul(self.field.term(c), self.word_term(word) if word else identity) for word, c in poly.items()]
        return t.add(*pieces) if pieces else t.zero(shape)

    def word_term(self, word: Word) -> Term:
        return t.mul(*[self.letters[letter].term for letter in word])

    def multiply(self, left: Poly, right: Poly) -> Poly:
        self.field.budget.spend(len(left) * len(right))
        return total((self.simplified(u + v), a * b) for u, a in left.items() for v, b in right.items())

    def transpose(self, poly: Poly) -> Poly:
        return total((self.simplified(self.flip(word)), coefficient) for word, coefficient in poly.items())

    def simplified(self, word: Word) -> Poly:
        if word not in self.known:
            self.known[word] = total((self._without_numbers(w), c) for w, c in self._rewritten(word).items())
        return self.known[word]

    def _rewritten(self, word: Word) -> Poly:
        self.field.budget.spend(1 + len(word) * len(self.rules) // 20)
        for lead, rest in self.rules.items():
            for start in range(len(word) - len(lead) + 1):
                if word[start : start + len(lead)] == lead:
                    before, after = word[:start], word[start + len(lead) :]
                    return total((self._rewritten(before + w + after), c) for w, c in rest.items())
        return {word: self.field.one}

    def _without_numbers(self, word: Word) -> Poly:
        start = None
        for place, letter in enumerate(word):
            rows, cols = self.letters[letter].shape
            start = place if rows == ONE else start
            if cols == ONE and start is not None:
                return total(
                    [(self.simplified(word[:start] + word[place + 1 :]), self._number(word[start : place + 1]))]
                )
        return {word: self.field.one}

    def number(self, word: Word) -> Ratio:
        """A word that is 1×1."""
        return self.simplified(word).get((), self.field.zero)

    def _number(self, word: Word) -> Ratio:
        if (opened := self._sum_outside(word, lambda inside: inside)) is not None:
            return opened
        flipped = self._rewritten(self.flip(word))
        if all(self._order(other) < self._order(word) for other in flipped):
            return sum((self.number(other) * c for other, c in flipped.items()), self.field.zero)
        if key_of(flipped) == key_of({word: -self.field.one}):
            return self.field.zero
        shown: Term | None = None
        match [self.upright(letter) for letter in word]:
            case [t.Ones(size), t.Ones()]:
                return self.scalar(t.count(size))
            case [t.Ones(), t.Unit()] | [t.Unit(), t.Ones()]:
                return self.field.one
            case [t.Unit(first), t.Unit(second)] if (gap := self.scalar(t.sub(first, second)).constant) is not None:
                return self.field.zero if gap else self.field.one
            case [t.Unit(index), t.Sym() as base] | [t.Sym() as base, t.Unit(index)]:
                shown = t.Entry(base, (index,))
            case [t.Unit(row), t.Sym() as base, t.Unit(col)]:
                shown = t.Entry(base, (row, col) if self.letters[word[1]].term is base else (col, row))
        return self.field.atom(("word", word), lambda: shown or self.word_term(word))

    def _sum_outside(self, word: Word, close: Callable[[Term], Term]) -> Ratio | None:
        """aᵀ(Σ Mᵢ)b is Σ aᵀMᵢb, and so for a trace: a number never holds a sum of matrices."""
        for place, letter in enumerate(word):
            if isinstance(inner := self.upright(letter), t.Sum):
                index = t.fresh_index(self.word_term(word).free)
                body = t.substitute(inner.body, {inner.index: index})
                body = body if self.letters[letter].term is inner else t.transpose(body)
                inside = t.mul(self.word_term(word[:place]), body, self.word_term(word[place + 1 :]))
                return self.scalar(replace(inner, body=close(inside), index=index))
        return None

    def trace(self, poly: Poly, size: Dim) -> Ratio:
        return sum((self._trace(word, size) * c for word, c in poly.items()), self.field.zero)

    def _trace(self, word: Word, size: Dim) -> Ratio:
        if not word:
            return self.scalar(t.count(size))
        turns = [w[k:] + w[:k] for w in (word, self.flip(word)) for k in range(len(word))]
        for turn in turns:
            if self.shape(turn) == SCALAR:
                return self.number(turn)
        for turn in turns:
            rewritten = self._rewritten(turn)
            if all(self._order(other) < self._order(word) for other in rewritten):
                return self.trace(rewritten, self.shape(turn).rows)
        if (opened := self._sum_outside(word, lambda inside: t.Call("tr", inside))) is not None:
            return opened
        return self.field.atom(("tr", word), lambda: t.Call("tr", self.word_term(word)))

    def square_runs(self, word: Word) -> Iterator[Word]:
        """A square word cut into the most square pieces."""
        start = 0
        for place, letter in enumerate(word):
            if self.letters[letter].shape.cols == self.shape(word).rows:
                yield word[start : place + 1]
                start = place + 1

    def inverse(self, poly: Poly, size: Dim) -> Poly:
        """Right wherever the inverse exists, which is a condition of the claim."""
        if not poly:
            raise ZeroDivisionError
        content = self._content(poly)
        poly = total([(poly, self.field.one / content)])
        word = next(iter(poly))
        if len(poly) > 1 or len(runs := list(self.square_runs(word))) == 1:
            inverse = self._inverse_letter(poly, size)
        else:
            inverses = [self.inverse({run: self.field.one}, size) for run in reversed(runs)]
            inverse = reduce(self.multiply, inverses, {(): self.field.one})
        return total([(inverse, self.field.one / content)])

    def _content(self, poly: Poly) -> Ratio:
        """The factor common to all coefficients, so that (2M)⁻¹ and M⁻¹ share a letter."""
        top = reduce(lambda a, b: a.gcd(b), [c.top for c in poly.values()])
        bottom = reduce(lambda a, b: a * (b / a.gcd(b)), [c.bottom for c in poly.values()])
        lead = poly[max(poly, key=self._order)].top.leading_coefficient()
        return Ratio(top * (lead / top.leading_coefficient()), bottom)

    def _inverse_letter(self, poly: Poly, size: Dim) -> Poly:
        (word, *others) = poly
        if not others and len(word) == 1 and (original := self.letters[word[0]].inverts) is not None:
            return original
        key = ("inverse", key_of(poly))
        if key not in self.places:
            flipped = self.transpose(poly)
            symmetric = key_of(flipped) == key[1]
            letter = self.letter(key, lambda: t.inverse(self.term(poly, Shape(size, size))), symmetric)
            self.places.setdefault(("inverse", key_of(flipped)), self.letters[letter].flipped)
            for inverse, matrix in {letter: poly, self.letters[letter].flipped: flipped}.items():
                self.letters[inverse].inverts = matrix
                for sides in (({(inverse,): self.field.one}, matrix), (matrix, {(inverse,): self.field.one})):
                    self.relate(total([(self.multiply(*sides), None), ({(): -self.field.one}, None)]), divide=True)
        return self.simplified((self.places[key],))

    def relate(self, zero: Poly, divide: bool = False) -> None:
        """Takes `zero` = 0 as a rule. Unless told to `divide`, it leaves one whose leading factor may vanish."""
        if not zero:
            return
        lead = max(zero, key=self._order)
        if not lead:
            self.vanishing.append(zero[lead])
            return
        if not self.is_nonzero(zero[lead]):
            if not divide:
                return
            self.divisors.append(zero[lead])
        self.rules[lead] = {word: -c / zero[lead] for word, c in zero.items() if word != lead}
        self.known.clear()

    def complete(self) -> bool:
        """One round of Buchberger's completion. Says whether it found anything new."""
        before = len(self.rules) + len(self.vanishing)
        for (first, left), (second, right) in product(list(self.rules.items()), repeat=2):
            overlaps = [
                (first[:start], second[len(first) - start :], first[start + len(second) :])
                for start in range(len(first))
                if first[start : start + len(second)] == second[: len(first) - start] and (start or first != second)
            ]
            for head, tail, rest in overlaps if len(self.rules) < MAX_RULES else []:
                one_way = [(self.simplified(word + tail), c) for word, c in left.items()]
                other_way = [(self.simplified(head + word + rest), -c) for word, c in right.items()]
                self.relate(total(one_way + other_way))
        return len(self.rules) + len(self.vanishing) > before

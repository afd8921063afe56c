"""Sizes with unknowns in them, and their unification. An unknown is a letter that starts with `?`."""

from collections import Counter

from derive import terms as t
from derive.terms import ONE, SCALAR, Dim, Shape


def is_unknown(size: Dim) -> bool:
    return len(size.letters) == 1 and not size.constant and size.letters[0][0] == "?"


def dim_of(term: t.Term) -> Dim | None:
    """A term such as n, p + 1 or 2n as a size."""
    match term:
        case t.Sym(name):
            return Dim.of(name)
        case t.Mul((t.Num(times), t.Sym(name))) if times in range(1, 10):
            return Dim((name,) * int(times))
        case t.Add(terms):
            parts = [part for each in terms if (part := dim_of(each)) is not None]
            return Dim.total(parts) if len(parts) == len(terms) else None
    value = t.number_in(term)
    return Dim.of(int(value)) if value is not None and value.denominator == 1 else None


def shifted(term: t.Term, offset: int) -> t.Term:
    """`term` + `offset`, with the whole numbers gathered."""
    if not offset:
        return term
    size = dim_of(term)
    return t.add(term, t.num(offset)) if size is None else t.count(size._replace(constant=size.constant + offset))


class Sizes:
    """What is known of the unknowns."""

    def __init__(self) -> None:
        self.values: dict[str, Dim] = {}
        self.plural: set[str] = set()
        """Unknowns that may not be 1, such as the length of a transposed vector."""
        self.oblong: list[Shape] = []
        """Shapes that may not be square."""

    def value(self, size: Dim) -> Dim:
        letters, constant = size
        while len(letters) == 1 and not constant:
            if (found := self.values.get(letters[0])) is None:
                return size
            letters, constant = size = found
        if not letters or self.values.keys().isdisjoint(letters):
            return size
        return Dim.total([Dim.of(constant), *[self.value(Dim.of(letter)) for letter in letters]])

    def shape(self, shape: Shape) -> Shape:
        if shape is SCALAR:
            return shape
        found = self.value(shape[0]), self.value(shape[1])
        return SCALAR if found == SCALAR else shape if found == shape else Shape(*found)

    def unify(self, first: Dim, second: Dim) -> bool:
        """Makes two sizes equal, if they can be."""
        first, second = self.value(first), self.value(second)
        if first == second:
            return True
        if not (is_unknown(first) or is_unknown(second)):
            left, right = Counter(first.letters), Counter(second.letters)
            only_left, only_right = tuple(sorted((left - right).elements())), tuple(sorted((right - left).elements()))
            if len(only_left) == len(only_right) > 1 and first.constant == second.constant:
                return all(self.unify(Dim.of(a), Dim.of(b)) for a, b in zip(only_left, only_right, strict=True))
            if is_unknown(Dim(only_left)):
                first, second = Dim(only_left), Dim(only_right, second.constant - first.constant)
            else:
                first, second = Dim(only_left, first.constant - second.constant), Dim(only_right)
        if not is_unknown(first):
            first, second = second, first
        if not is_unknown(first) or first.letters[0] in second.letters or not (second.letters or second.constant > 0):
            return False
        if first.letters[0] in self.plural:
            if second == ONE:
                return False
            if is_unknown(second):
                self.plural.add(second.letters[0])
        self.values[first.letters[0]] = second
        return True

    def match(self, first: Shape, second: Shape) -> bool:
        """Makes two shapes equal if they can be, and otherwise changes nothing."""
        if first is second:
            return True
        before = len(self.values)
        equal = self.unify(first.rows, second.rows) and self.unify(first.cols, second.cols)
        if equal and not any(self.value(rows) == self.value(cols) for rows, cols in self.oblong):
            return True
        while len(self.values) > before:
            self.values.popitem()
        return False

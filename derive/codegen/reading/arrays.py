"""Symbolic arrays of up to two axes, on which operations mean what they do in NumPy.

An array always has a formula for its entries, and a matrix expression as well while the operations have one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.codegen.indices import collected
from derive.codegen.reading.source import Unsupported
from derive.terms import ONE, Dim, Shape, Sym, Term

PLACES = (Sym("#row"), Sym("#column"))


class Mismatch(Unsupported):
    """Two sizes would have to be equal."""

    def __init__(self, left: Dim, right: Dim) -> None:
        super().__init__(f"an axis of length {left} meets one of length {right}")
        self.sizes = left, right


class TooFewAxes(Unsupported):
    def __init__(self, array: "Array", needed: int) -> None:
        super().__init__(
            f"a {'vector' if array.sizes else 'number'} is used as {'a matrix' if needed == 2 else 'an array'}"
        )
        self.array, self.needed = array, needed


@dataclass(frozen=True)
class Array:
    """`cell` is the entry at `PLACES`. In `whole`, an array of one axis is a column. Views share their `memory`."""

    cell: Term
    sizes: tuple[Dim, ...] = ()
    whole: Term | None = None
    memory: object = field(default_factory=object, compare=False)

    @property
    def shape(self) -> Shape:
        return Shape(*(*self.sizes, ONE, ONE)[:2])

    def at(self, *indices: Term) -> Term:
        return t.substitute(self.cell, dict(zip(PLACES, indices, strict=False)))

    def with_axes(self, needed: int) -> "Array":
        if len(self.sizes) < needed:
            raise TooFewAxes(self, needed)
        return self

    def transposed(self) -> "Array":
        if len(self.sizes) < 2:
            return self
        return Array(self.at(*PLACES[::-1]), self.sizes[::-1], self.whole and t.transpose(self.whole), self.memory)


def number(term: Term) -> Array:
    return Array(term, (), term)


def array_of(term: Term, axes: int) -> Array:
    """A matrix expression, or a column as an array of one axis."""
    places = tuple(place for place, size in zip(PLACES, term.shape, strict=True) if size != ONE)
    return Array(t.Entry(term, places) if places else term, tuple(term.shape)[:axes], term)


def argument(symbol: Sym) -> Array:
    """A symbol as it is passed: a row or a column has one axis."""
    return array_of(
        t.transpose(symbol) if symbol.shape.rows == ONE else symbol, sum(size != ONE for size in symbol.shape)
    )


def require_equal(left: Dim, right: Dim) -> None:
    if left != right:
        raise Mismatch(left, right)


def entrywise(operation: Callable[..., Term], *operands: Array) -> Array:
    """Broadcasts, aligning the last axes. Two different letters are taken not to fit, though they may happen to."""
    axes = max(len(operand.sizes) for operand in operands)
    sizes = [ONE] * axes
    for operand in operands:
        for axis, size in enumerate(operand.sizes, start=axes - len(operand.sizes)):
            if ONE not in (size, sizes[axis]):
                require_equal(sizes[axis], size)
            sizes[axis] = sizes[axis] if size == ONE else size
    cell = operation(*[operand.at(*PLACES[axes - len(operand.sizes) : axes]) for operand in operands])
    return Array(cell, tuple(sizes), cell if set(sizes) <= {ONE} else None)


def added(left: Array, right: Array) -> Array:
    total = entrywise(t.add, left, right)
    wholes = [
        t.mul(each.cell, t.Ones(total.sizes[0])) if not each.sizes and len(total.sizes) == 1 else each.whole
        for each in (left, right)
    ]
    if total.whole is None and wholes[0] and wholes[1] and wholes[0].shape == wholes[1].shape == total.shape:
        return (
            replace(total, whole=t.add(wholes[0], wholes[1]))
            if {len(left.sizes), len(right.sizes)} != {1, 2}
            else total
        )
    return total


def negated(array: Array) -> Array:
    return Array(t.neg(array.cell), array.sizes, array.whole and t.neg(array.whole))


def multiplied(left: Array, right: Array) -> Array:
    product = entrywise(t.mul, left, right)
    if product.whole is not None or left.whole is None or right.whole is None:
        return product
    if not left.sizes or not right.sizes:
        return replace(
            product, whole=t.mul(left.whole, right.whole) if not left.sizes else t.mul(right.whole, left.whole)
        )
    if left.sizes == right.sizes:
        return replace(product, whole=t.Hadamard(left.whole, right.whole))
    for scale, matrix in ((left, right), (right, left)):
        if len(matrix.sizes) == 2 and scale.whole and matrix.whole and ONE not in matrix.sizes:
            if scale.sizes == (matrix.sizes[0], ONE):
                return replace(product, whole=t.mul(t.Call("diag", scale.whole), matrix.whole))
            if scale.sizes == matrix.sizes[1:]:
                return replace(product, whole=t.mul(matrix.whole, t.Call("diag", scale.whole)))
    return product


def divided(top: Array, bottom: Array) -> Array:
    quotient = entrywise(t.Div, top, bottom)
    if top.sizes and top.whole and not bottom.sizes:
        return replace(quotient, whole=t.mul(t.Div(t.UNITY, bottom.cell), top.whole))
    return quotient


def applied(name: str, array: Array) -> Array:
    result = entrywise(lambda cell: t.Call(name, cell), array)
    return replace(result, whole=t.Call(name, array.whole)) if array.whole and array.shape.cols == ONE else result


def reduced(kind: type[t.Binder], array: Array, axis: int, taken: frozenset[Sym], keep: bool = False) -> Array:
    """The sum or mean along an axis. The index is none of the names that are `taken`."""
    index = t.fresh_index(taken | array.cell.free)
    others = array.sizes[:axis] + (ONE,) * keep + array.sizes[axis + 1 :]
    places: list[Term] = list(PLACES) if keep else [PLACES[0]] * 2
    places[axis] = index
    cell = kind(array.at(*places), index, t.UNITY, t.count(array.sizes[axis]))
    return Array(cell, others, cell if set(others) <= {ONE} else None)


def indexed(array: Array, keys: Sequence[Term | slice | None]) -> Array:
    """A key is an index counted from 1, a slice of whole numbers, or None for a new axis."""
    used = sum(key is not None for key in keys)
    sizes = iter(array.with_axes(min(used, 2)).sizes)
    if used > len(array.sizes) or len(array.sizes) + sum((key is None) - isinstance(key, Term) for key in keys) > 2:
        raise Unsupported("an array has more than two axes")
    indices: list[Term] = []
    kept: list[Dim] = []
    for key in [*keys, *[slice(None)] * (len(array.sizes) - used)]:
        size = ONE if key is None else next(sizes)
        if isinstance(key, Term):
            indices.append(collected(t.add(t.count(size), key, t.UNITY)) if (t.number_in(key) or 0) < 0 else key)
            continue
        if key is not None:
            indices.append(t.add(PLACES[len(kept)], t.num(key.start or 0)))
            size = Dim(size.letters, size.constant - (key.start or 0) + (key.stop or 0))
        kept.append(size)
    result = Array(array.at(*indices), tuple(kept), None, array.memory)
    if not kept:
        return replace(result, whole=result.cell)
    if array.whole and all(key in (None, slice(None)) for key in keys):
        return replace(
            result, whole=array.whole if result.shape == array.shape and keys[0] else t.transpose(array.whole)
        )
    return result

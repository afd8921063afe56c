"""Matrices written out in entries or blocks. Every other matrix is a grid of one block.

Two grids that are cut differently are cut further where their sizes are numbers; otherwise the kernel gives up.
The inverse of a matrix of blocks is a matrix of new letters that multiplies it to I; it has no determinant here.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from derive import terms as t
from derive.errors import TooLarge
from derive.kernel.limits import Undecidable
from derive.kernel.ratios import Ratio
from derive.kernel.words import Poly, Words, key_of, total
from derive.terms import ONE, Dim, Shape, Term

Cuts = tuple[Dim, ...]
MAX_ENTRIES = 24
"""The longest side that is written out entry by entry."""


@dataclass(frozen=True)
class Grid:
    rows: Cuts
    cols: Cuts
    cells: Sequence[Sequence[Poly]]

    @staticmethod
    def of(poly: Poly, shape: Shape) -> Grid:
        return Grid((shape.rows,), (shape.cols,), [[poly]])

    def each(self, change: Callable[[Poly], Poly]) -> Grid:
        return Grid(self.rows, self.cols, [[change(cell) for cell in row] for row in self.cells])

    @property
    def only(self) -> Poly | None:
        return self.cells[0][0] if len(self.rows) == len(self.cols) == 1 else None

    @property
    def key(self) -> object:
        return self.rows, self.cols, tuple(key_of(cell) for row in self.cells for cell in row)


def finest(cuts: Cuts) -> Cuts:
    return tuple(piece for size in cuts for piece in ([size] if size.letters else [ONE] * _few(size.constant)))


def _few(entries: int) -> int:
    if entries > MAX_ENTRIES:
        raise TooLarge(f"a matrix with more than {MAX_ENTRIES} rows or columns is not written out")
    return entries


def _common(first: Cuts, second: Cuts) -> Cuts:
    return first if first == second else max(finest(first), finest(second), key=len)


class Blocks:
    def __init__(self, words: Words) -> None:
        self.words, self.field = words, words.field

    def cut(self, grid: Grid, rows: Cuts, cols: Cuts) -> Grid:
        if (grid.rows, grid.cols) == (rows, cols):
            return grid
        if grid.only is not None and (not grid.only or (list(grid.only) == [()] and rows == cols)):
            return Grid(rows, cols, [[grid.only if j == k else {} for k in range(len(cols))] for j in range(len(rows))])
        left, right = self._selectors(grid.rows, rows), self._selectors(grid.cols, cols)
        multiply, transpose = self.words.multiply, self.words.transpose
        return Grid(
            rows, cols, [[multiply(multiply(transpose(u), grid.cells[j][k]), v) for k, v in right] for j, u in left]
        )

    def _selectors(self, old: Cuts, new: Cuts) -> list[tuple[int, Poly]]:
        """For each new piece, the old block that it is in and the unit vector that picks it."""
        if new not in (old, finest(old)):
            raise Undecidable("the blocks of two matrices do not line up")
        picks: list[tuple[int, Poly]] = []
        for block, size in enumerate(old):
            if new == old or size.letters or size == ONE:
                picks.append((block, {(): self.field.one}))
            else:
                units = [self.words.unit(self.field.number(k + 1), size) for k in range(size.constant)]
                picks += [(block, {(unit,): self.field.one}) for unit in units]
        return picks

    def add(self, left: Grid, right: Grid) -> Grid:
        rows, cols = _common(left.rows, right.rows), _common(left.cols, right.cols)
        pairs = zip(self.cut(left, rows, cols).cells, self.cut(right, rows, cols).cells, strict=True)
        return Grid(rows, cols, [[total([(a, None), (b, None)]) for a, b in zip(*p, strict=True)] for p in pairs])

    def scale(self, grid: Grid, factor: Ratio) -> Grid:
        return grid.each(lambda cell: total([(cell, factor)]))

    def multiply(self, left: Grid, right: Grid) -> Grid:
        for identity, other in ((left, right), (right, left)):
            if identity.only is not None and list(identity.only) == [()] and identity.rows != (ONE,):
                return self.scale(other, identity.only[()])
        inner = _common(left.cols, right.rows)
        columns = list(zip(*self.cut(right, inner, right.cols).cells, strict=True))
        cells = [
            [total((self.words.multiply(a, b), None) for a, b in zip(row, column, strict=True)) for column in columns]
            for row in self.cut(left, left.rows, inner).cells
        ]
        return Grid(left.rows, right.cols, cells)

    def transpose(self, grid: Grid) -> Grid:
        return Grid(grid.cols, grid.rows, list(zip(*grid.each(self.words.transpose).cells, strict=True)))

    def join(self, parts: Sequence[Sequence[Grid]]) -> Grid:
        """Blocks side by side and one above another."""
        rows = [max((part.rows for part in row), key=len) for row in parts]
        cols = [max((part.cols for part in column), key=len) for column in zip(*parts, strict=True)]
        cells = []
        for heights, row in zip(rows, parts, strict=True):
            cut = [self.cut(part, heights, widths) for part, widths in zip(row, cols, strict=True)]
            cells += [[cell for part in cut for cell in part.cells[k]] for k in range(len(heights))]
        return Grid(sum(rows, ()), sum(cols, ()), cells)

    def trace(self, grid: Grid) -> Ratio:
        cuts = _common(grid.rows, grid.cols)
        cells = self.cut(grid, cuts, cuts).cells
        return sum((self.words.trace(cells[k][k], size) for k, size in enumerate(cuts)), self.field.zero)

    def inverse(self, grid: Grid) -> Grid:
        if grid.only is not None:
            return grid.each(lambda poly: self.words.inverse(poly, grid.rows[0]))
        if any(size.letters for size in grid.rows):
            return self._block_inverse(grid)
        determinant, inverse = self._eliminate(grid)
        if not determinant:
            raise ZeroDivisionError
        return Grid(finest(grid.cols), finest(grid.rows), [[{(): x} if x else {} for x in row] for row in inverse])

    def _block_inverse(self, grid: Grid) -> Grid:
        cuts, whole = grid.rows, t.inverse(self.term(grid))
        grid = self.cut(grid, cuts, cuts)
        symmetric = self.transpose(grid).key == grid.key

        def picker(block: int) -> Term:
            size = cuts[block]
            return t.Matrix(
                tuple((t.Identity(size) if j == block else t.Zero(Shape(s, size)),) for j, s in enumerate(cuts))
            )

        def cell(j: int, k: int) -> Poly:
            if symmetric and j > k:
                return self.words.transpose(cell(k, j))
            key, term = (grid.key, j, k), t.mul(t.Transpose(picker(j)), whole, picker(k))
            if cuts[j] == cuts[k] == ONE:
                return {(): self.field.atom(key, lambda: term)}
            return self.words.simplified((self.words.letter(key, lambda: term, symmetric and j == k),))

        inverse = Grid(cuts, cuts, [[cell(j, k) for k in range(len(cuts))] for j in range(len(cuts))])
        minus_one = Grid.of({(): -self.field.one}, whole.shape)
        flipped = self.transpose(inverse), self.transpose(grid)
        for pair in ((inverse, grid), (grid, inverse), flipped, flipped[::-1]):
            for j, k in product(range(len(cuts)), repeat=2):
                self.words.relate(self.add(self.multiply(*pair), minus_one).cells[j][k])
        return inverse

    def determinant(self, grid: Grid) -> Ratio:
        if (poly := grid.only) is None:
            return self._eliminate(grid, invert=False)[0]
        size = grid.rows[0]
        if len(poly) != 1:
            return self._determinant_atom(poly, size) if poly else self.field.zero
        ((word, coefficient),) = poly.items()
        result = self.words.scalar(t.Pow(self.field.term(coefficient), t.count(size)))
        for run in self.words.square_runs(word):
            original = self.words.letters[run[0]].inverts if len(run) == 1 else None
            if original is None:
                result *= self._determinant_atom({run: self.field.one}, size)
            else:
                result /= self.determinant(Grid.of(original, Shape(size, size)))
        return result

    def _determinant_atom(self, poly: Poly, size: Dim) -> Ratio:
        key = frozenset({key_of(poly), key_of(self.words.transpose(poly))})
        return self.field.atom(("det", key), lambda: t.Call("det", self.words.term(poly, Shape(size, size))))

    def _eliminate(self, grid: Grid, invert: bool = True) -> tuple[Ratio, list[list[Ratio]]]:
        """Gauss–Jordan. The pivots cancel from the result, so only the determinant need not vanish."""
        cuts = finest(grid.rows)
        if set(cuts + finest(grid.cols)) != {ONE}:
            raise Undecidable("the kernel takes no determinant of a matrix of blocks")
        size, zero, one = len(cuts), self.field.zero, self.field.one
        rows = [
            [cell.get((), zero) for cell in row] + [one if j == k else zero for k in range(size * invert)]
            for j, row in enumerate(self.cut(grid, cuts, cuts).cells)
        ]
        determinant = one
        for k in range(size):
            pivot = next((j for j in range(k, size) if rows[j][k]), None)
            if pivot is None:
                return zero, []
            rows[k], rows[pivot] = rows[pivot], rows[k]
            determinant *= rows[k][k] if pivot == k else -rows[k][k]
            rows[k] = [x / rows[k][k] for x in rows[k]]
            for j in range(0 if invert else k, size):
                if j != k and rows[j][k]:
                    self.field.budget.spend(sum(len(x.top) for x in rows[j]))
                    rows[j] = [x - rows[j][k] * y for x, y in zip(rows[j], rows[k], strict=True)]
        return determinant, [row[size:] for row in rows]

    def term(self, grid: Grid) -> Term:
        cells = tuple(
            tuple(self.words.term(cell, Shape(height, width)) for cell, width in zip(row, grid.cols, strict=True))
            for row, height in zip(grid.cells, grid.rows, strict=True)
        )
        return t.Matrix(cells) if grid.only is None else cells[0][0]

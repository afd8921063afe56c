"""Sums of products of columns, Σ u^a v^b …, in one pass over blocks: quickly, more closely, or exactly.

Nothing as long as the data is ever allocated, so the arrays may be memory-mapped and of any real type. The quick way
is generated as straight-line code, because on a hundred points the loops that it saves would cost more than the sums.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np
import sympy
from flint import arb

from derive.codegen import limbs
from derive.codegen.backends import as_balls, jiggled
from derive.codegen.code import Code, code, lambdified
from derive.codegen.limbs import BLOCK
from derive.codegen.polynomials import Monomial

_RUN = 2**9
"""Long data is summed in runs of this length, since rounding errors pile up along a run and even out across runs."""
_RUNS_AT_ONCE = 64
_EPSILON = 2.0**-52
_LEVEL = 2**8 * _EPSILON
_UNDERFLOW = 1e-290
_ONES = np.ones(BLOCK)
_NAN = arb("nan")
_NP = SimpleNamespace(**vars(np), ball=arb, divisor=lambda total, _: total, root=math.sqrt)


class Summation:
    """`columns` is the code of each atom in terms of the `data`. Those `centred` are measured from a centre.

    Each method returns the centres, and the sum of each monomial in the atoms less their centres, as balls.
    """

    def __init__(
        self, data: Sequence[Code], columns: Sequence[Code], centred: Sequence[bool], monomials: Sequence[Monomial]
    ) -> None:
        halves = [(monomial[: len(monomial) // 2], monomial[len(monomial) // 2 :]) for monomial in monomials]
        longer = sorted({half[:length] for pair in halves for half in pair for length in range(2, len(half) + 1)})
        rows = [(), *[(at,) for at in range(len(columns))], *longer]
        self._centred = centred
        self._products = [(rows.index(row[:-1]), rows.index(row[-1:])) for row in longer]
        self._pairs = [(rows.index(left), rows.index(right)) for left, right in halves]
        # The length of each row sets the scale of its errors.
        self._dots = list(dict.fromkeys([*self._pairs, *[(row, row) for row in range(1, len(rows))]]))

        ones, count = sympy.symbols("ones count")
        names = [symbol.name for symbol in data]
        self._columns = lambdified(names, columns)
        columns = [column.xreplace({each: code("np.asarray({}, float)", each) for each in data}) for column in columns]
        means = [code("float({}.dot({})) / len({})", ones, column, ones) for column in columns]
        means = [mean if is_centred else code("0.0") for mean, is_centred in zip(means, centred, strict=True)]
        centres = [sympy.Symbol(f"centre{at}") for at in range(len(columns))]
        totals = [sympy.Symbol(f"total{at}") for at in range(len(self._dots))]
        self._centres = lambdified(["ones", *names], means)
        self._sums = lambdified(
            ["ones", *names, *map(str, centres)], self._sum_code("np.vecdot({}, {}).sum()", ones, columns, centres)
        )
        self._balls = lambdified(["count", *map(str, (*centres, *totals))], self._ball_code(count, centres, totals))
        self._at_once = lambdified(
            ["count", "ones", *names],
            self._ball_code(count, means, self._sum_code("float({}.dot({}))", ones, columns, means)),
        )

    def _sum_code(self, dot: str, ones: Code, columns: Sequence[Code], centres: Sequence[Code]) -> list[Code]:
        rows = [ones]
        for column, centre, is_centred in zip(columns, centres, self._centred, strict=True):
            rows.append(code("np.subtract({}, {})", column, centre) if is_centred else column)
        for left, right in self._products:
            rows.append(code("{} * {}", rows[left], rows[right]))
        return [code(dot, rows[left], rows[right]) for left, right in self._dots]

    def _ball_code(self, count: Code, centres: Sequence[Code], totals: Sequence[Code]) -> list[Code]:
        """The radii are the size of rounding errors that behave as random ones do, not bounds on the worst case."""
        squares = {left: total for (left, right), total in zip(self._dots, totals, strict=True) if left == right}
        lengths = {row: code("np.root({})", square) for row, square in (squares | {0: count}).items()}
        one_run, many_runs = "2 + {1} / 12", f"{(2 + math.sqrt(_RUN) / 12) * math.sqrt(_RUN)} / {{1}}"
        spread = code(f"{_EPSILON} * ({one_run} if {{0}} <= {BLOCK} else {many_runs})", count, lengths[0])
        # A column that varies in its last digits only may be rounding and no more, which the exact sums can tell.
        doubt = f"np.ball({{0}}) if {{1}} >= {_LEVEL} * abs({{0}}) * {{2}} else np.ball(np.nan)"
        radius = f"np.ball({{0}}, {_EPSILON} * abs({{0}}) + {{1}} * {{2}} * {{3}} + {_UNDERFLOW})"
        return [code(doubt, centre, lengths[row], lengths[0]) for row, centre in enumerate(centres, start=1)] + [
            code(radius, total, spread, lengths[left], lengths[right])
            for total, (left, right) in zip(totals, self._pairs, strict=False)
        ]

    def estimated(self, arrays: Sequence[Any]) -> Sequence[arb]:
        if not all(map(_fits_floats, arrays)):
            return self._unknown()
        count = len(arrays[0])
        if count <= BLOCK:
            return self._at_once(_NP, count, _ONES[:count], *arrays)
        sample = _sample(arrays)
        centres = self._centres(_NP, _ONES[: len(sample[0])], *sample)
        sums = (self._sums(_NP, _ONES[: runs[0].shape[-1]], *runs, *centres) for runs in _runs(arrays))
        totals: Any = 0
        while batch := list(islice(sums, 256)):
            totals += as_balls(np.array(batch).T.copy().sum(axis=1))
        return self._balls(_NP, count, *centres, *map(float, totals))

    def refined(self, arrays: Sequence[Any]) -> Sequence[arb]:
        """About five digits more, for long data and products of at most two columns.

        Each column is split into a part on a grid, so coarse that its products add up exactly, and a small remainder.
        """
        count = len(arrays[0])
        if count <= BLOCK or self._products or not all(map(_fits_floats, arrays)):
            return self._unknown()
        centres, grids = [], []
        for column, is_centred in zip(self._floats(_sample(arrays)), self._centred, strict=True):
            centre = column.mean() if is_centred else 0.0
            length = math.sqrt(BLOCK * np.mean((column - centre) ** 2))
            if not max(_LEVEL * BLOCK * abs(centre), 1e-100) < length < 1e100:
                return self._unknown()
            grids.append(2.0 ** (math.frexp(length)[1] - 25))
            # Adding this rounds a number to the grid.
            magic = 1.5 * 2**52 * grids[-1]
            centres.append(magic - (magic - centre))
        totals = [arb(0)] * len(self._pairs)
        for block in _blocks(arrays):
            rows = [[_ONES[: len(block[0])]]]
            for column, centre, grid in zip(self._floats(block), centres, grids, strict=True):
                magic = 1.5 * 2**52 * grid
                coarse = column + (magic - centre)
                rest = coarse - (magic - centre)
                coarse -= magic
                if not coarse.dot(coarse) < 2**53 * grid**2:
                    return self._unknown()
                rows.append([coarse, np.subtract(column, rest, out=rest)])
            for at, (left, right) in enumerate(self._pairs):
                exact, *small = [float(first.dot(second)) for first in rows[left] for second in rows[right]]
                totals[at] = totals[at] + exact + sum(small)
        # In a block, a coarse part is no longer than 2^26.5 steps of its grid, and a remainder than √BLOCK / 2.
        scales = [2.0**-26 * math.sqrt(BLOCK), *grids]
        error = _EPSILON * 2**27 * math.sqrt(BLOCK) * count / BLOCK
        radii = [error * scales[left] * scales[right] for left, right in self._pairs]
        return [*map(arb, centres), *[total + arb(0, radius) for total, radius in zip(totals, radii, strict=True)]]

    def exact(self, arrays: Sequence[Any], *, jiggle: bool = False) -> Sequence[arb]:
        """Exact sums need no centres, so these are 0."""
        totals = [arb(0)] * len(self._pairs)
        for seed, block in enumerate(_blocks(arrays)):
            if jiggle:
                block = [jiggled(array, seed * len(block) + at) for at, array in enumerate(block)]
            values = [np.asarray(array, float) for array in block]
            # An atom that is just a datum is taken in its own type, as large integers do not fit floats.
            originals = {id(value): array for value, array in zip(values, block, strict=True)}
            rows: list[limbs.Limbs] = [(0, [_ONES[: len(block[0])]])]
            for column in self._columns(_NP, *values):
                if (row := limbs.limbs_of(originals.get(id(column), column))) is None:
                    return self._unknown()
                rows.append(row)
            for left, right in self._products:
                rows.append(limbs.times(rows[left], rows[right]))
            for at, (left, right) in enumerate(self._pairs):
                totals[at] += limbs.dot(rows[left], rows[right])
        return [arb(0)] * len(self._centred) + totals

    def _floats(self, block: Sequence[Any]) -> Sequence[Any]:
        return self._columns(_NP, *[np.asarray(array, float) for array in block])

    def _unknown(self) -> list[arb]:
        return [_NAN] * (len(self._centred) + len(self._pairs))


def _fits_floats(array: Any) -> bool:
    return array.dtype.kind == "f" or array.itemsize < 8 or max(int(array.max()), -int(array.min())) <= 2**53


def _sample(arrays: Sequence[Any]) -> list[Any]:
    """Enough to find a centre near the mean, and any such centre will do."""
    step = len(arrays[0]) // 256
    return [array[step // 2 :: step] for array in arrays]


def _runs(arrays: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """Views with a run in each row, and then what is left over."""
    whole = len(arrays[0]) // _RUN * _RUN
    tables = [array[:whole].reshape(-1, _RUN) for array in arrays]
    for start in range(0, len(tables[0]), _RUNS_AT_ONCE):
        yield [table[start : start + _RUNS_AT_ONCE] for table in tables]
    yield [array[whole:] for array in arrays]


def _blocks(arrays: Sequence[Any]) -> Iterator[Sequence[Any]]:
    for start in range(0, len(arrays[0]), BLOCK):
        yield [array[start : start + BLOCK] for array in arrays]

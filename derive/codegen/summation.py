"""Sums of products of columns, Σ u^a v^b …, with their errors or exactly. Decides which pass suits the data.

Nothing as long as the data is ever allocated, so the arrays may be memory-mapped and of any real type. The pass for
short data is generated as straight-line code, because on a hundred points loops would cost more than the sums.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import sympy
from flint import arb

from derive.codegen import limbs
from derive.codegen.backends import jiggled
from derive.codegen.code import Code, code, lambdified
from derive.codegen.limbs import BLOCK
from derive.codegen.polynomials import Monomial
from derive.codegen.sweep import EPSILON, Pair, Sweep
from derive.codegen.trends import LEVEL, Fit, Trend, level, line, variety

_SAMPLE = 2**9
_UNDERFLOW = 1e-290
_ONES = np.ones(BLOCK)
_NAN = arb("nan")
_NP = SimpleNamespace(**vars(np), ball=arb, divisor=lambda total, _: total, root=math.sqrt)


class Sums(NamedTuple):
    balls: Sequence[arb]
    """The centres, and the sum of each monomial in the atoms less their centres."""
    variants: Callable[[], list[Sequence[arb]]] | None = None
    """Where the balls share errors: their midpoints, and then these as each source of error in turn would move them."""
    closer: Callable[[], "Sums"] | None = None
    """A slower pass that may keep more digits."""


class Summation:
    """`columns` is the code of each atom in terms of the `data`. Those `centred` are measured from a centre."""

    def __init__(
        self, data: Sequence[Code], columns: Sequence[Code], centred: Sequence[bool], monomials: Sequence[Monomial]
    ) -> None:
        halves = [(monomial[: len(monomial) // 2], monomial[len(monomial) // 2 :]) for monomial in monomials]
        longer = sorted({half[:length] for pair in halves for half in pair for length in range(2, len(half) + 1)})
        rows = [(), *[(at,) for at in range(len(columns))], *longer]
        self._centred = centred
        self._products = [(rows.index(row[:-1]), rows.index(row[-1:])) for row in longer]
        self._pairs = [(rows.index(left), rows.index(right)) for left, right in halves]
        names = [symbol.name for symbol in data]
        self._columns = partial(lambdified(names, columns), _NP)
        floats = {each: code("np.asarray({}, float)", each) for each in data}
        self._at_once = lambdified(
            ["count", "ones", *names], self._ball_code([column.xreplace(floats) for column in columns])
        )

    def _ball_code(self, columns: Sequence[Code]) -> list[Code]:
        """The radii are the size of rounding errors that behave as random ones do, not bounds on the worst case."""
        ones, count = sympy.symbols("ones count")
        dot = partial(code, "float({}.dot({}))")
        rows, centres = [ones], []
        for column, is_centred in zip(columns, self._centred, strict=True):
            centres.append(code("{} / {}", dot(ones, column), count) if is_centred else code("0.0"))
            rows.append(code("np.subtract({}, {})", column, centres[-1]) if is_centred else column)
        for left, right in self._products:
            rows.append(code("{} * {}", rows[left], rows[right]))
        lengths = [code("np.root({})", square) for square in (count, *[dot(row, row) for row in rows[1:]])]
        spread = code(f"{EPSILON} * (2 + {{}} / 12)", lengths[0])
        # A column that varies in its last digits only may be rounding and no more, which the exact sums can tell.
        doubt = f"np.ball({{0}}) if {{1}} >= {LEVEL} * abs({{0}}) * {{2}} else np.ball(np.nan)"
        radius = f"np.ball({{0}}, {EPSILON} * abs({{0}}) + {{1}} * {{2}} * {{3}} + {_UNDERFLOW})"
        return [code(doubt, centre, lengths[row], lengths[0]) for row, centre in enumerate(centres, start=1)] + [
            code(radius, dot(rows[left], rows[right]), spread, lengths[left], lengths[right])
            for left, right in self._pairs
        ]

    def estimated(self, arrays: Sequence[Any]) -> Sums:
        if not all(map(_fits_floats, arrays)):
            return Sums(self._unknown())
        count = len(arrays[0])
        if count <= BLOCK:
            return Sums(self._at_once(_NP, count, _ONES[:count], *arrays))
        step = count // _SAMPLE
        sample = self._columns(*[array[step // 2 :: step].astype(float) for array in arrays])
        levels = list(map(level, sample))
        plain = [trend if is_centred else Trend() for trend, is_centred in zip(levels, self._centred, strict=True)]
        sloped = self._sloped(sample, levels, {})
        # A line that passes near the origin has an intercept that cancels, so the plain pass would be taken in vain.
        rises = [(trend.slope * levels[0].offset, flat.offset) for trend, flat in zip(sloped, levels, strict=True)]
        trends = sloped if any(abs(mean - rise) < abs(rise) / 64 for rise, mean in rises) else plain
        followers = [row for row, trend in enumerate(sloped, start=1) if trend.slope]
        sums, fits = self._swept(arrays, sample, trends, followers)
        if fits:
            return sums._replace(closer=lambda: self._swept(arrays, sample, self._sloped(sample, levels, fits))[0])
        return sums if trends is plain else self._swept(arrays, sample, plain)[0]

    def _sloped(self, sample: Sequence[Any], levels: Sequence[Trend], fits: Mapping[int, Fit]) -> Sequence[Trend]:
        """The trends, with a line for each column that follows the first. Higher powers could not be rebuilt."""
        if self._products:
            return levels
        lines = [line(column, sample[0], fits.get(row)) for row, column in enumerate(sample[1:], start=2)]
        return [trend or flat for trend, flat in zip([None, *lines], levels, strict=True)]

    def _swept(
        self, arrays: Sequence[Any], sample: Sequence[Any], trends: Sequence[Trend], followers: Sequence[int] = ()
    ) -> tuple[Sums, dict[int, Fit]]:
        """The sums, and the fit of each row in `followers`."""
        # Each row that is asked for, as a combination of those that are summed.
        rows = [{row: arb(1)} for row in range(1 + len(trends) + len(self._products))]
        centres = []
        for row, trend, is_centred in zip(rows[1:], trends, self._centred, strict=False):
            centre = arb(trend.slope) * trends[0].offset + trend.offset
            centres.append(centre if is_centred else arb(0))
            row |= {at: factor for at, factor in ((0, centre - centres[-1]), (1, arb(trend.slope))) if factor != 0}
        expansions = [
            [((min(i, j), max(i, j)), a * b) for i, a in rows[left].items() for j, b in rows[right].items()]
            for left, right in self._pairs
        ]
        dots = [dot for expansion in expansions for dot, _ in expansion if dot != (0, 0)]
        for_fits = [dot for row in followers for dot in ((0, 1), (0, row), (1, row))]
        sums = Sweep(self._columns, trends, self._products, dots + for_fits).sums(arrays, variety(sample))
        if sums is None:
            return Sums(self._unknown()), {}

        def rebuilt(values: Mapping[Pair, arb]) -> Sequence[arb]:
            return [*centres, *[sum((factor * values[dot] for dot, factor in each), arb(0)) for each in expansions]]

        def variants() -> list[Sequence[arb]]:
            middle = {dot: total.mid() for dot, total in sums.items()}
            return [rebuilt(middle), *[rebuilt(middle | {dot: sums[dot].upper()}) for dot in dict.fromkeys(dots)]]

        return Sums(rebuilt(sums), variants), {row: _fit(sums, row, trends) for row in followers}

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
            for column in self._columns(*values):
                if (row := limbs.limbs_of(originals.get(id(column), column))) is None:
                    return self._unknown()
                rows.append(row)
            for left, right in self._products:
                rows.append(limbs.times(rows[left], rows[right]))
            for at, (left, right) in enumerate(self._pairs):
                totals[at] += limbs.dot(rows[left], rows[right])
        return [arb(0)] * len(self._centred) + totals

    def _unknown(self) -> list[arb]:
        return [_NAN] * (len(self._centred) + len(self._pairs))


def _fit(sums: Mapping[Pair, arb], row: int, trends: Sequence[Trend]) -> Fit:
    trend, shift, rest = trends[row - 1], sums[0, 1] / sums[0, 0], sums[0, row] / sums[0, 0]
    slope = trend.slope + (sums[1, row] - shift * sums[0, row]) / (sums[1, 1] - shift * sums[0, 1])
    centre = trends[0].offset + shift
    return Fit(float(slope), float(trend.offset + trend.slope * centre + rest), float(centre))


def _fits_floats(array: Any) -> bool:
    if array.dtype.kind == "f" or array.itemsize < 8:
        return True
    # One look settles it if none is negative.
    return 0 <= np.bitwise_or.reduce(array) < 2**53 or max(int(array.max()), -int(array.min())) <= 2**53


def _blocks(arrays: Sequence[Any]) -> Iterator[Sequence[Any]]:
    for start in range(0, len(arrays[0]), BLOCK):
        yield [array[start : start + BLOCK] for array in arrays]

"""Fits a table to a width: by smaller type, then by wrapping its words, and at last by splitting its columns."""

from dataclasses import dataclass, replace

from derive.render.breaking import breakable
from derive.render.layout import SMALL, SMALLER
from derive.render.measure import longest_word, words_height, words_width
from derive.render.outline import Grid
from derive.render.wording import Maths

PADDING = 1.25
"""Between two columns, in ems."""
_WIDEST_WORD = 20.0


@dataclass(frozen=True)
class FittedGrid:
    """`widths` has the width in ems of each column whose words are wrapped, and None for the others."""

    grid: Grid
    scale: float
    widths: tuple[float | None, ...]

    @property
    def stretch(self) -> float:
        """Of the rows, so that fractions in neighbouring ones do not touch."""
        runs = (run for row in (self.grid.header, *self.grid.rows) for cell in row for run in cell)
        return 1.6 if any(isinstance(run, Maths) and r"\frac" in run.latex for run in runs) else 1.2

    def row_heights(self, leading: float) -> list[float]:
        """The header first."""
        widths = [width / self.scale if width else 1e6 for width in self.widths]
        least = self.stretch * leading
        rows = (zip(row, widths, strict=True) for row in (self.grid.header, *self.grid.rows))
        return [self.scale * max(least, *[words_height(*cell, leading) + 0.1 for cell in row]) for row in rows]


def fit(grid: Grid, width: float) -> list[FittedGrid]:
    """One table, or several that each repeat the first column."""
    columns = list(zip(grid.header, *grid.rows, strict=True))
    natural = [max(map(words_width, column)) * 1.03 for column in columns]
    room = width - PADDING * len(columns)
    for scale in (1.0, SMALL):
        if sum(natural) * scale <= room:
            return [FittedGrid(grid, scale, (None,) * len(columns))]
    header, *rows = (tuple(breakable(cell, _WIDEST_WORD - 2) for cell in row) for row in (grid.header, *grid.rows))
    grid, columns = replace(grid, header=header, rows=tuple(rows)), list(zip(header, *rows, strict=True))
    natural = [max(map(words_width, column)) * 1.03 for column in columns]
    least = [min(max(map(longest_word, column)) * 1.08, _WIDEST_WORD) for column in columns]
    scale = SMALL if sum(least) * 1.25 <= room else SMALLER
    if sum(least) * scale <= room or len(columns) <= 2:
        # The widest columns give way first.
        limit = max(natural)
        while (
            limit > 0
            and sum(max(low, min(full, limit)) for low, full in zip(least, natural, strict=True)) > room / scale
        ):
            limit -= 0.25
        limits = [max(low, limit) for low in least]
        widths = [most * scale if most < full else None for most, full in zip(limits, natural, strict=True)]
        return [FittedGrid(grid, scale, tuple(widths))]
    middle = (len(columns) + 1) // 2
    first, second = _columns(grid, [*range(middle)]), _columns(grid, [0, *range(middle, len(columns))])
    return fit(first, width) + fit(replace(second, caption=()), width)


def in_pages(table: FittedGrid, height: float, leading: float) -> list[FittedGrid]:
    """Pieces of about the same length, each with the header, and none taller than `height`."""
    header, *heights = table.row_heights(leading)
    most = max(1, int((height - header) // max(heights, default=1.0)))
    if sum(heights) + header <= height:
        return [table]
    count = -(-len(heights) // most)
    length = -(-len(heights) // count)
    grid = table.grid
    pieces = [
        replace(grid, rows=grid.rows[at : at + length], caption=(), totals=False)
        for at in range(0, len(heights), length)
    ]
    pieces[0] = replace(pieces[0], caption=grid.caption)
    pieces[-1] = replace(pieces[-1], totals=grid.totals)
    return [replace(table, grid=piece) for piece in pieces]


def _columns(grid: Grid, chosen: list[int]) -> Grid:
    header, *rows = (tuple(row[column] for column in chosen) for row in (grid.header, *grid.rows))
    return Grid(grid.caption, header, tuple(rows), tuple(grid.numeric[column] for column in chosen), grid.totals)

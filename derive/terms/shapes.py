"""Sizes and shapes. Every value is a matrix: a number is 1×1 and a vector is a column."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from derive.errors import InputError


class Misfit(InputError):
    """The shapes in a formula do not fit."""


class Dim(NamedTuple):
    """A size such as 3, n or p + 1: some letters plus a constant. Different letters are independent."""

    letters: tuple[str, ...] = ()
    constant: int = 0

    @staticmethod
    def of(size: int | str) -> Dim:
        return Dim((), size) if isinstance(size, int) else Dim((size,))

    @staticmethod
    def total(sizes: Iterable[Dim]) -> Dim:
        parts = tuple(sizes)
        return Dim(tuple(sorted(letter for part in parts for letter in part.letters)), sum(p.constant for p in parts))

    def __str__(self) -> str:
        letters = " + ".join(self.letters)
        if not letters or not self.constant:
            return letters or str(self.constant)
        return f"{letters} {'+' if self.constant > 0 else '-'} {abs(self.constant)}"


ONE = Dim.of(1)


class Shape(NamedTuple):
    rows: Dim
    cols: Dim

    @staticmethod
    def of(rows: int | str, cols: int | str = 1) -> Shape:
        return Shape(Dim.of(rows), Dim.of(cols))

    @property
    def transposed(self) -> Shape:
        return Shape(self.cols, self.rows)

    @property
    def is_square(self) -> bool:
        return self.rows == self.cols

    def __str__(self) -> str:
        return "×".join(f"({size})" if " " in str(size) else str(size) for size in self)


SCALAR = Shape(ONE, ONE)

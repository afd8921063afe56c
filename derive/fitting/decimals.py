"""Decides whether a table writes 1,234.5 or 1.234,5, and reads its cells as exact decimals. It never guesses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import MAX_PREC, Context, Decimal
from fractions import Fraction
from functools import reduce
from itertools import repeat
from typing import NamedTuple

from derive.errors import InputError
from derive.fitting.columns import Columns

MAX_LENGTH = 100
MAX_EXPONENT = 300

_SAMPLE = 1000
_EXACT = Context(prec=MAX_PREC)
_LOOK_ALIKES = str.maketrans("−–－＋．，０１２３４５６７８９\u00a0\u2009\u202f’", "---+.,0123456789   '")
_OTHER = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}


def _number(mark: str, grouped: bool) -> str:
    whole = "[0-9]++"
    if grouped:
        whole = f"(?:[1-9][0-9]{{0,2}}(?P<group>[{_OTHER[mark]} '])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*|{whole})"
    return f"[-+]?+(?:{whole}(?:[{mark}][0-9]*+)?+|[{mark}][0-9]++)(?:[eE][-+]?[0-9]{{1,4}})?+"


_CELL = {mark: re.compile(_number(mark, grouped=True)) for mark in ".,"}
_PLAIN_COLUMN = {mark: re.compile(f"(?:{_number(mark, grouped=False)}\n)*+") for mark in ".,"}


@dataclass(frozen=True)
class Integers:
    """Numbers as whole multiples of 1/denominator."""

    numerators: list[int]
    denominator: int


class Rounding(NamedTuple):
    """`relative` is the error in a column that a program computed and printed in full, and is 0 for shorter numbers."""

    relative: float
    last_digit: Fraction


def plain_numbers(columns: Columns, mark: str | None) -> list[list[str]]:
    """Every cell as Python writes a number. `mark` is the decimal mark, if the user named it."""
    if mark not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ',', not {mark!r}")
    readings = {each: _read(columns, each) for each in mark or ".,"}
    complete = {each: cells for each, cells in readings.items() if isinstance(cells, list)}
    if not complete:
        # The convention that holds for longer is the one meant, so the cell that breaks it is the one to show.
        position, column = max(place for place in readings.values() if isinstance(place, tuple))
        raise _not_a_number(columns, column, position)
    if len(complete) == 2 and complete["."] != complete[","]:
        _refuse_ambiguity(columns, complete["."], complete[","])
    numbers = next(iter(complete.values()))
    _refuse_extremes(columns, numbers)
    return numbers


def exactly(numbers: Sequence[str]) -> Integers:
    decimals = list(map(Decimal, numbers))
    # An exact sum has as many decimal places as the longest of its terms.
    places = -int(reduce(_EXACT.add, decimals, Decimal(0)).as_tuple().exponent)
    return Integers(list(map(int, map(_EXACT.scaleb, decimals, repeat(Decimal(places))))), 10**places)


def rounding(numbers: Sequence[str]) -> Rounding:
    """What the column's first numbers show of how it was rounded. Whole numbers were not."""
    sample = [Decimal(number).normalize(_EXACT) for number in numbers[:_SAMPLE]]
    digits = max(len(number.as_tuple().digits) for number in sample)
    if all(number.lstrip("+-").isdigit() for number in numbers[:_SAMPLE]):
        return Rounding(0.0, Fraction(0))
    place = max(map(abs, sample)).adjusted() + 1 - digits
    relative = 0.0 if digits < 15 else 6e-15 if digits == 15 else 1e-15
    return Rounding(relative, Fraction(10) ** place if place < 0 else Fraction(0))


def _read(columns: Columns, mark: str) -> list[list[str]] | tuple[int, int]:
    """The columns under this decimal mark, or the position and column of the first cell that does not fit it."""
    read = [_read_column(cells, mark) for cells in columns.cells]
    failures = [(len(numbers), column) for column, numbers in enumerate(read) if len(numbers) < len(columns.rows)]
    return min(failures) if failures else read


def _read_column(cells: list[str], mark: str) -> list[str]:
    """The cells up to the first that is not a number."""
    text = "\n".join(cells) + "\n"
    if _PLAIN_COLUMN[mark].fullmatch(text) and text.count("\n") == len(cells):
        return text.replace(",", ".").split() if "," in text else cells
    numbers = []
    for cell in cells:
        if not (match := _CELL[mark].fullmatch(cell.translate(_LOOK_ALIKES).strip())):
            break
        numbers.append(match[0].replace(match["group"] or " ", "").replace(",", "."))
    return numbers


def _not_a_number(columns: Columns, column: int, position: int) -> InputError:
    cell, place = columns.cells[column][position].strip(), columns.place(column, position)
    if not cell:
        return InputError(f"{place} is empty; fill it in, or remove the row")
    for mark, name in _MARK_NAMES.items():
        if _read_column([cell], mark):
            return InputError(f"{place} has {cell!r}, with a decimal {name}, unlike the rest of the table")
    labels = not any(_read_column([each], mark) for each in columns.cells[column][:10] for mark in _MARK_NAMES)
    advice = "; choose the columns to fit with --x" if labels and column < len(columns.names) - 1 else ""
    return InputError(f"{place} has {cell[:40]!r}, which is not a number{advice}")


def _refuse_ambiguity(columns: Columns, by_point: list[list[str]], by_comma: list[list[str]]) -> None:
    """Only 1.234 has a usual meaning, and not among semicolons, which are the sign of a decimal comma."""
    for column, cells in enumerate(columns.cells):
        for position, cell in enumerate(cells):
            one, other = by_point[column][position], by_comma[column][position]
            if one != other and ("," in cell or columns.delimiter == ";"):
                raise InputError(
                    f"{columns.place(column, position)} has {cell.strip()!r}, which could be {one} or {other}; "
                    "name the decimal mark with --decimal . or --decimal ,"
                )


def _refuse_extremes(columns: Columns, numbers: list[list[str]]) -> None:
    for column, cells in enumerate(numbers):
        if max(map(len, cells)) <= MAX_LENGTH and "e" not in "".join(cells).lower():
            continue
        for position, cell in enumerate(cells):
            if len(cell) > MAX_LENGTH or abs(Decimal(cell).adjusted()) > MAX_EXPONENT:
                raise InputError(
                    f"{columns.place(column, position)} has {cell[:40]!r}; a number may have up to {MAX_LENGTH} "
                    f"characters, and a size from 1e-{MAX_EXPONENT} to 1e{MAX_EXPONENT}"
                )

"""Reads the numbers that a user enters, exactly: points, values by name, or a table file. It knows no symbols."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from os import PathLike
from pathlib import Path

import numpy as np

from derive.errors import InputError, TooLarge
from derive.examples.numerals import Exact, exact
from derive.terms import python_name
from derive.terms.names import GREEK

LONGEST_TEXT = 1_000_000

_NUMBER = re.compile(r"[-+]?(?:\d{1,100}/\d{1,100}|(?:\d{1,100}(?:\.\d{0,100})?|\.\d{1,100})(?:[eE][-+]?\d{1,3})?)")
_NAMED = re.compile(r"((?:\\|[^\W\d])[\w\\{}]{0,40})\s*=")
_SIGNS = str.maketrans("(){}−;", "[][]-,")
_GREEK_NAMES = str.maketrans({letter: name for name, letter in GREEK.items()})
_ADVICE = 'write points as "(1,1),(2,3),(3,4)", and values by name as "x = 1,2,3; lambda = 1/2"'


@dataclass(frozen=True, eq=False)
class Entered:
    """`points` has a row for each, under the `header` of a file. `named` is by Python name."""

    points: Exact | None = None
    named: Mapping[str, Exact] = field(default_factory=dict)
    header: tuple[str, ...] = ()


def entered(data: object = None, values: Mapping[str, object] | None = None, wanted: Sequence[str] = ()) -> Entered:
    """`data` is text, a path, a list of points, or a mapping or data frame of columns.

    Of a file that has all the `wanted` columns, only those are read.
    """
    if isinstance(data, Entered):
        found = data
    elif hasattr(data, "columns") and hasattr(data, "to_numpy"):
        found = Entered(_numbers(data.to_numpy(dtype=object), "the table"), header=tuple(map(str, data.columns)))
    elif isinstance(data, Mapping):
        found = Entered(named=_by_name(data))
    elif isinstance(data, PathLike) or (isinstance(data, str) and re.search(r"\.[A-Za-z]{2,4}\Z", data)):
        found = _file(Path(data).expanduser(), wanted)
    elif isinstance(data, str):
        found = _text(data)
    else:
        found = Entered(None if data is None else _numbers(data, "the points"))
    return Entered(found.points, {**found.named, **_by_name(values or {})}, found.header)


def _by_name(values: Mapping[str, object]) -> dict[str, Exact]:
    return {_spelled(str(name)): _numbers(value, str(name)) for name, value in values.items()}


def _spelled(name: str) -> str:
    return python_name(name.translate(_GREEK_NAMES))


def _text(text: str) -> Entered:
    if len(text) > LONGEST_TEXT:
        raise TooLarge(f"the data is longer than {LONGEST_TEXT:,} characters; put it in a table file")
    points, *rest = _NAMED.split(text)
    names = list(map(_spelled, rest[::2]))
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is given twice")
    named = {name: _numbers(_nested(value), name) for name, value in zip(names, rest[1::2], strict=True)}
    return Entered(_numbers(_nested(points), "the points") if points.strip() or not named else None, named)


def _nested(text: str) -> object:
    """Numbers in brackets of any kind, or in rows as in 1,1; 2,3, as lists of their spellings."""
    rows = re.split(r"\s*[;\n]\s*", text.strip(" ,;\t\r\n"))
    is_bare_table = len(rows) > 1 and not set(text) & set("()[]{}")
    bracketed = "".join(f"({row})" for row in rows) if is_bare_table else text
    listed = _NUMBER.sub(lambda number: f'"{number[0]}"', bracketed.translate(_SIGNS).strip(" ,\t\r\n"))
    try:
        found = json.loads("[" + re.sub(r'(?<=")\s+(?=")|(?<=\])\s*(?=\[)', ",", listed) + "]")
    except (ValueError, RecursionError):
        raise InputError(f"cannot read the numbers in {text.strip()[:60]!r}: {_ADVICE}") from None
    several = len(found) == 1 and isinstance(found[0], list) and any(isinstance(item, list) for item in found[0])
    return found[0] if several else found


def _numbers(value: object, name: str) -> Exact:
    """A float stands for the decimal that it prints as, so 0.1 is 1/10."""
    is_floats = getattr(getattr(value, "dtype", None), "kind", "") == "f"
    array = np.array(np.asarray(value).astype(str) if is_floats else value, dtype=object)
    if array.ndim > 2 or any(isinstance(cell, list | tuple | np.ndarray) for cell in array.flat):
        raise InputError(f"{name} must be numbers in rows of one length")
    if not array.size:
        raise InputError(f"there are no numbers in {name}: {_ADVICE}")
    cells = [str(int(cell) if isinstance(cell, bool) else cell).strip() for cell in array.flat]
    for cell in cells:
        if not _NUMBER.fullmatch(cell) or re.search(r"/0+\Z", cell) or abs(Fraction(cell)) > 10**300:
            raise InputError(f"{cell[:40]!r} in {name} is not a finite number")
    return exact(np.array(cells, dtype=object).reshape(array.shape))


def _file(path: Path, wanted: Sequence[str]) -> Entered:
    from derive.fitting.columns import read_columns
    from derive.fitting.decimals import plain_numbers
    from derive.fitting.sheets import open_sheets

    try:
        sheets, columns = open_sheets(path, "utf-8", None), None
        with suppress(InputError):
            columns = read_columns(sheets, wanted[-1], wanted[:-1], lambda _: None) if wanted[1:] else None
        columns = columns or read_columns(sheets, None, (), lambda _: None)
        return Entered(exact(plain_numbers(columns, None)).T, header=tuple(columns.names))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except InputError as error:
        # The advice after a semicolon names options that only `derive fit` has.
        raise InputError(f"{path}: {re.sub(r'; [^;]* --.*', '', str(error))}") from None

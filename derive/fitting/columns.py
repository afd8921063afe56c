"""Finds the header, and under it the cells of the columns asked for. What a cell means is left to `decimals`.

Only empty rows and the rows above the header are passed over, and both are counted.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from unicodedata import normalize

from derive.errors import InputError
from derive.fitting.sheets import Sheet
from derive.fitting.summaries import refuse_labelled

PROGRESS_EVERY = 100_000

_HEADER_WITHIN = 200
_LABEL_COLUMNS = 5
_NUMERAL = re.compile(r"\s*[-+−]?[.,]?\d[\d.,\s]*([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Columns:
    """The cells of the x columns and then of y, with the row of the file that each position came from."""

    names: list[str]
    cells: list[list[str]]
    rows: list[int]
    delimiter: str
    header_row: int
    empty_rows: int

    def place(self, column: int, position: int) -> str:
        return f"row {self.rows[position]}, column {self.names[column]!r}"


@dataclass(frozen=True)
class _Header:
    sheet: Sheet
    row: int
    names: list[str]
    above_number: bool


def read_columns(sheets: Sequence[Sheet], y: str | None, x: Sequence[str], progress: Callable[[str], None]) -> Columns:
    """With no `y`, it is the last column. With no `x`, every other column is one."""
    header = _choose_header(sheets, list(x) if y is None else [y, *x])
    names, width = header.names, len(header.names)
    target = _position(names, [*filter(None, names)][-1] if y is None else y)
    others = x or [name for at, name in enumerate(names) if name and at != target]
    chosen = [*(_position(names, name) for name in others), target]
    if repeated := [at for at in chosen if chosen.count(at) > 1]:
        raise InputError(f"the column {names[repeated[0]]!r} is used twice")
    unnamed = [] if x else [at for at, name in enumerate(names) if not name]

    labels = sorted({*range(width)} - {*chosen})[:_LABEL_COLUMNS]
    cells: list[list[str]] = [[] for _ in chosen + labels]
    picks = [(column.append, at) for column, at in zip(cells, chosen + labels, strict=True)]
    rows: list[int] = []
    short: dict[int, int] = {}
    last: deque[list[str]] = deque(maxlen=5)
    for number, row in enumerate(islice(header.sheet.rows(), header.row, None), header.row + 1):
        if len(row) != width or unnamed or not row[target].strip():
            if not "".join(row).strip():
                continue
            if len(row) < width:
                short.setdefault(len(row), number)
            row = _fitted_to_header(row, number, width, unnamed)
        for append, at in picks:
            append(row[at])
        rows.append(number)
        last.append(row)
        if len(rows) % PROGRESS_EVERY == 0:
            progress(f"read {len(rows):,} rows")
    if not rows:
        raise InputError(f"there is no data under the header in row {header.row}")
    _refuse_short_rows(short, last, names)
    for _ in labels:
        refuse_labelled(cells.pop(), rows)
    empty = rows[-1] - header.row - len(rows)
    return Columns([names[at] for at in chosen], cells, rows, header.sheet.delimiter, header.row, empty)


def _fitted_to_header(row: list[str], number: int, width: int, unnamed: list[int]) -> list[str]:
    if "".join(row[width:]).strip():
        raise InputError(
            f"row {number} has {len(row)} cells, but the header has {width}; "
            "a number that holds the delimiter needs quotes around it"
        )
    row = row + [""] * (width - len(row))
    for at in unnamed:
        if row[at].strip():
            raise InputError(f"row {number}, column {at + 1} has a value but no name; choose the columns with --x")
    return row


def _refuse_short_rows(short: dict[int, int], sample: Iterable[list[str]], names: list[str]) -> None:
    """A row may leave out a closing remark. If it is a number short, the others may be in the wrong columns."""
    for count, number in short.items():
        if any(_NUMERAL.fullmatch(cell) for row in sample for cell in row[count:]):
            raise InputError(
                f"row {number}, column {names[count]!r} is empty: the row has {count} of {len(names)} cells"
            )


def _choose_header(sheets: Sequence[Sheet], wanted: Sequence[str]) -> _Header:
    openings = [(sheet, _opening(sheet)) for sheet in sheets]
    headers = [header for sheet, rows in openings for header in _headers(sheet, rows, wanted)]
    if not headers:
        raise _no_header([row for _, rows in openings for _, row in rows], wanted)
    # A title may mention the columns too, but no numbers follow it.
    headers = [header for header in headers if header.above_number] or headers
    if len(named := list(dict.fromkeys(header.sheet.name for header in headers))) > 1:
        raise InputError(f"the sheets {', '.join(named)} each have these columns; choose one with --sheet")
    return min(headers, key=lambda header: header.row)


def _opening(sheet: Sheet) -> list[tuple[int, list[str]]]:
    """The first rows that are not empty, numbered, as far as they can be split in this way."""
    rows = []
    with suppress(InputError):
        for number, row in enumerate(islice(sheet.rows(), _HEADER_WITHIN + 1), 1):
            if "".join(row).strip():
                rows.append((number, [" ".join(cell.split()) for cell in row]))
    return rows


def _headers(sheet: Sheet, rows: list[tuple[int, list[str]]], wanted: Sequence[str]) -> list[_Header]:
    headers = []
    for (number, row), (_, below) in zip(rows, [*rows[1:], (0, [])], strict=False):
        # NumPy's savetxt writes the header as a comment.
        names = row[1:] if (row[0], sheet.delimiter) == ("#", " ") else [row[0].removeprefix("# "), *row[1:]]
        keys = [_key(name) for name in names]
        if sum(map(bool, names)) > 1 and all(_key(name) in keys for name in wanted):
            # Where no name is given, nothing but its place tells a header from a title or from a row of data.
            if not wanted and (
                all(map(_NUMERAL.fullmatch, filter(None, names))) or not any(map(_NUMERAL.fullmatch, below))
            ):
                continue
            under = below[keys.index(_key(wanted[0])) :] if wanted else [*filter(None, below)][-1:]
            above_number = bool(under and _NUMERAL.fullmatch(under[0]))
            if above_number or sheet.delimiter != " ":
                headers.append(_Header(sheet, number, names, above_number))
    return headers


def _no_header(rows: list[list[str]], wanted: Sequence[str]) -> InputError:
    if not rows:
        return InputError("there is no table in this file")

    def likeness(row: list[str]) -> tuple[int, bool]:
        names = [cell for cell in row if cell]
        return sum(_key(name) in map(_key, row) for name in wanted), len(names) > 1

    nearest = max(rows, key=likeness)
    missing = [name for name in wanted if _key(name) not in map(_key, nearest)]
    if not missing:
        return InputError("there is no header row of two or more columns with numbers under it")
    seen = ", ".join(repr(cell[:40]) for cell in nearest[:30] if cell)
    return InputError(f"there is no column {missing[0]!r}; the row most like a header has {seen}")


def _position(names: Sequence[str], wanted: str) -> int:
    """Letter case counts only where it tells two columns apart."""
    found = [at for at, name in enumerate(names) if name == wanted]
    found = found or [at for at, name in enumerate(names) if _key(name) == _key(wanted)]
    if len(found) > 1:
        raise InputError(f"columns {found[0] + 1} and {found[1] + 1} are both named {wanted!r}; rename one")
    return found[0]


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    # macOS stores Hangul as separate letters, and text from a web page may hold spaces of no width.
    return " ".join(normalize("NFC", name).replace("\u200b", "").casefold().split())

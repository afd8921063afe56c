"""Opens a file as rows of text, in each way that it could be meant. Which way is right is left to `columns`."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError

from derive.errors import InputError

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DELIMITERS = "\t;,| "


@dataclass(frozen=True)
class Sheet:
    """One sheet of a workbook, which has a name, or a text file as split at one delimiter."""

    rows: Callable[[], Iterator[list[str]]]
    name: str = ""
    delimiter: str = ""


def open_sheets(path: Path, encoding: str, sheet: str | None) -> list[Sheet]:
    if path.suffix.lower() in _WORKBOOKS:
        return _workbook_sheets(path, sheet)
    if sheet is not None:
        raise InputError("--sheet is for workbooks, and this is a text file")
    try:
        lines = io.StringIO(path.read_text(encoding=encoding).lstrip("\ufeff")).readlines()
    except LookupError:
        raise InputError(f"there is no encoding called {encoding!r}") from None
    except UnicodeError:
        raise InputError(
            f"this is not {encoding} text; name its encoding, such as --encoding cp949 (Korean Excel), cp1252 or utf-16"
        ) from None
    return [Sheet(partial(_text_rows, lines, delimiter), delimiter=delimiter) for delimiter in _DELIMITERS]


def _text_rows(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    # Without `strict`, a quote that is never closed would swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    done = 0
    try:
        for row in reader:
            done = reader.line_num
            yield row
    except csv.Error as error:
        raise InputError(f"row {done + 1} cannot be split into cells ({error}); check its quotes") from None


def _workbook_sheets(path: Path, wanted: str | None) -> list[Sheet]:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [name for name in book.sheet_names if wanted is None or name.casefold() == wanted.casefold()]
            if not names:
                raise InputError(f"there is no sheet {wanted!r}; the sheets are {', '.join(book.sheet_names)}")
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
            # Unless errors are preserved, a row of #N/A would pass for an empty one.
            grids = {sheet.name: sheet.to_python(skip_empty_area=False, preserve_errors=True) for sheet in sheets}
    except CalamineError as error:
        raise InputError(f"this cannot be opened as a workbook ({error})") from None
    return [Sheet(partial(_grid_rows, grid), name=name) for name, grid in grids.items()]


def _grid_rows(grid: Sequence[Sequence[object]]) -> Iterator[list[str]]:
    return ([_as_text(cell) for cell in row] for row in grid)


def _as_text(cell: object) -> str:
    """A number becomes the decimal that was typed, with no decimal mark, so that no convention can misread it."""
    if not isinstance(cell, float):
        return cell.value if isinstance(cell, CellError) else str(cell)
    sign, digits, exponent = Decimal(repr(cell).removesuffix(".0")).as_tuple()
    return "-" * sign + "".join(map(str, digits)) + (f"e{exponent}" if exponent else "")

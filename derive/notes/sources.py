"""Files, and pieces of text that remember where in their file each character stands."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from pathlib import Path
from typing import Any, NamedTuple

from derive.errors import InputError, TooLarge

MAX_FILE_BYTES = 50_000_000
_JSON_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.IGNORECASE | re.DOTALL)


class Place(NamedTuple):
    """Lines and columns count from 1. `source` is the whole line."""

    file: str
    line: int
    column: int
    source: str


@dataclass(eq=False)
class File:
    path: Path
    text: str
    encoding: str

    @staticmethod
    def read(path: Path, encoding: str) -> File:
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLarge(f"{path}: larger than {MAX_FILE_BYTES // 1_000_000} MB")
        try:
            text = path.read_text(encoding=encoding).removeprefix("\ufeff")
        except UnicodeError:
            raise InputError(f"{path}: not {encoding} text; name its encoding with --encoding") from None
        except LookupError:
            raise InputError(f"{encoding} is not an encoding") from None
        if "\0" in text:
            raise InputError(f"{path}: not {encoding} text; name its encoding with --encoding")
        return File(path, text, encoding)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *[found.end() for found in re.finditer("\n", self.text)], len(self.text) + 1]

    def place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        start, end = self._line_starts[line - 1 : line + 1]
        return Place(str(self.path), line, offset - start + 1, self.text[start : end - 1])

    def whole(self) -> Excerpt:
        return Excerpt(self, self.text, range(len(self.text)))


@dataclass(frozen=True, eq=False)
class Excerpt:
    """`offsets[k]` is the place in the file that `text[k]` comes from."""

    file: File
    text: str
    offsets: Sequence[int]

    def part(self, start: int, end: int | None = None) -> Excerpt:
        return Excerpt(self.file, self.text[start:end], self.offsets[start:end])

    def place(self, index: int = 0) -> Place:
        return self.file.place(self.offsets[min(index, len(self.offsets) - 1)] if self.offsets else 0)

    def saying(self, text: str, at: int) -> Excerpt:
        """Other text, all of which is put down to the character `at`."""
        return Excerpt(self.file, text, [self.offsets[at]] * len(text))

    def joined(self, pieces: Iterable[Excerpt]) -> Excerpt:
        parts = list(pieces)
        return Excerpt(self.file, "".join(p.text for p in parts), list(chain.from_iterable(p.offsets for p in parts)))

    def replacing(self, pattern: re.Pattern[str], template: str) -> Excerpt:
        """With each match replaced and padded with spaces to its old length, so that every place stays."""
        text = pattern.sub(lambda found: found.expand(template).rjust(len(found[0])), self.text)
        return Excerpt(self.file, text, self.offsets)


class _Located(str):
    span: tuple[int, int]


def markdown_cells(file: File) -> list[Excerpt]:
    """The text cells of a notebook. Code cells and their outputs are left alone."""

    def located(text: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = scanstring(text, start, strict)
        string = _Located(value)
        string.span = start, end - 1
        return string, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string = located
    decoder.scan_once = py_make_scanner(decoder)
    try:
        cells = [cell["source"] for cell in decoder.decode(file.text)["cells"] if cell["cell_type"] == "markdown"]
        strings = [[cell] if isinstance(cell, _Located) else cell for cell in cells]
        return [
            Excerpt(file, "".join(lines), [at for line in lines for at in _offsets(file, line)]) for lines in strings
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = error if isinstance(error, ValueError) else "it has no list of cells, each with its type and source"
        raise InputError(f"{file.path}: not a Jupyter notebook: {cause}") from None


def _offsets(file: File, string: _Located) -> list[int]:
    return [found.start() for found in _JSON_CHARACTER.finditer(file.text, *string.span)]

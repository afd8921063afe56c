"""Collects notes files as tests, when pytest is run with `--derive` or has `derive_notes = true`.

Until a file is run, it loads nothing but pytest.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from derive.errors import InputError
from derive.suffixes import NOTES_SUFFIXES


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("derive", "checking the equations in notes")
    group.addoption("--derive", action="store_true", help="check .tex, .md, .qmd, .Rmd and .ipynb files")
    group.addoption("--derive-strict", action="store_true", help="the same, and fail on what is unknown too")
    parser.addini("derive_notes", "check notes files, as --derive does", type="bool", default=False)
    parser.addini("derive_macros", "files of macros for the notes", type="paths")
    parser.addini("derive_given", "declarations that hold in all the notes", type="linelist")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> NotesFile | None:
    config = parent.config
    wanted = config.getoption("derive") or config.getoption("derive_strict") or config.getini("derive_notes")
    if wanted and file_path.suffix.lower() in NOTES_SUFFIXES:
        return NotesFile.from_parent(parent, path=file_path)
    return None


class NotesFile(pytest.File):
    def collect(self) -> Iterator[Equations]:
        yield Equations.from_parent(self, name="equations")


class Equations(pytest.Item):
    def runtest(self) -> None:
        from derive.notes import check

        config = self.config
        strict = config.getoption("derive_strict")
        try:
            report = check(self.path, macros=config.getini("derive_macros"), given=config.getini("derive_given"))
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if report.shown(strict):
            pytest.fail(report.text(strict=strict), pytrace=False)

    def reportinfo(self) -> tuple[Path, Any, str]:
        return self.path, None, f"equations of {self.path.name}"

"""Decides which files are checked, and with which macros. Each document is checked by itself."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from derive.errors import InputError
from derive.notes.document import check_document, given_lines
from derive.notes.findings import Finding, Report
from derive.notes.macros import Macros
from derive.notes.scanner import Scanner
from derive.notes.sources import File, Place
from derive.suffixes import NOTES_SUFFIXES

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_SETTINGS = ("_quarto.yml", "_quarto.yaml", "_config.yml")
_NOT_NOTES = frozenset(("node_modules", "_site", "_book", "_build", "site-packages"))


def check(*paths: Paths, macros: Paths = (), given: str | Iterable[str] = (), encoding: str = "utf-8") -> Report:
    """Checks the equations in .tex, .md, .qmd, .Rmd and .ipynb files, and in folders of them.

    `macros` are files of macro definitions, and `given` are declarations that hold in every file.
    The report has `findings`, each with its `file`, `line` and `status`; it is true if nothing is refuted.
    Nothing in a document is run.
    """
    declarations = [line for text in ([given] if isinstance(given, str) else given) for line in given_lines(text)]
    shared = [File.read(path, encoding) for path in _listed(macros)]
    documents = [(file, root) for each in paths for path in _listed(each) for file, root in _documents(path)]
    if not documents:
        raise InputError(f"there is no file to check: expected one that ends in {', '.join(NOTES_SUFFIXES)}")
    findings: dict[tuple[Path, int, int], list[Finding]] = {}
    notices: list[tuple[Place, str]] = []
    errors: list[str] = []
    visited: dict[Path, None] = {}
    # A chapter is checked as part of the document that includes it, which has its macros.
    for path, root in sorted(documents, key=lambda document: not _is_main(document[0])):
        if path.resolve() in visited:
            continue
        scanner = Scanner(root, Macros())
        try:
            for file in (*_settings(path, scanner.root, encoding), *shared):
                scanner.learn(file)
            found = check_document(scanner.scan(File.read(path, encoding)), declarations)
        except InputError as error:
            if len(documents) == 1:
                raise
            errors.append(str(error))
            continue
        fresh: dict[tuple[Path, int, int], list[Finding]] = {}
        for finding in found:
            fresh.setdefault((Path(finding.file), finding.line, finding.column), []).append(finding)
        findings.update(fresh)
        notices += scanner.notices
        visited |= dict.fromkeys(scanner.visited)
    listed = tuple(finding for same_place in findings.values() for finding in same_place)
    return Report(listed, tuple(map(str, visited)), tuple(notices), tuple(errors))


def _listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def _documents(path: Path) -> Iterator[tuple[Path, Path]]:
    """Each file, with the folder that its includes must stay in."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        if path.suffix.lower() not in NOTES_SUFFIXES:
            raise InputError(f"{path}: only files that end in {', '.join(NOTES_SUFFIXES)} can be checked")
        yield path, path.parent
        return
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if not name.startswith(".") and name not in _NOT_NOTES)
        for file in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if file.suffix.lower() in NOTES_SUFFIXES and file.resolve().is_relative_to(path.resolve()):
                yield file, path


def _is_main(path: Path) -> bool:
    if path.suffix.lower() != ".tex" or not path.is_file():
        return False
    with path.open("rb") as stream:
        opening = stream.read(20_000)
    return bool(re.search(rb"\\documentclass(?!.*\{subfiles\})", opening))


def _settings(path: Path, root: Path, encoding: str) -> list[File]:
    """The project's settings that may hold macros, from the top folder down."""
    folders = [folder for folder in reversed(path.resolve().parents) if folder.is_relative_to(root)]
    found = [folder / name for folder in folders for name in _SETTINGS if path.suffix.lower() != ".tex"]
    return [File.read(each, encoding) for each in found if each.is_file() and each.resolve().is_relative_to(root)]

"""`derive check`: its options, its output and its exit status. The work is done in `derive.notes`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def command(
    paths: Annotated[
        list[Path], typer.Argument(help=".tex, .md, .qmd, .Rmd or .ipynb files, or folders.", metavar="PATH...")
    ],
    macros: Annotated[
        list[Path] | None, typer.Option(help="A file of macros; repeat for more.", metavar="FILE")
    ] = None,
    given: Annotated[
        list[str] | None, typer.Option(help="Holds in every file; repeat for more.", metavar="DECLARATION")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Also fail, with status 3, on what is unknown.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every relation, with the reason.")] = False,
    output: Annotated[Format, typer.Option("--format", help="github gives annotations.")] = Format.TEXT,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
    encoding: Annotated[str, typer.Option(help="Of the files; older Korean ones are cp949.")] = "utf-8",
) -> None:
    """Find the wrong lines in lecture notes. Exit status: 0 fine, 1 something is refuted."""
    from derive.notes import check

    report = check(paths, macros=macros or (), given=given or (), encoding=encoding)
    if as_json or output is Format.JSON:
        print(json.dumps(report.data(), indent=2))
    elif output is Format.GITHUB:
        print(report.annotations(strict=strict))
    else:
        print(report.text(verbose=verbose, strict=strict))
    if report.refuted:
        print(
            "hint: a comment 'derive: ignore' skips a line, and 'derive: given ...' adds an assumption", file=sys.stderr
        )
    for error in report.errors:
        print(f"error: {error}", file=sys.stderr)
    raise typer.Exit(2 if report.errors else 1 if report.refuted else 3 if strict and report.counts["unknown"] else 0)

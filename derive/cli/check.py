"""`derive check`: its options, its output and its exit status. The work is done in `derive.notes`."""

import gc
import json
import sys
from pathlib import Path

import click

from derive.cli.choices import PATH, with_given, with_json


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@click.option("--macros", multiple=True, type=PATH, metavar="FILE", help="A file of macros; may be repeated.")
@with_given
@click.option("--strict", is_flag=True, help="Also fail, with status 3, on what is unknown.")
@click.option("--verbose", "-v", is_flag=True, help="Show every relation, with the reason.")
@click.option("--format", "output", type=click.Choice(["text", "json", "github"]), help="github gives annotations.")
@with_json
@click.option("--encoding", default="utf-8", help="Of the files, if not UTF-8; older Korean ones are cp949.")
def command(
    paths: tuple[Path, ...],
    macros: tuple[Path, ...],
    given: tuple[str, ...],
    strict: bool,
    verbose: bool,
    output: str | None,
    as_json: bool,
    encoding: str,
) -> None:
    """Find the wrong lines in lecture notes.

    A PATH is a .tex, .md, .qmd, .Rmd or .ipynb file, or a folder. Exit status: 0 fine, 1 something is refuted.
    """
    from derive.notes import check

    report = check(paths, macros=macros, given=given, encoding=encoding)
    # The terms that are still cached need not be collected on the way out.
    gc.freeze()
    if as_json or output == "json":
        print(json.dumps(report.data(), indent=2))
    elif output == "github":
        print(report.annotations(strict=strict))
    else:
        print(report.text(verbose=verbose, strict=strict))
    if report.refuted:
        print(
            "hint: a comment 'derive: ignore' skips a line, and 'derive: given ...' adds an assumption", file=sys.stderr
        )
    for error in report.errors:
        print(f"error: {error}", file=sys.stderr)
    sys.exit(2 if report.errors else 1 if report.refuted else 3 if strict and report.counts["unknown"] else 0)

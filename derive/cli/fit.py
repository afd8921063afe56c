"""`derive fit`: its options and where its output goes. The work is done in `derive.fitting`."""

import json
import sys
from pathlib import Path

import click

from derive.cli.choices import PATH, Choices, with_json, with_style


@with_style
@click.command()
@click.argument("file", type=PATH)
@click.option("--y", required=True, metavar="COLUMN", help="The column to predict.")
@click.option("--x", multiple=True, metavar="COLUMN", help="A predictor; may be repeated.  [default: all others]")
@click.option("--degree", default=1, metavar="K", help="Fit the powers 1 to K of each predictor.")
@click.option("--no-intercept", is_flag=True, help="Fit through the origin.")
@click.option("--encoding", default="utf-8", help="Of a text file, if not UTF-8; Korean Excel writes cp949.")
@click.option("--decimal", metavar="MARK", help="The decimal mark, . or , where the numbers do not show it.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@with_json
@click.option("--plot", type=PATH, metavar="FILE", help="Draw the data, the fit and the residuals: .png, .svg or .pdf.")
@click.option("--worked", type=PATH, metavar="FILE", help="Work a small table in fractions: .tex, .md, .html or .pdf.")
@click.option("--force", is_flag=True, help="Replace files that derive did not write.")
def command(
    file: Path,
    y: str,
    x: tuple[str, ...],
    degree: int,
    no_intercept: bool,
    encoding: str,
    decimal: str | None,
    sheet: str | None,
    as_json: bool,
    plot: Path | None,
    worked: Path | None,
    force: bool,
    style: Choices,
) -> None:
    """Fit a table by least squares, in exact arithmetic.

    FILE is a CSV, TSV or xlsx file with a header row.
    """
    from derive.fitting import fit_file

    fit = fit_file(
        file,
        y,
        x,
        degree=degree,
        intercept=not no_intercept,
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
        progress=_show_progress,
    )
    if plot or worked:
        from derive.examples.tables import save_plot, save_worked

        # The worked example goes first: it is the one that refuses a large table.
        for path, save in ((worked, save_worked), (plot, save_plot)):
            if path:
                save(fit, path, force, **style)
                print(f"wrote {path}", file=sys.stderr)
    print(json.dumps(fit.data(), ensure_ascii=False, indent=2) if as_json else fit.text())


def _show_progress(message: str) -> None:
    # On a terminal each message covers the last, and the result covers them all.
    print(f"{message:40}\r" if sys.stderr.isatty() else f"{message}\n", end="", file=sys.stderr, flush=True)

"""`derive fit`: its options and where its output goes. The work is done in `derive.fitting`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from derive.cli.choices import Style, expanded


@expanded
def command(
    file: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file with a header row.", metavar="FILE")],
    y: Annotated[str, typer.Option("--y", help="The column to predict.", metavar="COLUMN")],
    x: Annotated[
        list[str] | None,
        typer.Option("--x", help="A predictor; repeat for more. Default: all others.", metavar="COLUMN"),
    ] = None,
    degree: Annotated[int, typer.Option(help="Fit the powers 1 to K of each predictor.", metavar="K")] = 1,
    no_intercept: Annotated[bool, typer.Option("--no-intercept", help="Fit through the origin.")] = False,
    encoding: Annotated[str, typer.Option(help="Of a text file; Korean Excel writes cp949.")] = "utf-8",
    decimal: Annotated[
        str | None, typer.Option(help="The decimal mark, . or , where the numbers do not show it.", metavar="MARK")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.", metavar="NAME")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Give the result as JSON.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the data, the fit and the residuals: .png, .svg or .pdf.", metavar="FILE")
    ] = None,
    worked: Annotated[
        Path | None, typer.Option(help="Work a small table in fractions: .tex, .md, .html or .pdf.", metavar="FILE")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that derive did not write.")] = False,
    *,
    style: Style,
) -> None:
    """Fit a table by least squares, in exact arithmetic."""
    from derive.fitting import fit_file

    fit = fit_file(
        file,
        y,
        x or (),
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
                save(fit, path, force, **style.choices)
                print(f"wrote {path}", file=sys.stderr)
    print(json.dumps(fit.data(), ensure_ascii=False, indent=2) if as_json else fit.text())


def _show_progress(message: str) -> None:
    # On a terminal each message covers the last, and the result covers them all.
    print(f"{message:40}\r" if sys.stderr.isatty() else f"{message}\n", end="", file=sys.stderr, flush=True)

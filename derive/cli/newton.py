"""`derive newton`: its options, its output and its exit status. The work is done in `derive.examples`."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from typing import Annotated, Any

import typer

from derive.cli.choices import Output, Style, expanded
from derive.errors import InputError


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


@expanded
def command(
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help='In LaTeX, such as "x^2 - 2" or "\\cos x = x".')],
    style: Style,
    output: Output,
    start: Annotated[str | None, _option("--start", "POINT", 'Such as 3, or 1,2, or "x=1, y=2".')] = None,
    minimize: Annotated[bool, typer.Option("--minimize", help="Look for a minimum, not a root.")] = False,
    descent: Annotated[bool, typer.Option("--descent", help="Look for a minimum by gradient descent.")] = False,
    step_size: Annotated[str | None, _option("--step-size", "NUMBER", "Of gradient descent.")] = None,
    wrt: Annotated[str | None, _option("--wrt", "NAMES", "The variables, in the order of the start.")] = None,
    given: Annotated[list[str] | None, _option("--given", "DECLARATION", "May be repeated.")] = None,
    data: Annotated[
        str | None, _option("--data", "DATA", "Values of the other symbols: a file, points or a=2.")
    ] = None,
    max_steps: Annotated[int | None, _option("--max-steps", "N", "[default: 500; 10000 for descent]")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Give the run as JSON.")] = False,
) -> None:
    """Derive Newton's update for a formula and run it. The exit status is 1 if it does not converge."""
    from derive.examples import Run, gradient_descent, newton
    from derive.steps import Figure

    if start is None and (as_json or data is not None):
        raise InputError("there is no run without a starting point: add --start")
    asked = {"start": start, "data": data, "max_steps": max_steps, **style.choices}
    if descent or step_size is not None:
        found = gradient_descent(formula, wrt or (), given or (), step_size=step_size, **asked)
    else:
        found = newton(formula, wrt or (), given or (), minimize=minimize, **asked)
    if output.out is not None or output.formats:
        # Standard output holds nothing but the JSON.
        with redirect_stdout(sys.stderr) if as_json else nullcontext():
            output.deliver(found)
    elif not as_json:
        *derived, last = found.sections
        words = replace(last, blocks=tuple(block for block in last.blocks if not isinstance(block, Figure)))
        output.show(replace(found, sections=(*derived, words)))
    if isinstance(found, Run):
        if as_json:
            typer.echo(json.dumps(found.data(), ensure_ascii=False, indent=2))
        raise typer.Exit(0 if found.converged else 1)

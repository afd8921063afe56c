"""`derive newton`: its options, its output and its exit status. The work is done in `derive.examples`."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace

import click

from derive.cli.choices import FORMULA_FIRST, Choices, Output, with_given, with_json, with_output, with_style
from derive.errors import InputError


@with_style
@with_output
@click.command(context_settings=FORMULA_FIRST)
@click.argument("formula")
@click.option("--start", metavar="POINT", help='Such as 3, or 1,2, or "x=1, y=2".')
@click.option("--minimize", is_flag=True, help="Look for a minimum, not a root.")
@click.option("--descent", is_flag=True, help="Look for a minimum by gradient descent.")
@click.option("--step-size", metavar="NUMBER", help="Of gradient descent.")
@click.option("--wrt", metavar="NAMES", help="The variables, in the order of the start.")
@with_given
@click.option("--data", metavar="DATA", help="Values of the other symbols: a file, points or a=2.")
@click.option("--max-steps", type=int, metavar="N", help="[default: 500; 10000 for descent]")
@with_json
def command(
    formula: str,
    start: str | None,
    minimize: bool,
    descent: bool,
    step_size: str | None,
    wrt: str | None,
    given: tuple[str, ...],
    data: str | None,
    max_steps: int | None,
    as_json: bool,
    output: Output,
    style: Choices,
) -> None:
    r"""Derive Newton's update for a formula and run it.

    FORMULA is LaTeX, such as 'x^2 - 2' or '\cos x = x'. The exit status is 1 if the run does not converge.
    """
    from derive.examples import Run, gradient_descent, newton
    from derive.steps import Figure

    if start is None and (as_json or data is not None):
        raise InputError("there is no run without a starting point: add --start")
    asked = {"start": start, "data": data, "max_steps": max_steps, **style}
    if descent or step_size is not None:
        found = gradient_descent(formula, wrt or (), given, step_size=step_size, **asked)
    else:
        found = newton(formula, wrt or (), given, minimize=minimize, **asked)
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
            click.echo(json.dumps(found.data(), ensure_ascii=False, indent=2))
        sys.exit(0 if found.converged else 1)

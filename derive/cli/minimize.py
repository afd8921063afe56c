"""`derive minimize`: the derivation of a user's own loss, in the terminal, as files or as data."""

import json
from typing import TYPE_CHECKING

import click

from derive.cli.choices import FORMULA_FIRST, Choices, Output, with_given, with_json, with_output, with_style

if TYPE_CHECKING:
    from derive.derivation import Derivation


@with_style
@with_output
@click.command(context_settings=FORMULA_FIRST)
@click.argument("loss")
@click.option("--wrt", multiple=True, metavar="NAMES", help="The parameters, such as w,b.")
@with_given
@with_json
def command(
    loss: str, wrt: tuple[str, ...], given: tuple[str, ...], as_json: bool, output: Output, style: Choices
) -> None:
    r"""Derive and prove the minimiser of a loss.

    LOSS is LaTeX, such as '\sum_i (y_i - w x_i - b)^2'. One that is not quadratic gets Newton's update instead.
    """
    from derive.rules import minimize

    derivation = minimize(loss, wrt, given, **style)
    if not as_json:
        output.deliver(derivation)
        return
    data = _as_data(derivation)
    if output.out is not None or output.formats:
        data["written"] = [str(path) for path in output.report.write([derivation], progress=lambda _: None)]
    click.echo(json.dumps(data, ensure_ascii=False, indent=2))


def _as_data(derivation: "Derivation") -> dict[str, object]:
    """Every formula is LaTeX. A result may use the definitions, and the other results."""
    return {
        "closed_form": derivation.kind == "minimum",
        "results": {name: result.latex() for name, result in derivation.result.items()},
        "definitions": [definition.latex() for definition in derivation.context.definitions],
        "conditions": [condition.latex() for condition in derivation.conditions],
        "steps": [
            {"rule": step.rule, "claim": step.relation.latex(), "status": str(step.verdict.status)}
            for step in derivation.steps
        ],
    }

"""`derive minimize`: the derivation of a user's own loss, in the terminal, as files or as data."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from derive.cli.choices import Output, Style, expanded

if TYPE_CHECKING:
    from derive.derivation import Derivation


@expanded
def command(
    loss: Annotated[str, typer.Argument(metavar="LOSS", help=r"In LaTeX, such as '\sum_i (y_i - w x_i - b)^2'.")],
    style: Style,
    output: Output,
    wrt: Annotated[
        list[str] | None,
        typer.Option("--wrt", metavar="NAMES", help="The parameters, such as w,b.", show_default=False),
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option(
            "--given", metavar="DECLARATION", help=r"Such as '\lambda > 0'; may be repeated.", show_default=False
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results, conditions and steps as data.")] = False,
) -> None:
    """Derive and prove the minimiser of a loss. One that is not quadratic gets Newton's update instead."""
    from derive.rules import minimize

    derivation = minimize(loss, wrt or (), given or (), **style.choices)
    if not as_json:
        output.deliver(derivation)
        return
    data = _as_data(derivation)
    if output.out is not None or output.formats:
        data["written"] = [str(path) for path in output.report.write([derivation], progress=lambda _: None)]
    typer.echo(json.dumps(data, ensure_ascii=False, indent=2))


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

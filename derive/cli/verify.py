"""`derive verify`: its options, its output and its exit status."""

import json
from typing import Annotated

import typer

_EXIT = {"proved": 0, "tested": 0, "refuted": 1, "unknown": 3}


def command(
    claim: Annotated[str, typer.Argument(help=r"LaTeX, such as '\sum_i (x_i - \bar x) = 0'.", metavar="CLAIM")],
    given: Annotated[
        list[str] | None,
        typer.Option(help=r"Such as 'y \in R^n', 'r := y - Xw' or 'a > 0'; repeat for more.", metavar="DECLARATION"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Give the verdict as JSON.")] = False,
) -> None:
    """Prove or refute a claim. Exit status: 0 proved or tested, 1 refuted, 3 unknown."""
    from derive.verification import shapes_in, verdict_data, verify

    verdict = verify(claim, given or ())
    if as_json:
        print(json.dumps(verdict_data(verdict), indent=2))
    else:
        shapes = ", ".join(f"{symbol} is {shape}" for symbol, shape in shapes_in(verdict).items())
        print(verdict, *[f"where {shapes}"] if shapes else [], sep="\n  ")
    raise typer.Exit(_EXIT[verdict.status])

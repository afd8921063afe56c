"""`derive verify`: its options, its output and its exit status."""

import json
import sys

import click

from derive.cli.choices import FORMULA_FIRST, with_given, with_json

_EXIT = {"proved": 0, "tested": 0, "refuted": 1, "unknown": 3}


@click.command(context_settings=FORMULA_FIRST)
@click.argument("claim")
@with_given
@with_json
def command(claim: str, given: tuple[str, ...], as_json: bool) -> None:
    r"""Prove or refute a claim.

    CLAIM is LaTeX, such as '\sum_i (x_i - \bar x) = 0'. Exit status: 0 proved or tested, 1 refuted, 3 unknown.
    """
    from derive.verification import shapes_in, verdict_data, verify

    verdict = verify(claim, given)
    if as_json:
        print(json.dumps(verdict_data(verdict), indent=2))
    else:
        shapes = ", ".join(f"{symbol} is {shape}" for symbol, shape in shapes_in(verdict).items())
        print(verdict, *[f"where {shapes}"] if shapes else [], sep="\n  ")
    sys.exit(_EXIT[verdict.status])

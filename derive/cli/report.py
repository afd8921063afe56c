"""`derive report`: lecture notes on topics of the course, or the whole course as one booklet."""

import gc
import json
from typing import Annotated

import typer

from derive.cli.choices import Notation, Output, announce, expanded, tell


@expanded
def command(
    *,
    topics: Annotated[
        list[str] | None, typer.Argument(metavar="TOPIC", help="Such as line. With none, all in one booklet.")
    ] = None,
    output: Output,
    notation: Notation,
    as_json: Annotated[bool, typer.Option("--json", help="Give the files and the verdicts as data.")] = False,
) -> None:
    """Derive, prove and cross-check topics, and write them as lecture notes: LaTeX, Markdown and a web page."""
    # Nearly all that is made here lives to the end, so looking for garbage as often as Python does is wasted time.
    gc.set_threshold(500_000)
    from derive import catalogue

    report = output.report
    names = list(dict.fromkeys(topics or catalogue.topics()))
    derivations = []
    for place, name in enumerate(names, 1):
        derivations.append(catalogue.topic(name, **notation.choices))
        steps = derivations[-1].steps
        tell(f"[{place}/{len(names)}] {name}: {sum(bool(step.verdict) for step in steps)} steps proved")
    written = report.write(derivations, booklet=not topics, progress=tell)
    if as_json:
        verdicts = {each.name: [step.verdict.status for step in each.steps] for each in derivations}
        typer.echo(json.dumps({"files": [str(path) for path in written], "steps": verdicts}, indent=2))
    else:
        announce(written)

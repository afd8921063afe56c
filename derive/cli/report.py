"""`derive report`: lecture notes on topics of the course, or the whole course as one booklet."""

import json

import click

from derive.cli.choices import Choices, Output, announce, tell, with_json, with_notation, with_output


@with_notation
@with_output
@click.command()
@click.argument("topics", nargs=-1, metavar="[TOPIC]...")
@with_json
def command(topics: tuple[str, ...], as_json: bool, output: Output, notation: Choices) -> None:
    """Write topics of the course as lecture notes.

    Each is derived, proved and cross-checked. With no TOPIC, such as line, all of them make one booklet.
    """
    from derive import catalogue

    report = output.report
    names = list(dict.fromkeys(topics or catalogue.topics()))
    derivations = []
    for place, name in enumerate(names, 1):
        derivations.append(catalogue.topic(name, **notation))
        steps = derivations[-1].steps
        tell(f"[{place}/{len(names)}] {name}: {sum(bool(step.verdict) for step in steps)} steps proved")
    written = report.write(derivations, booklet=not topics, progress=tell)
    if as_json:
        verdicts = {each.name: [step.verdict.status for step in each.steps] for each in derivations}
        click.echo(json.dumps({"files": [str(path) for path in written], "steps": verdicts}, indent=2))
    else:
        announce(written)

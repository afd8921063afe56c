"""`derive show`: a topic of the course, in the terminal."""

from typing import Annotated

import typer

from derive.cli.choices import Notation, Practice, expanded


@expanded
def command(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="Such as line, ridge or newton-root.")],
    notation: Notation,
    practice: Practice,
) -> None:
    """Derive a topic and show its steps here."""
    from derive import catalogue

    practice.show(catalogue.topic(topic, **notation.choices))

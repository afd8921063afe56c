"""`derive show`: a topic of the course, in the terminal."""

import click

from derive.cli.choices import Choices, Practice, with_notation, with_practice


@with_notation
@with_practice
@click.command()
@click.argument("topic")
def command(topic: str, practice: Practice, notation: Choices) -> None:
    """Derive a topic and show its steps here.

    TOPIC is line, ridge or newton-root, for instance.
    """
    from derive import catalogue

    practice.show(catalogue.topic(topic, **notation))

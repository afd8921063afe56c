"""The `derive` command. Each sub-command is the function `command` of a module here."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from derive.errors import Disagreement

COMMANDS = ("report", "show", "minimize", "verify", "newton", "fit", "check")


def application() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(help="Derive least squares step by step, prove each step, typeset it and cross-check it.")(
        lambda: None
    )
    for name in COMMANDS:
        if find_spec(f"derive.cli.{name}"):
            # A formula may start with a minus sign.
            settings = {"ignore_unknown_options": name in ("minimize", "verify", "newton")}
            app.command(name, context_settings=settings)(import_module(f"derive.cli.{name}").command)
    return app


def main() -> None:
    try:
        application()(prog_name="derive")
    except (ValueError, OSError, Disagreement) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, Disagreement) else 2)

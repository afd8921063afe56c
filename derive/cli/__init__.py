"""The `derive` command. Each sub-command is the function `command` of a module here."""

import io
import sys
from importlib import import_module

import typer

from derive.errors import Disagreement

COMMANDS = ("report", "show", "minimize", "verify", "newton", "fit", "check")
TAKE_A_FORMULA = ("minimize", "verify", "newton")


def application() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    summary = "Derive least squares step by step, prove each step, typeset it and cross-check it."
    app.callback(help=summary)(lambda: None)
    for name in COMMANDS:
        # A formula may start with a minus sign, which would otherwise be an unknown option.
        settings = {"ignore_unknown_options": name in TAKE_A_FORMULA}
        app.command(name, context_settings=settings)(import_module(f"derive.cli.{name}").command)
    return app


def main() -> None:
    # Σ and Korean must print even where the locale's encoding has neither.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        application()(prog_name="derive")
    except (ValueError, OSError, Disagreement) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, Disagreement) else 2)

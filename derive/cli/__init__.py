"""The `derive` command. Each sub-command is the `command` of a module here, which imports its heavy parts when run."""

import gc
import io
import sys
from importlib import import_module

import click

from derive.errors import Disagreement

COMMANDS = ("report", "show", "minimize", "verify", "newton", "fit", "check")


def application() -> click.Group:
    commands = {name: import_module(f"derive.cli.{name}").command for name in COMMANDS}
    summary = "Derive least squares step by step, prove each step, typeset it and cross-check it."
    return click.Group("derive", commands, help=summary)


def main() -> None:
    # Nearly all that a command makes lives to its end, so looking for garbage as often as Python does is wasted time.
    gc.set_threshold(100_000)
    # Σ and Korean must print even where the locale's encoding has neither.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        application()(prog_name="derive")
    except (ValueError, OSError, Disagreement) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, Disagreement) else 2)

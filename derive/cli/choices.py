"""The options that several commands share. A group of them reaches its command as one argument."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from derive.derivation import Derivation
    from derive.report import Report

Choices = dict[str, Any]
"""Arguments of `derive.options.Options`. What is not given comes from `[tool.derive]`."""
PATH = click.Path(path_type=Path)
FORMULA_FIRST = {"ignore_unknown_options": True}
"""A formula may start with a minus sign, which would otherwise be an unknown option."""


@dataclass(frozen=True)
class Practice:
    """What is carried through on numbers."""

    example: str | None
    exercise: int | None

    def show(self, derivation: "Derivation") -> None:
        """Prints the derivation, and the example and the exercise if they were asked for."""
        from derive.render.documents import text

        if self.example is not None or self.exercise is not None:
            from derive.examples import practised

            derivation = practised(derivation, example=self.example, exercise=self.exercise)
        click.echo(text(derivation))


@dataclass(frozen=True)
class Output(Practice):
    """Which files are written."""

    out: Path | None
    formats: tuple[str, ...]
    title: str | None
    force: bool

    @property
    def report(self) -> "Report":
        from derive.report import Report

        formats = tuple(name.strip().lower() for each in self.formats for name in each.split(","))
        return Report(self.out or Path("reports"), formats, self.title, self.example, self.exercise, self.force)

    def deliver(self, derivation: "Derivation") -> None:
        """Writes the notes if a folder or a format was asked for, and otherwise prints them."""
        if self.out is None and not self.formats:
            self.show(derivation)
        else:
            announce(self.report.write([derivation], progress=tell))


def tell(progress: str) -> None:
    click.echo(progress, err=True)


def announce(written: list[Path]) -> None:
    """Names the documents. A booklet's fragments and figures are many, so those are counted."""
    figures = [path for path in written if path.parent.name == "figures" and path.suffix in (".svg", ".pdf")]
    fragments = [path for path in written if path.name.endswith("-fragment.tex")]
    for path in written:
        if path not in figures and (path not in fragments or len(fragments) == 1):
            click.echo(f"wrote {path}")
    if len(fragments) > 1:
        click.echo(f"wrote {len(fragments)} fragments to \\input, such as {fragments[0]}")
    if figures:
        click.echo(f"wrote {len(figures)} {'pictures' if figures[1:] else 'picture'} in {figures[0].parent}")


def _group(name: str, build: Callable[..., object], *options: click.Option) -> Callable[[click.Command], click.Command]:
    def add_to(command: click.Command) -> click.Command:
        inner = command.callback
        assert inner is not None

        def run(**given: Any) -> None:
            members = {str(option.name): given.pop(str(option.name)) for option in options}
            inner(**given, **{name: build(**members)})

        command.params += options
        command.callback = run
        return command

    return add_to


def _chosen(**choices: Any) -> Choices:
    return {name: value for name, value in choices.items() if value is not None}


_STYLE = (
    click.Option(["--lang"], metavar="en|ko", help="The language of the prose."),
    click.Option(["--depth"], metavar="all|main", help="Every step, or only the main ones."),
    click.Option(["--transpose"], metavar="top|T|sans|prime", help="The sign of a transpose."),
    click.Option(["--bold/--no-bold"], default=None, help="Vectors and matrices in bold."),
    click.Option(["--code/--no-code"], default=None, help="Show the code and its cross-check, which runs in any case."),
)
_LOSS = (
    click.Option(["--parameters"], metavar="NAMES", help="Of a line: w,b a,b w0,w1 beta theta."),
    click.Option(["--count"], metavar="n|m|N|M", help="The letter for the number of points."),
    click.Option(["--index"], metavar="sub|sup", help="x_i, or x^(i)."),
    click.Option(["--loss"], metavar="sum|mean|half-mean", help="What is taken of the squares."),
)
_PRACTICE = (
    click.Option(["--example"], metavar="DATA", help='Work an example on a table file, or on "(1,1),(2,3),(3,4)".'),
    click.Option(["--exercise"], type=int, metavar="SEED", help="Add an exercise from this seed, and its solution."),
)
_FILES = (
    click.Option(["--out"], type=PATH, metavar="DIR", help="The folder to write to.  [default: reports]"),
    click.Option(
        ["--format", "formats"],
        multiple=True,
        metavar="tex|beamer|md|html|pdf",
        help="May be repeated; beamer with pdf compiles the slides.",
    ),
    click.Option(["--title"], metavar="TEXT", help="The title of the notes."),
    click.Option(["--force"], is_flag=True, help="Replace files that derive did not write."),
)

with_style = _group("style", _chosen, *_STYLE)
with_notation = _group("notation", _chosen, *_STYLE, *_LOSS)
with_practice = _group("practice", Practice, *_PRACTICE)
with_output = _group("output", Output, *_PRACTICE, *_FILES)
with_given = click.option(
    "--given",
    multiple=True,
    metavar="DECLARATION",
    help=r"Such as 'y \in R^n', 'r := y - Xw' or 'a > 0'; may be repeated.",
)
with_json = click.option("--json", "as_json", is_flag=True, help="Give the result as JSON.")

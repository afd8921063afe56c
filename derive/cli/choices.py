"""The options that several commands share, each written once as a field of a group.

Under `@expanded`, a parameter such as `style: Style` stands for all the options of its group.
"""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from derive.derivation import Derivation
    from derive.report import Report


def expanded(command: Callable[..., None]) -> Callable[..., None]:
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in parameters.items() if is_dataclass(each.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members[name]})
        command(**given)

    flat = [part for name, each in parameters.items() for part in members.get(name, {name: each}).values()]
    run.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


@dataclass(frozen=True)
class Style:
    """How any derivation is printed. What is not given comes from `[tool.derive]`."""

    lang: Annotated[str | None, _option("--lang", "en|ko", "The language of the prose.")] = None
    depth: Annotated[str | None, _option("--depth", "all|main", "Every step, or only the main ones.")] = None
    transpose: Annotated[str | None, _option("--transpose", "top|T|sans|prime", "The sign of a transpose.")] = None
    bold: Annotated[bool | None, typer.Option("--bold/--no-bold", help="Vectors and matrices in bold.")] = None
    code: Annotated[
        bool | None, typer.Option("--code/--no-code", help="Show the code and its cross-check, which runs in any case.")
    ] = None

    @property
    def choices(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Notation(Style):
    """Also how the catalogue states its losses."""

    parameters: Annotated[str | None, _option("--parameters", "NAMES", "Of a line: w,b a,b w0,w1 beta theta.")] = None
    count: Annotated[str | None, _option("--count", "n|m|N|M", "The letter for the number of points.")] = None
    index: Annotated[str | None, _option("--index", "sub|sup", "x_i, or x^(i).")] = None
    loss: Annotated[str | None, _option("--loss", "sum|mean|half-mean", "What is taken of the squares.")] = None


@dataclass(frozen=True)
class Practice:
    """What is carried through on numbers."""

    example: Annotated[
        str | None, _option("--example", "DATA", 'Work an example on a table file, or on points: "(1,1),(2,3),(3,4)".')
    ] = None
    exercise: Annotated[
        int | None, _option("--exercise", "SEED", "Add an exercise drawn from this seed, and its solution.")
    ] = None

    def show(self, derivation: "Derivation") -> None:
        """Prints the derivation, and the example and the exercise if they were asked for."""
        from derive.render.documents import text

        if self.example is not None or self.exercise is not None:
            from derive.examples import practised

            derivation = practised(derivation, example=self.example, exercise=self.exercise)
        typer.echo(text(derivation))


@dataclass(frozen=True)
class Output(Practice):
    """Which files are written."""

    out: Annotated[Path | None, _option("--out", "DIR", "The folder to write to.  [default: reports]")] = None
    formats: Annotated[
        list[str] | None,
        _option("--format", "tex|beamer|md|html|pdf", "May be repeated; beamer with pdf compiles the slides."),
    ] = None
    title: Annotated[str | None, _option("--title", "TEXT", "The title of the notes.")] = None
    force: Annotated[bool, typer.Option("--force", help="Replace files that derive did not write.")] = False

    @property
    def report(self) -> "Report":
        from derive.report import Report

        formats = tuple(name.strip().lower() for each in self.formats or () for name in each.split(","))
        return Report(self.out or Path("reports"), formats, self.title, self.example, self.exercise, self.force)

    def deliver(self, derivation: "Derivation") -> None:
        """Writes the notes if a folder or a format was asked for, and otherwise prints them."""
        if self.out is None and not self.formats:
            self.show(derivation)
        else:
            announce(self.report.write([derivation], progress=tell))


def tell(progress: str) -> None:
    typer.echo(progress, err=True)


def announce(written: list[Path]) -> None:
    """Names the documents. A booklet's fragments and figures are many, so those are counted."""
    figures = [path for path in written if path.parent.name == "figures" and path.suffix in (".svg", ".pdf")]
    fragments = [path for path in written if path.name.endswith("-fragment.tex")]
    for path in written:
        if path not in figures and (path not in fragments or len(fragments) == 1):
            typer.echo(f"wrote {path}")
    if len(fragments) > 1:
        typer.echo(f"wrote {len(fragments)} fragments to \\input, such as {fragments[0]}")
    if figures:
        typer.echo(f"wrote {len(figures)} {'pictures' if figures[1:] else 'picture'} in {figures[0].parent}")

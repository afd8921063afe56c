"""The documents that a derivation can become, as text or as files. How each looks is left to its format's module.

Every function takes the `choices` of `derive.options.Options` that concern printing, and a `title`.
"""

from __future__ import annotations

import base64
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.errors import InputError
from derive.options import Options
from derive.render import tex
from derive.render.markdown import markdown as as_markdown
from derive.render.outline import Outline, Picture, chapter, outline
from derive.steps import Block, Figure, Section

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from derive.derivation import Derivation

ENDINGS = {
    "tex": ".tex",
    "fragment": "-fragment.tex",
    "beamer": "-slides.tex",
    "md": ".md",
    "html": ".html",
    "pdf": ".pdf",
    "beamer-pdf": "-slides.pdf",
}
"""Each format, and how the name of its file ends in a report."""
_STATED = ("parameters", "count", "index", "loss")


@dataclass(frozen=True)
class Press:
    """Makes documents, and draws each picture once however many of them show it."""

    _drawn: dict[tuple[str, str], Callable[[], bytes]] = field(default_factory=dict)

    def draw_ahead(self, notes: Outline, formats: Sequence[str], executor: Executor) -> None:
        """Hands over the pictures that those formats will need, so that other work can go on meanwhile."""
        for kind in dict.fromkeys("svg" if each in ("md", "html") else "pdf" for each in formats):
            for picture in notes.pictures:
                self._drawn[picture.stem, kind] = executor.submit(_draw, picture.figure, notes.options, kind).result

    def files(self, notes: Outline, kind: str, path: Path) -> dict[Path, str | bytes]:
        """The document at `path`, and any pictures that it needs beside it."""
        if kind == "html":
            return {path: self.html(notes)}
        if kind == "md":
            pictures = self.pictures(notes, "svg")
            source = as_markdown(notes, lambda picture: _address(picture, "svg"))
        else:
            pictures = self.pictures(notes, "pdf")
            source = _tex_writer(kind)(notes)
        if kind.endswith("pdf"):
            from derive.render.pdf import compiled

            return {path: compiled(source, pictures).pdf}
        return {path: source, **{path.parent / address: content for address, content in pictures.items()}}

    def html(self, notes: Outline) -> str:
        from derive.render.html import html

        return html(notes, lambda picture: self.drawing(picture, notes.options, "svg").decode())

    def embedded_markdown(self, notes: Outline) -> str:
        """With its pictures inside it, for a notebook."""

        def address(picture: Picture) -> str:
            return "data:image/png;base64," + base64.b64encode(self.drawing(picture, notes.options, "png")).decode()

        return as_markdown(notes, address)

    def pictures(self, notes: Outline, kind: str) -> dict[str, bytes]:
        return {_address(picture, kind): self.drawing(picture, notes.options, kind) for picture in notes.pictures}

    def drawing(self, picture: Picture, options: Options, kind: str) -> bytes:
        return self._drawn.setdefault((picture.stem, kind), cache(lambda: _draw(picture.figure, options, kind)))()


def _draw(figure: Figure, options: Options, kind: str) -> bytes:
    """Only the process that draws has to import matplotlib."""
    from derive.render.figures import draw

    return draw(figure, options, kind)


def _address(picture: Picture, kind: str) -> str:
    return f"figures/{picture.stem}.{kind}"


def _tex_writer(kind: str) -> Callable[[Outline], str]:
    if kind.startswith("beamer"):
        from derive.render.slides import slides

        return slides
    return tex.fragment if kind == "fragment" else tex.article


def latex(derivation: Derivation, **choices: Any) -> str:
    return tex.fragment(_outline(derivation, **choices))


def markdown(derivation: Derivation, **choices: Any) -> str:
    return Press().embedded_markdown(_outline(derivation, **choices))


def html(derivation: Derivation, **choices: Any) -> str:
    return Press().html(_outline(derivation, **choices))


def text(derivation: Derivation, **choices: Any) -> str:
    return _for_terminal(_outline(derivation, **choices))


def save(derivation: Derivation, path: str | Path, format: str = "", force: bool = False, **choices: Any) -> Path:
    """The suffix gives the format. For .tex, `format` may be "fragment" or "beamer", and for .pdf "beamer"."""
    from derive.files import write_files

    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    kinds = [kind for kind, ending in ENDINGS.items() if suffix and ending.endswith(suffix)]
    if not kinds:
        raise InputError(f"cannot tell the format of {path}: its name must end in .tex, .md, .html or .pdf")
    kind = "beamer-pdf" if (format, suffix) == ("beamer", ".pdf") else format or kinds[0]
    if kind not in kinds:
        raise InputError(f"a {suffix} file cannot have the format {format!r}: choose from {', '.join(kinds)}")
    write_files(Press().files(_outline(derivation, name=path.stem, **choices), kind, path), force=force)
    return path


def part_text(part: Block | Section) -> str:
    """A step, a table or a section by itself."""
    return _for_terminal(_excerpt(part))


def part_markdown(part: Block | Section) -> str:
    return Press().embedded_markdown(_excerpt(part))


def _excerpt(part: Block | Section) -> Outline:
    options = Options.load(depth="all")
    section = part if isinstance(part, Section) else Section(None, (part,))
    return Outline((), (chapter("excerpt", None, [section], options, numbered=False),), options)


def _for_terminal(notes: Outline) -> str:
    from derive.render.terminal import terminal

    return terminal(notes, min(max(shutil.get_terminal_size((100, 24)).columns - 1, 40), 110))


def _outline(derivation: Derivation, title: str | None = None, name: str = "", **choices: Any) -> Outline:
    options = derivation.options.overridden(**choices)
    for option in _STATED:
        if getattr(options, option) != getattr(derivation.options, option):
            example = f"derive.topic({derivation.name!r}, {option}={choices[option]!r})"
            raise InputError(f"{option} changes the loss, so it is chosen before anything is derived, as in {example}")
    return outline([derivation], options, title, name)

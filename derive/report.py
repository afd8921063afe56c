"""Decides which files a report has and what they are called. Nothing is written until all of them are made."""

import multiprocessing
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from derive.derivation import Derivation
from derive.errors import InputError
from derive.files import write_files
from derive.render.documents import ENDINGS, Press
from derive.render.outline import Outline, file_stem, outline
from derive.render.pdf import require_tex

FORMATS = ("tex", "beamer", "md", "html", "pdf")
_USUAL = ("tex", "md", "html")


@dataclass(frozen=True)
class Report:
    """`example` is the data of a worked example, and `exercise` the seed of an exercise."""

    folder: Path = Path("reports")
    formats: tuple[str, ...] = ()
    title: str | None = None
    example: str | None = None
    exercise: int | None = None
    force: bool = False

    def __post_init__(self) -> None:
        for name in self.formats:
            if name not in FORMATS:
                raise InputError(f"there is no format {name!r}: choose from {', '.join(FORMATS)}")
        if "pdf" in self.formats:
            require_tex()
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file, and the notes need a folder")

    def write(
        self, derivations: Sequence[Derivation], booklet: bool = False, progress: Callable[[str], None] = lambda _: None
    ) -> list[Path]:
        """Writes notes on each derivation, or one booklet of them all, and says which files those are."""
        from derive.examples import accompanied

        progress("cross-checking and working the examples")
        options, press = derivations[0].options, Press()
        chapters, singles = [], {}
        with _second_process() if booklet else nullcontext() as executor:
            for each in derivations:
                chapters.append(accompanied(each, example=self.example, exercise=self.exercise, strict=not booklet))
                singles[each.name] = outline(chapters[-1:], options, None if booklet else self.title)
                if executor:
                    press.draw_ahead(singles[each.name], self._kinds, executor)
            documents = {"course": outline(chapters, options, self.title)} if booklet else singles
            files = self._files(documents, singles, press, progress)
        write_files(files, force=self.force)
        return list(files)

    def _files(
        self, documents: dict[str, Outline], singles: dict[str, Outline], press: Press, progress: Callable[[str], None]
    ) -> dict[Path, str | bytes]:
        files: dict[Path, str | bytes] = {}
        for kind in self._kinds:
            for name, notes in (singles if kind == "fragment" else documents).items():
                path = self.folder / (file_stem(name, notes.options) + ENDINGS[kind])
                if kind != "fragment":
                    progress(f"setting {path.name}")
                files |= press.files(notes, kind, path)
        return files

    @property
    def _kinds(self) -> list[str]:
        asked = self.formats or _USUAL
        wanted = {
            "fragment": "tex" in asked,
            "pdf": "pdf" in asked and ("tex" in asked or "beamer" not in asked),
            "beamer-pdf": "pdf" in asked and "beamer" in asked,
        }
        return [kind for kind in ENDINGS if wanted.get(kind, kind in asked)]


def _second_process() -> ProcessPoolExecutor:
    """Draws a booklet's figures while its examples are worked. It leaves Ctrl-C to the first process."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))

"""Compiles a LaTeX document with the user's own TeX, in a folder of its own and with no shell escape."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from derive.errors import InputError

_INSTALL = (
    "On Debian or Ubuntu: apt install latexmk lmodern texlive-latex-recommended texlive-fonts-recommended "
    "texlive-lang-korean. On macOS install MacTeX, and on Windows TeX Live. The html format needs no TeX."
)
_SECONDS = 600


class Compiled(NamedTuple):
    pdf: bytes
    log: str


def require_tex() -> None:
    if not (shutil.which("latexmk") and shutil.which("pdflatex")):
        raise InputError(f"a PDF needs TeX and latexmk, which were not found. {_INSTALL}")


def compiled(source: str, files: Mapping[str, bytes], engine: str = "pdflatex") -> Compiled:
    """`files` are those that the source includes, by their paths from it."""
    require_tex()
    with tempfile.TemporaryDirectory(prefix="derive-") as name:
        folder = Path(name)
        for path, content in {**files, "notes.tex": source.encode()}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        command = ["latexmk", "-norc", f"-{engine}", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
        # With a fixed date, the same source gives the same bytes.
        settings = {**os.environ, "SOURCE_DATE_EPOCH": "0", "max_print_line": "1000"}
        try:
            done = subprocess.run(
                [*command, "notes.tex"], cwd=folder, env=settings, input=b"", capture_output=True, timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"TeX did not finish within {_SECONDS} s") from None
        record = folder / "notes.log"
        log = (record.read_bytes() if record.exists() else done.stderr).decode(errors="replace")
        if done.returncode:
            raise InputError(_failure(log))
        return Compiled((folder / "notes.pdf").read_bytes(), log)


def _failure(log: str) -> str:
    if missing := re.search(r"File `(.+?)' not found", log):
        return f"your TeX lacks {missing[1]}. {_INSTALL}"
    error = re.search(r"^! .*(?:\n.*){0,6}", log, re.MULTILINE)
    return f"TeX could not set the notes:\n{error[0] if error else log[-500:]}"

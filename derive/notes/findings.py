"""What a check found, and how it is shown: as a compiler would, as JSON, or as GitHub annotations."""

from __future__ import annotations

import unicodedata
from collections import Counter
from dataclasses import dataclass

from derive.kernel import Status, Verdict
from derive.notes.sources import Place
from derive.render.verdicts import condition_text, witness_lines
from derive.verification import verdict_data

_WIDTH = 100


@dataclass(frozen=True, repr=False)
class Finding:
    """One relation that was judged. `verdict` is the kernel's, on the reading used, where it came to one.

    `role` is "step" for a sign that goes on with a chain, "equation" for a first sign, or "arithmetic".
    `repair` is the one small change that makes a refuted line provable, if there is one.
    """

    file: str
    line: int
    column: int
    source: str
    status: Status
    role: str
    reason: str = ""
    verdict: Verdict | None = None
    repair: str = ""

    def details(self) -> list[str]:
        verdict, mend = self.verdict, [f"fix: {self.repair}"] if self.repair else []
        if verdict is None:
            return mend
        lines = [f"read as: {verdict.claim}"]
        if verdict.conditions:
            lines.append("provided that " + " and ".join(map(condition_text, verdict.conditions)))
        if verdict.witness:
            lines += witness_lines(verdict.witness)
        return lines + mend

    def __repr__(self) -> str:
        heading = f"{self.file}:{self.line}:{self.column}: {self.status}" + (f": {self.reason}" if self.reason else "")
        start = max(0, self.column - 1 - _WIDTH)
        shown = "".join(char if char.isprintable() else " " for char in self.source[start : self.column + _WIDTH])
        width = sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in shown[: self.column - 1 - start])
        return "\n    ".join([heading, shown, " " * width + "^", *self.details()])

    def data(self) -> dict[str, object]:
        own = {name: getattr(self, name) for name in ("file", "line", "column", "status", "role", "reason", "repair")}
        return ({} if self.verdict is None else verdict_data(self.verdict)) | own


@dataclass(frozen=True, repr=False)
class Report:
    """`notices` are about included files that were not read; `errors` are the files that could not be checked."""

    findings: tuple[Finding, ...]
    files: tuple[str, ...]
    notices: tuple[tuple[Place, str], ...] = ()
    errors: tuple[str, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(finding.status for finding in self.findings)
        return {status.value: found[status] for status in Status}

    @property
    def refuted(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.status is Status.REFUTED)

    @property
    def ok(self) -> bool:
        """Whether every file was read and nothing is refuted."""
        return not self.refuted and not self.errors

    def __bool__(self) -> bool:
        return self.ok

    def summary(self) -> str:
        counts = ", ".join(f"{number} {status}" for status, number in self.counts.items())
        return f"{counts} in {len(self.files)} file{'s' * (len(self.files) != 1)}"

    def shown(self, strict: bool, verbose: bool = False) -> list[Finding]:
        faults = (Status.REFUTED, Status.UNKNOWN) if strict else (Status.REFUTED,)
        return [finding for finding in self.findings if verbose or finding.status in faults]

    def text(self, *, verbose: bool = False, strict: bool = False) -> str:
        notes = [f"{place.file}:{place.line}:{place.column}: note: {notice}" for place, notice in self.notices]
        return "\n".join([*notes, *[f"{finding}\n" for finding in self.shown(strict, verbose)], self.summary()])

    def __repr__(self) -> str:
        return "\n".join([*[f"error: {error}" for error in self.errors], self.text()])

    def data(self) -> dict[str, object]:
        return {
            "findings": [finding.data() for finding in self.findings],
            "counts": self.counts,
            "files": list(self.files),
            "notices": [{"file": place.file, "line": place.line, "message": text} for place, text in self.notices],
            "errors": list(self.errors),
        }

    def annotations(self, *, strict: bool = False) -> str:
        """Workflow commands, which GitHub Actions shows on the lines of a pull request."""
        lines = [_command("notice", place, "derive", notice) for place, notice in self.notices]
        for finding in self.shown(strict):
            level = "error" if finding.status is Status.REFUTED else "warning"
            message = "\n".join([finding.reason, *finding.details()])
            lines.append(_command(level, finding, f"derive: {finding.status}", message))
        return "\n".join([*lines, self.summary()])


def _command(level: str, at: Place | Finding, title: str, message: str) -> str:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(char):02X}" if char in "%\r\n" + special else char for char in text)

    where = f"file={escaped(at.file, ':,')},line={at.line},col={at.column},title={escaped(title, ':,')}"
    return f"::{level} {where}::{escaped(message, '')}"

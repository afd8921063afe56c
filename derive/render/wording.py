"""Puts phrases into the words of one language, as runs of text, mathematics and references that no format owns.

The texts are in text/LANGUAGE.toml. A language that lacks a text borrows the English one.
"""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from derive.options import TEXTS, Options
from derive.render import particles
from derive.render.latex import latex_printer
from derive.render.plain import plain, plain_name
from derive.steps import Membership, Phrase, Reference, Value
from derive.terms import ONE, Definition, Derivative, Relation, Term


class Maths(NamedTuple):
    """Inline mathematics. What is fixed in the texts has no `formula`."""

    formula: Term | Relation | Definition | None
    latex: str
    plain: str

    @property
    def small(self) -> str:
        """For a reason within a display, where a sum or a fraction would otherwise be set at full size."""
        return r"\textstyle " * bool(re.search(r"\\(?:sum|frac)", self.latex)) + self.latex


class Number(NamedTuple):
    """A reference to a line. `particle` follows it in Korean, and fits `number`."""

    label: str
    number: str
    particle: str = ""


Words = tuple[str | Maths | Number, ...]
"""A string in it is always plain text, whatever it holds."""

_SLOT = re.compile(rf"\$([^$]+)\$({particles.PARTICLE.pattern})?|\{{(\w+)\}}({particles.PARTICLE.pattern})?")
_COLUMN = re.compile(r"(?:^|(?<== ))\\begin\{.matrix\} ((?:(?!\\end)[^&])*) \\end\{.matrix\}$")
_DERIVATIVE = re.compile(r"\\frac\{((?:\\partial|d)[ ^][^{}]*)\}\{((?:\\partial|d) [^{}]*)\}")
_NEW_ROW = re.compile(r" \\\\\S* ")
_SIGNS = {" = ": " = ", " ≈ ": r" \approx "}
"""Between two formulas, these make one formula of them."""
_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@cache
def texts(lang: str) -> dict[str, str]:
    own = tomllib.loads((TEXTS / f"{lang}.toml").read_text(encoding="utf-8"))
    return ({} if lang == "en" else texts("en")) | dict(_flattened(own))


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, _INVISIBLE.sub(" ", value)


@dataclass(frozen=True)
class Wording:
    """`numbers` gives the number of each line that a reference may point to."""

    options: Options
    numbers: Mapping[str, int] = field(default_factory=dict)

    def text(self, key: str) -> str:
        return texts(self.options.lang)[key]

    def __call__(self, value: Value | None) -> Words:
        match value:
            case None:
                return ()
            case str() | int():
                # A user's line break must not start a new paragraph, or end a row of a table.
                return (_INVISIBLE.sub(" ", unicodedata.normalize("NFC", str(value))),)
            case Reference(label):
                return (Number(label, str(self.numbers.get(label, label))),)
            case Membership(symbol):
                return (self._membership(symbol),)
            case Phrase():
                return self._phrase(value)
            case tuple():
                return self._listed([self(item) for item in value])
        return (Maths(value, self._latex(value), plain(value)),)

    def _latex(self, item: Term | Relation | Definition) -> str:
        printer = latex_printer(self.options.transpose, self.options.bold, "inline")
        # A column would push the lines of its paragraph apart, and a built-up derivative would be too small to read.
        source = printer(item)
        if isinstance(item, Derivative) and (lone := _DERIVATIVE.fullmatch(source)):
            return f"{lone[1]} / {lone[2]}"
        return _COLUMN.sub(lambda found: f"({_NEW_ROW.sub(', ', found[1])}){printer.transpose}", source)

    def _membership(self, term: Term) -> Maths:
        rows, columns = term.shape
        size = str(term.shape) if columns != ONE else str(rows) if rows != ONE else ""
        space = r"\mathbb{R}" + ("^{" + size.replace("×", r" \times ") + "}" if size else "")
        return Maths(None, rf"{self._latex(term)} \in {space}", f"{plain(term)} ∈ {plain_name(space)}")

    def _phrase(self, phrase: Phrase) -> Words:
        template = self.text(phrase.key)
        values = {name: self(value) for name, value in phrase.values}
        return self._filled(template, values)

    def _listed(self, items: list[Words]) -> Words:
        if len(items) < 2:
            return items[0] if items else ()
        if len(items) == 2:
            return self._filled(self.text("list.two"), {"first": items[0], "second": items[1]})
        others = tuple(run for item in items[:-1] for run in (self.text("list.between"), *item))[1:]
        return self._filled(self.text("list.many"), {"others": others, "last": items[-1]})

    def _filled(self, template: str, values: Mapping[str, Words]) -> Words:
        runs: list[str | Maths | Number] = []
        position = 0
        for slot in _SLOT.finditer(template):
            runs.append(template[position : slot.start()])
            filling = (self._fixed(slot[1]),) if slot[1] else values[slot[3]]
            runs += filling
            if written := slot[2] or slot[4]:
                last = filling[-1] if filling else ""
                chosen = particles.particle(written, self._ending(last))
                if isinstance(last, Number):
                    runs[-1] = last._replace(particle=chosen)
                else:
                    runs.append(chosen)
            position = slot.end()
        return _merged([*runs, template[position:]])

    def _fixed(self, source: str) -> Maths:
        return Maths(None, self.in_notation(source), plain_name(source))

    def in_notation(self, source: str) -> str:
        """Ready-made LaTeX, with the lecturer's sign for a transpose."""
        sign = latex_printer(self.options.transpose, False).transpose
        return source.replace(r"^{\top}", sign).replace(r"^\top", sign)

    def _ending(self, run: str | Maths | Number) -> particles.Ending | None:
        if not isinstance(run, Maths):
            return particles.ending_of_text(run if isinstance(run, str) else run.number)
        if run.formula is None:
            return particles.ending_of_latex(run.latex)
        return particles.ending_of_formula(run.formula, self.options.transpose)


def _merged(runs: list[str | Maths | Number]) -> Words:
    merged: list[str | Maths | Number] = []
    for run in runs:
        if isinstance(run, str) and merged and isinstance(merged[-1], str):
            merged[-1] += run
        elif (
            isinstance(run, Maths)
            and len(merged) > 1
            and isinstance(left := merged[-2], Maths)
            and merged[-1] in _SIGNS
        ):
            sign = str(merged.pop())
            merged[-1] = Maths(run.formula, left.latex + _SIGNS[sign] + run.latex, left.plain + sign + run.plain)
        elif run != "":
            merged.append(run)
    return tuple(merged)


def as_plain(words: Words) -> str:
    return "".join(
        run if isinstance(run, str) else run.plain if isinstance(run, Maths) else cited(run) for run in words
    )


def cited(reference: Number) -> str:
    return f"({reference.number}){reference.particle}"


def has_hangul(text: str) -> bool:
    return re.search("[\u1100-\u11ff\u3130-\u318f가-힣]", text) is not None

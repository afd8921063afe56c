"""The lecturer's choices: what each may be, and how arguments override `[tool.derive]` in pyproject.toml.

The catalogue states its loss with `parameters`, `count`, `index` and `loss`. The printers follow the others.
"""

import re
import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from derive.errors import InputError
from derive.terms.names import GREEK

TEXTS = Path(__file__).parent / "render" / "text"
LANGUAGES = tuple(sorted(path.stem for path in TEXTS.glob("*.toml")))
CHOICES = {
    "lang": LANGUAGES,
    "depth": ("all", "main"),
    "transpose": ("top", "T", "sans", "prime"),
    "index": ("sub", "sup"),
    "loss": ("sum", "mean", "half-mean"),
}
_GREEK_NAMES = {letter: name for name, letter in GREEK.items()}
_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


@dataclass(frozen=True)
class Options:
    r"""How a course writes things.

    lang        the language of the prose: en, ko
    depth       all: every step; main: the main steps only
    transpose   top: X^\top; T: X^T; sans: X^{\mathsf{T}}; prime: X'
    bold        vectors and matrices in bold
    parameters  the slope and intercept of a line, as in "w,b" or "a,b"; numbered ones come in the order of their
                numbers, intercept first, as in "w0,w1", "beta0,beta1" or just "theta"
    count       the letter for the number of points
    index       sub: x_i; sup: x^{(i)}
    loss        the sum, the mean or half the mean of the squares: sum, mean, half-mean
    code        whether a report shows the result as code, and its cross-check, which runs in any case

    >>> Options(parameters="beta").slope, Options(parameters="a,b").slope
    ('\\beta_1', 'a')
    """

    lang: str = "en"
    depth: str = "all"
    transpose: str = "top"
    bold: bool = False
    parameters: str = "w,b"
    count: str = "n"
    index: str = "sub"
    loss: str = "sum"
    code: bool = True

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} cannot be {getattr(self, name)!r}: choose from {', '.join(allowed)}")
        for name in ("bold", "code"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} cannot be {getattr(self, name)!r}: it is true or false")
        if self.count not in ("n", "m", "N", "M"):
            raise InputError(f"count cannot be {self.count!r}: choose from n, m, N, M")
        taken = ("x", "y", "i", self.count)
        if self.slope == self.intercept or self.slope in taken or self.intercept in taken:
            raise InputError(f"parameters cannot be {self.parameters!r}: give two names other than {', '.join(taken)}")

    @classmethod
    def load(cls, **choices: Any) -> "Options":
        """The course's settings, from the nearest pyproject.toml that has any, with `choices` over them."""
        return _course().overridden(**choices)

    def overridden(self, **choices: Any) -> "Options":
        """These options with other choices. A choice of None leaves its option as it is."""
        known = [field.name for field in fields(self)]
        if unknown := sorted(set(choices) - set(known)):
            raise InputError(f"there is no option {unknown[0]!r}: choose from {', '.join(known)}")
        given = {name: value for name, value in choices.items() if value is not None}
        if isinstance(given.get("parameters"), list | tuple):
            given["parameters"] = ",".join(map(str, given["parameters"]))
        return replace(self, **given)

    @property
    def names(self) -> tuple[str, str]:
        """The two parameters as LaTeX, in the order in which the model is written."""
        written = [word for word in re.split(r"[\s,()]+", str(self.parameters)) if word]
        if len(written) == 1:
            written = [f"{written[0]}0", f"{written[0]}1"]
        names = [_parameter(word) for word in written]
        if len(names) != 2 or not all(names):
            raise InputError(f"parameters cannot be {self.parameters!r}: give two names, such as w,b or beta0,beta1")
        return names[0], names[1]

    @property
    def intercept_first(self) -> bool:
        """Whether the line is written β₀ + β₁x or α + βx, and not wx + b."""
        first, second = self.names
        numbered = first[:-1] == second[:-1] and first[-1].isdigit() and first < second
        return numbered or first.endswith("_0") or (first, second) == (r"\alpha", r"\beta")

    @property
    def slope(self) -> str:
        return self.names[self.intercept_first]

    @property
    def intercept(self) -> str:
        return self.names[not self.intercept_first]


def _parameter(word: str) -> str:
    """The canonical spelling of a letter with an optional digit, or nothing if the word is not that."""
    match = re.fullmatch(r"\\?([^\W\d_]+)(?:_?(\d)|_\{(\d)\})?", word.translate(_DIGITS))
    if not match:
        return ""
    letter, digit = _GREEK_NAMES.get(match[1], match[1]), match[2] or match[3]
    if letter in GREEK:
        letter = f"\\{letter}"
    elif len(letter) > 1 or not letter.isascii():
        return ""
    return f"{letter}_{digit}" if digit else letter


def _course() -> Options:
    for folder in (Path.cwd(), *Path.cwd().parents):
        path = folder / "pyproject.toml"
        if path.is_file():
            try:
                settings = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("tool", {}).get("derive")
                if settings is not None:
                    return Options().overridden(**dict(settings))
            except (ValueError, TypeError) as error:
                raise InputError(f"{path}: {error}") from None
    return Options()

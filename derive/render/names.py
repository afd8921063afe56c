"""Sets the name of a symbol. A SymPy symbol can be called anything, so what is not sound LaTeX is set as text."""

import re
from functools import lru_cache

from derive.terms.names import ACCENTS, GREEK

_COMMANDS = {*GREEK, *ACCENTS, "mathrm", "mathcal", "mathbb", "mathsf", "text", "operatorname", "star", "ast", "infty"}
_LETTER = re.compile(r"^((?:\\(?:hat|tilde|bar|dot|check)\{)*)([A-Za-z]|\\[A-Za-z]+(?![A-Za-z{]))")
_SIGNS = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", **{sign: f"\\{sign}" for sign in "_%&#${} "}}


@lru_cache(maxsize=1 << 10)
def latex_name(name: str, font: str = "") -> str:
    r"""The font is for its letter, and not for its accents or subscript.

    >>> print(latex_name(r"\hat{\beta}_0", "mathbf"), latex_name(r"\mathrm{키}"), latex_name("a%b"))
    \hat{\boldsymbol{\beta}}_0 \text{키} {\text{a}\%\text{b}}
    """
    if not _is_sound(name):
        return "{" + re.sub(r"([^\W_]+)|.", _as_text, " ".join(name.split())) + "}"
    if not name.isascii():
        # Mathematical fonts have no such letters.
        return re.sub(r"\\(?:mathrm|text)\{(\w*[^\0-\x7f]\w*)\}|([^\0-\x7f]+)", r"\\text{\1\2}", name)
    letter = _LETTER.match(name) if font else None
    if not letter:
        return name
    if font in ("bm", "pmb") or (font == "mathbf" and len(letter[2]) > 1):
        font = "boldsymbol"
    return rf"{letter[1]}\{font}{{{letter[2]}}}{name[letter.end() :]}"


def _as_text(found: re.Match[str]) -> str:
    return rf"\text{{{found[1]}}}" if found[1] else _SIGNS.get(found[0], found[0] if " " < found[0] <= "~" else "?")


def _is_sound(name: str) -> bool:
    """Known commands only, braces that match, and at most one subscript and one superscript in each group."""
    name = name.replace(r"\_", "x")
    if not set(re.findall(r"\\([A-Za-z]*)", name)) <= _COMMANDS or re.search(r"[^\w\\{}^'*+,() -]", name):
        return False
    groups = []
    while inner := re.search(r"\{([^{}]*)\}", name):
        groups.append(inner[1])
        name = f"{name[: inner.start()]}x{name[inner.end() :]}"
    return not any(re.search(r"[{}]|_.*_|\^.*\^|[_^](?:[_^']|$)", group) for group in (*groups, name))

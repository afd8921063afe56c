"""Keeps text as text in LaTeX and Markdown, whatever a user's title or column name holds."""

import re
import unicodedata

from derive.render.wording import has_hangul
from derive.terms.names import GREEK

_TEX = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    **{letter: f"$\\{name}$" for name, letter in GREEK.items()},
    "−": "$-$",
    "×": r"$\times$",
    "·": r"$\cdot$",
    "±": r"$\pm$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≠": r"$\ne$",
    "≈": r"$\approx$",
    "→": r"$\to$",
    "↦": r"$\mapsto$",
    "∞": r"$\infty$",
    "∂": r"$\partial$",
    "∇": r"$\nabla$",
    "√": r"$\surd$",
    "‖": r"$\|$",
    "′": "$'$",
    "″": "$''$",
    "ᵀ": r"$^\top$",
    "°": r"$^\circ$",
    "∈": r"$\in$",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "…": r"\ldots{}",
    "₩": r"\textwon{}",
    "€": r"\texteuro{}",
    "£": r"\pounds{}",
    "¥": r"\textyen{}",
    "§": r"\S{}",
    "‰": r"\textperthousand{}",
}
_LONGEST_WORD = 18


def tex_text(text: str) -> str:
    r"""A character that TeX's fonts lack is shown by its code, so that the document still compiles.

    >>> print(tex_text(r"50% of R² in \input{x} 🙂"))
    50\% of R$^{2}$ in \textbackslash{}input\{x\} {[}U+1F642{]}
    """

    def word(match: re.Match[str]) -> str:
        # TeX cannot break a very long name by itself, and it would turn -- into a dash.
        between = r"\allowbreak{}" if len(match[0]) > _LONGEST_WORD and not has_hangul(match[0]) else ""
        return between.join(map(_tex_letter, match[0].replace("--", "-\0-")))

    return re.sub(r"\S+", word, text) if re.search(r"[^\w .,:;()'=+/]|_|[^ -~가-힣]|\S{19}", text) else text


def _tex_letter(letter: str) -> str:
    if letter in _TEX:
        return _TEX[letter]
    if letter == "\0":
        return "{}"
    latin = letter.isalpha() and "À" <= letter <= "ž" and letter not in "ĦħĸĿŀŉŦŧ"
    if letter.isascii() or latin or needs_kotex(letter):
        return letter
    plain, origin = unicodedata.normalize("NFKC", letter), unicodedata.decomposition(letter)
    if origin.startswith(("<super>", "<sub>")) and (plain.isascii() or plain == "−"):
        return f"${'^' if origin.startswith('<super>') else '_'}{{{plain.replace('−', '-')}}}$"
    return "".join(map(_tex_letter, plain)) if plain != letter else f"{{[}}U+{ord(letter):04X}{{]}}"


def needs_kotex(text: str) -> bool:
    """Hangul, and the Chinese characters that Korean fonts have."""
    return has_hangul(text) or any(letter.encode("euc-kr", "ignore") for letter in re.findall("[一-鿿]", text))


def markdown_text(text: str) -> str:
    r"""
    >>> print(markdown_text("a_b <script> $5"))
    a\_b &lt;script&gt; \$5
    """
    text = re.sub(r"[\\`*_\[\]|$~#]", r"\\\g<0>", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

r"""An author's macros: \newcommand, \def, \let, \DeclareMathOperator and MathJax's table of them.

Expansion only substitutes text. Conditionals, counters and the rest of TeX are never run.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from derive.errors import TooLarge
from derive.notes.sources import Excerpt
from derive.reader.syntax import MAX_LENGTH
from derive.reader.tokens import closing_brace

MAX_EXPANSIONS = 2_000
MAX_MACRO_DEPTH = 30
DEFINING = (
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|[gex]?def|let|DeclareMathOperator"
    r"|DeclarePairedDelimiter)(?![A-Za-z])\*?"
)
_NAME = r"\\(?:[A-Za-z@]+|[^A-Za-z\s])"
_HEAD = re.compile(rf"({DEFINING})\s*\{{?\s*({_NAME})\s*\}}?\s*(?:\[(\d)\]\s*(?:\[([^\]]*)\])?|((?:#\d)*))\s*=?\s*")
_TOKEN = re.compile(rf"{_NAME}|\S")
_COMMAND = re.compile(rf"{DEFINING}|{_NAME}")
_OPTION = re.compile(r"\*|\s*\[([^\]]*)\]")
_OVERLAY = re.compile(r"<[-+.,\d ]+>")
_MATHJAX = re.compile(
    r"""(?m)(?:^|[{,])[ \t-]*["']?(\w+)["']?\s*:\s*\[?\s*(["'])([^\n]*?\\[^\n]*?)\2(?:\s*,\s*(\d))?"""
)


class Macro(NamedTuple):
    body: str
    arguments: int = 0
    default: str | None = None


# From the packages that notes often load, and from Beamer.
_USUAL = {
    r"\norm": Macro(r"\left\|#1\right\|", 1),
    r"\abs": Macro(r"\left|#1\right|", 1),
    r"\pdv": Macro(r"\frac{\partial #1}{\partial #2}", 2),
    r"\dv": Macro(r"\frac{d #1}{d #2}", 2),
    r"\vb": Macro(r"\mathbf{#1}", 1),
    r"\pause": Macro(""),
    r"\onslide": Macro(""),
    **{name: Macro("#1", 1) for name in (r"\alert", r"\uncover", r"\visible", r"\ensuremath", r"\boxed", r"\lefteqn")},
    **{name: Macro("#2", 2) for name in (r"\textcolor", r"\cancelto")},
}


class Macros:
    def __init__(self) -> None:
        self.table = dict(_USUAL)
        self.steps = 0

    def define(self, text: str, at: int) -> int:
        """Takes the definition that starts at `at`, and gives its end."""
        head = _HEAD.match(text, at)
        if not head:
            return at + 1
        command, name = head[1], head[2]
        start, stop, end = _argument(text, head.end())
        body = text[start:stop]
        if "Operator" in command:
            self.table[name] = Macro(rf"\operatorname{{{body.replace(chr(92) + ',', '')}}}")
        elif "Paired" in command:
            start, stop, end = _argument(text, end)
            self.table[name] = Macro(rf"\left{body} #1 \right{text[start:stop]} ", 1)
        elif command == r"\let":
            self.table[name] = self.table.get(body, Macro(body))
        else:
            self.table[name] = Macro(body, int(head[3] or len(head[5] or "") // 2), head[4])
        return end

    def learn(self, text: str) -> None:
        """Takes every definition in a file of macros or of settings."""
        at = 0
        while found := re.compile(DEFINING).search(text, at):
            at = self.define(text, found.start())
        if re.search(r"(?i)\bmacros[\"']?\s*:", text):
            for entry in _MATHJAX.finditer(text):
                self.table[f"\\{entry[1]}"] = Macro(entry[3].replace("\\\\", "\\"), int(entry[4] or 0))

    def expand(self, formula: Excerpt) -> Excerpt:
        self.steps = 0
        return self._expand(formula, 0)

    def _expand(self, formula: Excerpt, depth: int) -> Excerpt:
        text, pieces, kept, at, length = formula.text, [], 0, 0, 0
        while found := _COMMAND.search(text, at):
            at, macro = found.end(), self.table.get(found[0])
            if macro is None and not re.fullmatch(DEFINING, found[0]):
                continue
            pieces.append(formula.part(kept, found.start()))
            if macro is None:
                at = self.define(text, found.start())
            else:
                self.steps += 1
                if depth > MAX_MACRO_DEPTH or self.steps > MAX_EXPANSIONS or length > MAX_LENGTH:
                    limits = f"{MAX_MACRO_DEPTH} levels, {MAX_EXPANSIONS:,} uses or {MAX_LENGTH:,} characters"
                    raise TooLarge(f"the macro {found[0]} does not end within {limits}")
                body, at = self._applied(macro, formula, found.start(), at)
                pieces.append(self._expand(body, depth + 1))
                length += len(pieces[-1].text)
            kept = at
        return formula.joined([*pieces, formula.part(kept)]) if pieces else formula

    def _applied(self, macro: Macro, formula: Excerpt, start: int, at: int) -> tuple[Excerpt, int]:
        text = formula.text
        if overlay := _OVERLAY.match(text, at):
            at = overlay.end()
        # A macro that only renames another takes that one's arguments.
        alias = self.table.get(macro.body.strip()) if not macro.arguments else None
        macro = alias if alias and alias.arguments else macro
        arguments = []
        option = _OPTION.match(text, at) if macro.arguments else None
        if option and (option[1] is None or macro.default is not None):
            at = option.end()
        if macro.default is not None:
            arguments.append(
                formula.part(*option.span(1)) if option and option[1] else formula.saying(macro.default, start)
            )
        while len(arguments) < macro.arguments:
            first, last, at = _argument(text, at)
            arguments.append(formula.part(first, last))
        space = formula.saying(" ", start)
        pieces = [space]
        for k, piece in enumerate(re.split(r"#([1-9])", macro.body)):
            pieces += [*arguments[int(piece) - 1 : int(piece)], space] if k % 2 else [formula.saying(piece, start)]
            pieces += [space] if not k % 2 and piece[-1:].isalpha() else []
        if sum(len(piece.text) for piece in pieces) > MAX_LENGTH:
            raise TooLarge(f"a macro makes the formula longer than {MAX_LENGTH:,} characters")
        return formula.joined(pieces), at


def _argument(text: str, at: int) -> tuple[int, int, int]:
    """Where the next argument's content starts and stops, and where the argument ends."""
    token = _TOKEN.search(text, at, at + 200)
    if not token:
        return at, at, at
    if token[0] != "{":
        return token.start(), token.end(), token.end()
    stop = closing_brace(text, token.start())
    if stop < 0:
        # Passing over what was searched keeps the time linear in a file whose braces never close.
        return token.end(), token.end(), min(len(text), token.end() + MAX_LENGTH)
    return token.end(), stop, stop + 1

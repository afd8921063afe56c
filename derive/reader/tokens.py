"""Cuts a formula into tokens, with one token for the many spellings of a sign.

It drops only what does not show as mathematics: spacing, sizes, colours and labels.
"""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from derive.reader import spellings as table
from derive.reader.syntax import MAX_DIGITS, MAX_LENGTH, MAX_NESTING, Unreadable

TOUCHING, BLANK, THIN, WIDE = range(4)
_PIECE = re.compile(
    r"(?P<blank>[\s\ufeff\u200b]+)|(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3}(?![0-9_^]))?)"
    r"|(?P<word>[A-Za-z]+)|\\not\s*=|\\[A-Za-z]+|\\.|\.\.\.|\.T\b|:=|=:|==|!=|>=|<=|->|\*\*|.",
    re.DOTALL,
)
_TAKES_ARGUMENT = frozenset(("^", "_", "frac", "√", "bar", "hat", "tilde", "check", "dot", "}"))
_SCRIPT_FOLLOWS = re.compile(r"\s*[_^']")
_RANGE = re.compile(r"\s*(\\limits)?_\{\s*[a-z]\s*=")
_DATA = re.compile(r"_\{?i|\\bar|\\overline|ᵢ|\u0304")
_MATRICES = re.compile(r"\\sum|\\top|\^\{?(T|-1)|\\in\b|\\succ|'|\\math|\\bold")
_DELTA_AS_PARTIAL = re.compile(r"frac\s*\{\s*\\delta\b[^=]{0,200}?\}\s*\{\s*\\delta\s*[\\{A-Za-z]")
_PYTHON_ESCAPE = re.compile(r"[\a\b\f\v][a-z]|\t(heta|imes|op|ext|ilde|frac)|\nabla|\right")
_CHANGE = re.compile(r"\s*([a-z](?![a-z])|\\(?:beta|theta)\b)")
_TRANSPOSE_BEFORE = re.compile(r"\{\s*\}\s*\^\s*(t|\{\s*t\s*\}|\{?\\math[a-z]+\s*(\{t\}|t)\}?)")
_PRIMED_INDEX = re.compile(r"(?:\\sum|∑)[^_]{0,9}_\{\s*([a-z])'")
_ENVIRONMENT = re.compile(r"\s*\{([A-Za-z]+)\*?\}")
_SEPARATOR = re.compile(r"[\s,]*(and|where|with|for|for all)[\s,]*")
_PLAIN_ACCENT = re.compile(r"_(hat|bar|tilde)(?![A-Za-z])")
_PLAIN_SUBSCRIPT = re.compile(r"_(xx|xy|yy|ij|ji|ii|ik|jk|new|old)(?![A-Za-z_])")


class Token(NamedTuple):
    """`kind` is number, letter, function, begin, end, or the sign itself. `gap` is the space before it."""

    kind: str
    text: str
    at: int
    gap: int = TOUCHING
    font: str = ""


def tokenize(source: str, names: Collection[str] = ()) -> list[Token]:
    """`names` are the runs of letters, beside the usual ones such as SSE, that are one name and not a product."""
    if len(source) > MAX_LENGTH:
        raise Unreadable(f"the formula is longer than {MAX_LENGTH:,} characters", MAX_LENGTH)
    if eaten := _PYTHON_ESCAPE.search(source):
        raise Unreadable('a backslash was read as an escape: in Python, write the formula as r"…"', eaten.start())
    return _Tokenizer(source, names).run()


def closing_brace(source: str, opening: int) -> int:
    """The offset of the brace that closes the one at `opening`, or -1."""
    depth = 0
    for found in _BRACE.finditer(source, opening, opening + MAX_LENGTH):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if not depth:
            return found.start()
    return -1


_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


class _Brace(NamedTuple):
    font_outside: str
    shown: bool
    labelled: bool = False


class _Tokenizer:
    def __init__(self, source: str, names: Collection[str]) -> None:
        self.source, self.names = source, names
        self.tokens: list[Token] = []
        self.braces: list[_Brace] = []
        self.at = self.start = self.gap = self.matrices = 0
        self.font = self.next_font = self.side = ""

    def run(self) -> list[Token]:
        while piece := _PIECE.match(self.source, self.at):
            self.start, self.at = piece.span()
            text = piece[0]
            if piece.lastgroup == "blank":
                self.gap = self.gap or BLANK
            elif piece.lastgroup == "word":
                self.word(text)
            elif piece.lastgroup == "number":
                if len(text) > MAX_DIGITS:
                    raise Unreadable(f"the number has more than {MAX_DIGITS:,} digits", self.start)
                self.emit("number", text)
            elif text in table.OPERATORS:
                self.operator(table.OPERATORS[text])
            elif text in ("Σ", r"\Sigma") and self.sigma_is_a_sum():
                self.emit("∑")
            elif text == r"\delta" and _DELTA_AS_PARTIAL.search(self.source):
                self.emit("∂")
            elif text == r"\Delta" and (change := _CHANGE.match(self.source, self.at)):
                self.at = change.end()
                self.letter(rf"\Delta {change[1]}")
            elif text in table.LETTERS:
                self.letter(table.LETTERS[text])
            elif text[0] == "\\":
                self.command(text)
            else:
                self.character(text)
        if self.braces:
            raise Unreadable("a } is missing", len(self.source))
        while self.tokens and self.tokens[-1].kind in (".", ",", ";", "\\\\"):
            self.tokens.pop()
        return self.tokens

    def sigma_is_a_sum(self) -> bool:
        """Some authors type the letter for the sign. Among matrices it is a name, unless it has a range."""
        if _RANGE.match(self.source, self.at):
            return True
        return bool(_DATA.search(self.source)) and not _MATRICES.search(self.source)

    def emit(self, kind: str, text: str = "") -> None:
        if self.tokens and self.tokens[-1].kind == "\\\\" and not self.matrices:
            # A line that starts with a sign goes on with the one before it.
            broken = self.tokens.pop()
            if kind not in table.RELATIONS and kind not in "+-·×" and self.tokens[-1].kind not in "=+-·×":
                self.tokens.append(broken._replace(kind=";"))
        self.tokens.append(Token(kind, text or kind, self.start, self.gap, self.next_font or self.font))
        self.gap = TOUCHING
        self.side = ""
        if kind in ("letter", "number"):
            self.next_font = ""

    def operator(self, sign: str) -> None:
        if sign == "{" and (before := _TRANSPOSE_BEFORE.match(self.source, self.start)):
            self.at = before.end()
            self.emit("ᵗ")
        elif sign == "{":
            self.open_brace()
        elif sign == "}":
            self.close_brace()
        elif self.side and sign in "|‖":
            self.emit(self.side + sign)
        elif self.side and sign in "<>":
            self.emit("⟨" if sign == "<" else "⟩")
        elif self.side and sign == ".":
            self.side = ""
        elif self.matrices or not (sign == "&" or (sign == "\\\\" and not self.tokens)):
            self.emit(sign)
            if sign == "\\\\" and (space := re.compile(r"\[[-0-9.]+[a-z]{2}\]").match(self.source, self.at)):
                self.at = space.end()

    def open_brace(self, labelled: bool = False) -> None:
        if len(self.braces) > MAX_NESTING:
            raise Unreadable(f"the formula is nested more than {MAX_NESTING} deep", self.start)
        # The braces of a font do not group: \mathbf{y - Xw} is as if they were not there, unless a script follows.
        shown = not self.next_font or bool(self.tokens and self.tokens[-1].kind in _TAKES_ARGUMENT)
        shown = shown or bool(_SCRIPT_FOLLOWS.match(self.source, closing_brace(self.source, self.start) + 1))
        self.braces.append(_Brace(self.font, shown, labelled))
        self.font, self.next_font = self.next_font or self.font, ""
        if shown:
            self.emit("{")

    def close_brace(self) -> None:
        if not self.braces:
            raise Unreadable("this } closes nothing", self.start)
        brace = self.braces.pop()
        self.font = brace.font_outside
        if brace.shown and self.tokens[-1].kind == "{" and (len(self.tokens) < 2 or self.tokens[-2].kind not in "^_"):
            self.tokens.pop()
        elif brace.shown and self._holds_only_a_function():
            del self.tokens[-2]
        elif brace.shown:
            self.emit("}")
        if brace.labelled and (script := re.compile(r"\s*[_^]").match(self.source, self.at)):
            self.at = script.end()
            self.argument()

    def _holds_only_a_function(self) -> bool:
        r"""Whether the braces that end here are those of \mathop{\mathrm{tr}}."""
        if self.tokens[-1].kind != "function" or self.tokens[-2].kind != "{":
            return False
        return len(self.tokens) < 3 or self.tokens[-3].kind not in ("^", "_")

    def argument(self) -> str:
        """Takes the next argument of a command, as text."""
        while self.source[self.at : self.at + 1] in (" ", "\n", "*"):
            self.at += 1
        piece = _PIECE.match(self.source, self.at)
        if piece and piece[0] != "{":
            self.at += 1 if piece.lastgroup else len(piece[0])
            return self.source[piece.start() : self.at]
        end = closing_brace(self.source, self.at) if piece else -1
        if end < 0:
            raise Unreadable("this command needs an argument in braces", self.start)
        text, self.at = self.source[self.at + 1 : end], end + 1
        return text

    def letter(self, name: str) -> None:
        if accent := table.COMBINING.get(self.source[self.at : self.at + 1]):
            self.at += 1
            self.emit(accent)
        elif plain := _PLAIN_ACCENT.match(self.source, self.at):
            self.at = plain.end()
            self.emit(plain[1])
        elif self.source.startswith("'", self.at) and name in _PRIMED_INDEX.findall(self.source):
            self.at, name = self.at + 1, name + "'"
        self.emit("letter", name)
        if plain := _PLAIN_SUBSCRIPT.match(self.source, self.at):
            self.at = plain.end()
            self.script("_", plain[1])

    def word(self, text: str) -> None:
        if len(text) == 1:
            self.letter(text)
        elif text in table.WORDS:
            self.letter(table.WORDS[text])
        elif text in table.FUNCTIONS:
            self.emit("function", text)
        elif text in table.ACRONYMS or text in self.names:
            self.letter(rf"\mathrm{{{text}}}")
        elif text in table.CALLS and self.source.startswith("(", self.at):
            self.emit("closed", text)
        elif text == "sum" and self.source.startswith("_", self.at):
            self.emit("∑")
        elif text in ("Sxx", "Sxy", "Syy"):
            self.emit("letter", "S")
            self.script("_", text[1:])
        elif text[1:] in ("bar", "hat"):
            self.emit(text[1:])
            self.letter(text[0])
        elif self.tokens and self.tokens[-1].kind in "^_":
            self.at = self.start + 1
            self.letter(text[0])
        elif len(self.tokens) > 1 and self.tokens[-1].kind == "{" and self.tokens[-2].kind == "_" and len(text) > 2:
            self.emit("letter", rf"\mathrm{{{text}}}")
        elif text in table.UNSUPPORTED or re.search("[a-z]{5}|[A-Z][a-z]{3}|exp|log|sin|cos|sqrt", text):
            raise Unreadable(
                rf"'{text}' is not known: write \mathrm{{{text}}} for a name, or a space in a product", self.start
            )
        else:
            for char in text[:-1]:
                self.emit("letter", char)
                self.start += 1
            self.letter(text[-1])

    def script(self, sign: str, text: str) -> None:
        self.emit(sign)
        self.emit("{")
        for piece in re.findall("[0-9]+|[a-z]{3}|.", text):
            if len(piece) == 3 and piece.isalpha():
                self.emit("letter", rf"\mathrm{{{piece}}}")
            else:
                self.emit("number" if piece.isdigit() else "letter" if piece.isalpha() else piece, piece)
        self.emit("}")

    def character(self, char: str) -> None:
        for sign, small in (("^", table.SUPERSCRIPTS), ("_", table.SUBSCRIPTS)):
            if char in small:
                while self.source[self.at : self.at + 1] in small:
                    self.at += 1
                return self.script(sign, "".join(small[each] for each in self.source[self.start : self.at]))
        parts = unicodedata.normalize("NFKD", char)
        if char == ".T":
            return self.script("^", "⊤")
        if char == "~":
            self.gap = max(self.gap, THIN)
        elif char == "$" and not (self.source[: self.start].strip("$ \n") and self.source[self.at :].strip("$ \n")):
            pass
        elif parts[0].isascii() and parts[0].isalpha() and parts[1:] in ("", *table.COMBINING):
            self.next_font = "mathbb" if char in "ℝℕℤ" else "mathbf" if "BOLD" in unicodedata.name(char) else ""
            if parts[1:]:
                self.emit(table.COMBINING[parts[1]])
            self.letter(parts[0])
        else:
            raise Unreadable(f"{char!r} cannot be read here", self.start)
        return None

    def command(self, name: str) -> None:
        if name in table.SIZED:
            self.side = table.SIZED[name]
        elif name[1:] in table.FUNCTIONS:
            self.emit("function", name[1:])
        elif name in table.SPACES or name == "\\\n":
            self.gap = max(self.gap, WIDE if table.SPACES.get(name) == "wide" else THIN)
        elif name in table.INVISIBLE:
            if table.INVISIBLE[name] != "alone":
                self.argument()
        elif name in table.PHYSICS:
            self.emit(table.PHYSICS[name], name[1:])
        elif name == r"\bf":
            self.font = table.BOLD[name]
        elif name in table.BOLD:
            self.next_font = table.BOLD[name]
        elif name in table.UPRIGHT:
            self.upright(name)
        elif name in (r"\mathcal", r"\mathscr", r"\cal"):
            self.letter(rf"\mathcal{{{self.identifier(self.argument())}}}")
        elif name in (r"\begin", r"\end"):
            self.environment(name[1:])
        elif name in (r"\underbrace", r"\overbrace") and self.source[self.at :].lstrip().startswith("{"):
            self.start = self.source.index("{", self.at)
            self.at = self.start + 1
            self.open_brace(labelled=True)
        elif name in (r"\overset", r"\stackrel", r"\underset"):
            remark, sign = self.argument(), self.argument().strip()
            if sign not in table.SIGNS:
                raise Unreadable(f"{name} is read only over a sign such as =", self.start)
            self.emit("≔" if re.search(r"\bdef\b", remark) and sign == "=" else table.SIGNS[sign])
        elif (
            name == r"\%"
            and self.tokens
            and self.tokens[-1].kind == "number"
            and "e" not in self.tokens[-1].text.lower()
        ):
            self.tokens[-1] = self.tokens[-1]._replace(text=self.tokens[-1].text + "e-2")
        elif name in (r"\R", r"\Re"):
            self.next_font = "mathbb"
            self.letter("R")
        elif name.startswith(r"\not") and name.endswith("="):
            self.emit("≠")
        elif name in (r"\min", r"\arg", r"\argmin"):
            raise Unreadable(f"{name} is not read: give the loss alone", self.start)
        elif name not in (r"\(", r"\)", r"\[", r"\]"):
            raise Unreadable(f"{name} is not known", self.start)

    def identifier(self, text: str) -> str:
        if not re.fullmatch(r"[^\W\d_][^\W_]*", text.strip()):
            raise Unreadable("words cannot be read as mathematics", self.start)
        return text.strip()

    def upright(self, command: str) -> None:
        before = self.at
        text = self.argument()
        word = text.strip()
        if _SEPARATOR.fullmatch(text):
            self.emit(";")
        elif not word:
            self.gap = max(self.gap, THIN)
        elif word in table.FUNCTIONS:
            self.emit("function", word)
        elif len(word) == 1 and word.isascii() and word.isalpha():
            self.letter(word)
        elif command.startswith(r"\math") and not word.isalnum():
            self.at = before
        else:
            self.letter(rf"\mathrm{{{self.identifier(text)}}}")

    def environment(self, edge: str) -> None:
        found = _ENVIRONMENT.match(self.source, self.at)
        if not found or found[1] not in table.MATRICES | table.LAYOUTS:
            raise Unreadable("this environment is not known", self.start)
        self.at = found.end()
        if found[1] in table.MATRICES:
            self.emit(edge, found[1])
            self.matrices += 1 if edge == "begin" else -1
            if (edge, found[1]) == ("begin", "array"):
                self.argument()

"""Cuts a formula into chains, a = b = c, so that a side which cannot be read spoils only its own links.

It decides what a line break, a column, a wide space or a few words separate. It does not parse the sides.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from derive.notes.scanner import Formula
from derive.notes.sides import Side
from derive.notes.sources import Excerpt
from derive.reader.spellings import FUNCTIONS, MATRICES, SIGNS
from derive.reader.tokens import closing_brace

_SIGNS = SIGNS | dict.fromkeys((r"\leftarrow", r"\gets", "←"), "≔") | dict.fromkeys((r"\in", "∈"), "∈")
_SIGNS |= dict.fromkeys((r"\sim", r"\propto", r"\cong", r"\ll", r"\gg", r"\subset", r"\subseteq", r"\notin", "∼"), "∼")
_ARROWS = re.compile(
    r"\\([Ll]ong)?([Rr]ight|[Ll]eftright|Left)arrow|\\(implies|iff|therefore|because|to|forall|Downarrow|xrightarrow)"
    r"|[⇒⇔⟹⟺→∴∵∀]|=>|<=>|->"
)
_PIECE = re.compile(
    r"(?P<environment>\\(?P<edge>begin|end)\s*\{(?P<name>[A-Za-z]+)\*?\})"
    r"|(?P<row>\\\\\*?(?:\[[-\d.]+\w\w\])?|\\newline\b|\\cr\b)"
    r"|(?P<wide>\\q?quad\b|\\hspace\*?\{[^{}]*\}|(?:(?:\\[ ;:,]|~)\s*){3,})"
    r"|(?P<number>(?:\\[cl]?dots\s*|\.{3,}|-{3,}|[…⋯]|\\[ ;,]\s*\\[ ;,]|(?<!\s)\s{3})\s*(?:\(\d[\d.-]*\)|[①-⑳]))"
    r"|(?P<words>\\(?:text\w*|mbox|hbox|intertext|shortintertext|mathrm)\s*\{|[가-힣][가-힣\s]*)"
    r"|(?P<stack>\\(?:overset|stackrel|underset)\s*\{)|(?P<aside>\\(?:label|tag\*?|eqref|ref|color)\s*\{)"
    r"|\\(?:left|right)(?![A-Za-z])\s*(?:\\[{}|]|\\[A-Za-z]+|.)|\\not\s*=|\\[A-Za-z]+|\\.|<=>|=>|->|:\s?=|=:|[=!<>]="
    r"|\.(?=\s*(?:\\\\|\\end|\\q|$))|[][{}()=<>;&]|(?<!\d),|,(?!\d)|[^\x00-\x7f]",
    re.DOTALL,
)
_NOTHING = (
    r"(?:\s|\\[ ,;:!]|~|\{\s*\}"
    r"|\\(?:q?quad|thi(?:n|ck)space|nonumber|notag|displaystyle|textstyle|[Ll]arge|small|LARGE|huge)\b)*"
)
_EMPTY = re.compile(_NOTHING)
_OPERATOR = r"[-+]|\\(?:cdot|times|pm)\b"
_GOES_ON = re.compile(rf"{_NOTHING}(?:\\phantom\{{[^&]{{0,40}}?\}}|\\left\.)?{_NOTHING}(?:{_OPERATOR})")
_ENDS_OPEN = re.compile(rf"(?:{_OPERATOR}){_NOTHING}$")
_ROW_END = re.compile(r"\\\\|\\end\{(?!\w*matrix)|$")
_SCRIPTS = re.compile(r"[_^]\s*\{[^{}]*\}")
_CONNECTIVES = re.compile(r"(?i)and|or|where|with|for|if|so|thus|hence|then|since|by|as|at|let|when|iff|is|therefore")
_NUMBER = re.compile(r"\A[-\s\d.\\,;]*\Z")
_FONT = re.compile(r"\\(math[a-z]+|boldsymbol|bm)\s*$")
_SHAPE = re.compile(r"(?<![I10])(?<![I10]\})_\s*\{[^{}]*\\times[^{}]*\}")


@dataclass
class Chain:
    """`signs[k]` stands between `sides[k]` and `sides[k + 1]`. A chain that goes on from an earlier formula has no
    first side of its own. `doubts` are the links whose left side may be another than the one found."""

    formula: Formula
    sides: list[Side] = field(default_factory=list)
    signs: list[tuple[str, Excerpt]] = field(default_factory=list)
    doubts: set[int] = field(default_factory=set)
    formulas: list[Formula] = field(default_factory=list)
    """The formula of each sign."""

    @cached_property
    def zeroed(self) -> bool:
        """Asked only once the chain is whole."""
        return any(side.is_zero for side in self.sides)

    def drop_last_sign(self) -> None:
        del self.signs[-1], self.formulas[-1]

    def is_ignored(self, k: int) -> bool:
        return any(self.signs[k][1].offsets[0] in span for span in self.formulas[k].ignored)


class Splitter:
    """Remembers the last chain, which a formula that starts with = goes on with."""

    def __init__(self) -> None:
        self.displayed: Chain | None = None
        self.inline: Chain | None = None

    def split(self, formula: Formula) -> list[Chain]:
        """The chains that start in the formula. They may still grow."""
        if formula.problem:
            self.displayed = self.inline = None
            return []
        run = _Run(formula, self.displayed if formula.display else self.inline or self.displayed)
        run.cut()
        if formula.display and (run.chains or run.went_on):
            self.displayed, self.inline = run.main, None
        elif run.chains or run.went_on:
            self.inline = run.main
        return run.chains


class _Run:
    def __init__(self, formula: Formula, earlier: Chain | None) -> None:
        self.formula, self.main = formula, earlier
        self.excerpt = formula.excerpt.replacing(_SHAPE, "") if "times" in formula.excerpt.text else formula.excerpt
        self.text = self.excerpt.text
        self.chains: list[Chain] = []
        self.current: Chain | None = None
        self.pieces: list[Excerpt] = []
        self.kept = self.depth = 0
        self.aside = self.went_on = self.row_went_on = self.row_has_two = False
        self.row_start = True
        # After a paragraph of words, a leading = may go on from something else than the last chain.
        self.doubtful = len(formula.gap.split()) > 25
        self.environments: list[bool] = []

    def cut(self) -> None:
        at = 0
        while found := _PIECE.search(self.text, at):
            at = self._take(found)
        self._keep(len(self.text), len(self.text))
        self._end()

    def _keep(self, stop: int, resume: int) -> None:
        """Adds the text up to `stop` to the side being read, and leaves out what follows up to `resume`."""
        if not _EMPTY.fullmatch(self.text, self.kept, stop):
            self.pieces.append(self.excerpt.part(self.kept, stop))
        self.kept = resume

    def _take(self, found: re.Match[str]) -> int:
        piece, (start, end) = found[0], found.span()
        if found["environment"]:
            return self._environment(found)
        if found["aside"] or found["stack"] or (found["words"] and piece[0] == "\\"):
            return self._braced(found)
        if piece in ("(", "[", "{", r"\{", r"\langle") or (
            piece.startswith(r"\left") and piece not in _SIGNS and not _ARROWS.match(piece)
        ):
            if not self.depth and not self.pieces and self._wraps_rows(found):
                font = _FONT.search(self.text, self.kept, start)
                self._keep(font.start() if font else start, end)
            else:
                self.depth += 1
        elif piece in (")", "]", "}", r"\}", r"\rangle") or (piece.startswith(r"\right") and not _ARROWS.match(piece)):
            if not self.depth and piece[-1] in "}.":
                self._keep(start, end)
            self.depth = max(0, self.depth - 1)
        elif not self.depth:
            self._separate(found)
        elif (found["row"] or piece == "&") and not any(self.environments):
            self._keep(start, end)
        return end

    def _wraps_rows(self, found: re.Match[str]) -> bool:
        r"""Whether this bracket is the \left\{ of a system, or braces round a whole equation."""
        before, after = self.text[: found.start()].rstrip(), self.text[found.end() :]
        if found[0] != "{":
            return found[0].endswith(r"\{") and after.lstrip().startswith(r"\begin") and "=" in after
        inside = self.text[found.end() : max(closing_brace(self.text, found.start()), 0)]
        return "=" in _SCRIPTS.sub("", inside) and not before.endswith(("_", "^"))

    def _environment(self, found: re.Match[str]) -> int:
        end = found.end()
        if found["edge"] == "end":
            if self.environments and self.environments.pop():
                self.depth = max(0, self.depth - 1)
            else:
                self._keep(found.start(), end)
            return end
        name = found["name"]
        body = _SCRIPTS.sub("", self.text[end:].partition(rf"\end{{{name}")[0])
        opens = not self.depth and not self.pieces and _EMPTY.fullmatch(self.text, self.kept, found.start())
        closed = (name in MATRICES or name.endswith("cases")) and not (opens and self.current is None and "=" in body)
        self.environments.append(closed)
        if closed:
            self.depth += 1
            return end
        columns = re.compile(
            r"\s*(\[[tbc]\])?(\{[\dlcrLCR| ]*\})?" if "ar" in name or name.endswith("at") else r"(\[[tbc]\])?"
        ).match(self.text, end)
        assert columns
        self._keep(found.start(), columns.end())
        return columns.end()

    def _braced(self, found: re.Match[str]) -> int:
        start, stop = found.start(), closing_brace(self.text, found.end() - 1)
        if stop < 0:
            return len(self.text)
        inside = self.text[found.end() : stop]
        if found["aside"]:
            self._keep(start, stop + 1)
        elif found["stack"]:
            under = re.compile(r"\s*(?:\{\s*(\\?\w+|[^\w\s{}]{1,2})\s*\}|(=))").match(self.text, stop + 1)
            sign = under and (under[1] or under[2])
            if under and sign in _SIGNS and not self.depth:
                self._keep(start, under.end())
                imposed = re.search(r"def|\\Delta|\\triangle|!|set|want|\?", inside.partition("ref")[0])
                self._sign("≔" if imposed and sign == "=" else _SIGNS[sign], start)
                return under.end()
            if "times" in inside:
                self._keep(start, stop + 1)
        elif not self.depth and _are_words(found[0], inside):
            self._keep(start, stop + 1)
            if inside.strip():
                # Words before a sign are its left side, as in "slope" = …
                leads = (
                    self.row_start and not self.pieces and "intertext" not in found[0] and self._sign_follows(stop + 1)
                )
                if self.current is not None and self.pieces and _NUMBER.search(self.pieces[-1].text):
                    # The words may be a unit.
                    self.current.doubts.add(len(self.current.signs) - 1)
                self._end()
                if leads:
                    self.main = None
        return stop + 1

    def _separate(self, found: re.Match[str]) -> None:
        piece, (start, end) = found[0].replace(" ", ""), found.span()
        arrow = _ARROWS.fullmatch(piece)
        if not (found.lastgroup or arrow or piece in _SIGNS or piece in ",;&."):
            return
        self._keep(start, end)
        waiting = self.current is not None and not self.pieces
        open_ended = waiting or bool(self.pieces and _ENDS_OPEN.search(self.pieces[-1].text[-40:]))
        if piece in _SIGNS:
            self._sign(_SIGNS[piece], start)
        elif found["row"]:
            if not (open_ended or self._row_goes_on(end)):
                self._end()
                self.aside, self.row_went_on, self.row_start = False, False, True
        elif piece == "&":
            goes_on = open_ended or _GOES_ON.match(self.text, end) or self._sign_follows(end, past_columns=False)
            if self.current is not None and not goes_on:
                self._end()
                self.aside = True
        elif found["words"] and self.row_start and not self.pieces:
            self.main = None
        elif found["wide"]:
            if self.pieces and not (open_ended or _GOES_ON.match(self.text, end) or self._sign_follows(end)):
                self._end()
        elif piece != "," or self.current is not None or not self._lists_names():
            self._end()
        else:
            self.pieces.append(self.excerpt.part(start, end))

    def _lists_names(self) -> bool:
        """Whether this is the comma of x, y ∈ ℝⁿ."""
        return bool(self.pieces and re.compile(r"[^=$]{0,60}?\\in\b").match(self.text, self.kept))

    def _sign_follows(self, at: int, past_columns: bool = True) -> bool:
        following = _PIECE.match(self.text, _skip(self.text, at))
        return bool(
            following and (following[0] in _SIGNS or (past_columns and following[0] == "&") or following["stack"])
        )

    def _row_goes_on(self, at: int) -> bool:
        """Whether the next row is more of the same side."""
        end = _ROW_END.search(self.text, at)
        assert end
        row = _SCRIPTS.sub("", self.text[at : end.start()])
        lead = re.match(rf"(?:{_NOTHING}&)*", row)
        assert lead
        own_sign = "=" in row.partition("&&")[0] if not lead[0] else False
        if not self.pieces or own_sign:
            return False
        if _GOES_ON.match(row, lead.end()):
            return True
        if "=" not in row and lead[0] and not _EMPTY.fullmatch(row, lead.end()) and self.current is not None:
            # Perhaps the rest of a product.
            self.current.doubts |= {len(self.current.signs) - 1, len(self.current.signs)}
        return False

    def _side(self) -> Side:
        space = self.excerpt.saying(" ", 0) if self.text else self.excerpt
        excerpt = (
            self.pieces[0]
            if len(self.pieces) == 1
            else self.excerpt.joined(p for piece in self.pieces for p in (piece, space))
        )
        self.pieces = []
        return Side(excerpt)

    def _sign(self, sign: str, at: int) -> None:
        if self.pieces:
            chain = self._chain(has_sign=True)
            chain.sides.append(self._side())
        elif self.current is not None:
            # The sign is repeated at the start of the next row.
            chain = self.current
            chain.drop_last_sign()
        elif self.row_start and self.main is not None and len(self.main.sides) > len(self.main.signs):
            chain = self.current = self.main
            self.went_on = self.row_went_on = True
            if self.doubtful:
                chain.doubts.add(len(chain.signs))
        else:
            chain = self._chain(has_sign=True)
            chain.sides.append(Side(self.excerpt.part(at, at)))
        chain.signs.append((sign, self.excerpt.part(at, at + 1)))
        chain.formulas.append(self.formula)
        self.doubtful = self.doubtful and self.row_has_two
        self.row_start = False

    def _chain(self, has_sign: bool) -> Chain:
        """The chain being read. What starts later in a row is a remark, unless the row has no equation so far."""
        if self.current is None:
            self.current = Chain(self.formula)
            self.chains.append(self.current)
            beside = not self.row_start and self.main is not None and bool(self.main.signs)
            if not beside or (has_sign and not self.aside and not self.row_went_on):
                self.main = self.current
            # With two equations in a row, it is not clear which one the next row goes on with.
            self.row_has_two = (
                beside and has_sign and (self.main is self.current or self.text[self.kept - 2 : self.kept] == "&=")
            )
            self.doubtful = self.row_has_two
        return self.current

    def _end(self) -> None:
        if self.pieces:
            self._chain(has_sign=False).sides.append(self._side())
            self.row_start = False
        elif self.current is not None and len(self.current.signs) == len(self.current.sides):
            self.current.drop_last_sign()
        self.current = None


def _skip(text: str, at: int) -> int:
    found = _EMPTY.match(text, at)
    return found.end() if found else at


def _are_words(command: str, inside: str) -> bool:
    word = inside.strip()
    if command.startswith(r"\mathrm"):
        return bool(_CONNECTIVES.fullmatch(word))
    if command.startswith(r"\textbf") and len(word) == 1:
        return False
    is_name = word in FUNCTIONS or (word.isascii() and word.isalnum() and word[0].isalpha() and word == inside)
    return not is_name or bool(_CONNECTIVES.fullmatch(word))

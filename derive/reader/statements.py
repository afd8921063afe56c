"""The grammar above expressions: chains of relations, declarations of shape, and lists of them."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from derive.reader.cursor import label
from derive.reader.ellipses import without_dots
from derive.reader.parser import Parser
from derive.reader.spellings import FUNCTIONS, RELATIONS, WORDS
from derive.reader.syntax import STANDARD, Node, Reading, Unreadable, branch
from derive.reader.tokens import WIDE, Token, tokenize

_DEFINED_WORD = re.compile(r"[\s$]*([A-Za-z]{2,})\s*(\([^()]*\))?\s*(:=|\\coloneqq|\\triangleq)")


class Line(NamedTuple):
    """A statement or an expression, with the text that its offsets refer to."""

    node: Node
    source: str


@contextmanager
def pointing_into(source: str) -> Iterator[None]:
    """Gives an error the text in which to show its caret."""
    try:
        yield
    except Unreadable as error:
        error.source = error.source or source
        raise


def defined_words(sources: Iterable[str]) -> set[str]:
    """The runs of letters, such as Loss, that stand before := and so are names."""
    words = {found[1] for source in sources if (found := _DEFINED_WORD.match(source))}
    return words - FUNCTIONS.keys() - WORDS.keys()


def parse(source: str, reading: Reading = STANDARD, names: Collection[str] = ()) -> list[Line]:
    """The statements in `source`, which commas or wide spaces separate. An expression alone counts as one."""
    with pointing_into(source):
        tokens = tokenize(source, names)
        if not tokens:
            raise Unreadable("the formula is empty", 0)
        parser = _Statements(tokens, len(source.rstrip()), reading)
        dotted = any(token.kind == "…" for token in tokens)
        return [Line(without_dots(node) if dotted else node, source) for node in parser.statements()]


class _Statements(Parser):
    def statements(self) -> list[Node]:
        found: list[Node] = []
        while self.next.kind != "eof":
            if not (found and self._skips_range()):
                found += self.statement()
            elif (last := self.tokens[self.position - 1]).text in ("n", "m", "N"):
                found[-1] = replace(found[-1], sup=last.text)
            if self.next.gap < WIDE and self.next.kind not in (",", ";", "∀"):
                self.finish()
            while self.accept(",", ";"):
                pass
        return found

    def _skips_range(self) -> bool:
        """Passes over ∀i and i = 1, …, n, which say what a free index means anyway."""
        ahead = self.tokens[self.position + (self.next.kind == "∀") :]
        text = "".join(token.text for token in ahead[:12])
        if re.match(r"[ijk]=1,(2,)?…,?[nmN](?![-+])", text):
            while self.take().kind != "…":
                pass
            self.accept(",")
        elif re.match("[ijk]($|[,;])", text):
            self.accept("∀")
        else:
            return False
        self.take()
        return True

    def statement(self) -> list[Node]:
        subjects = [self.expression()]
        while subjects[-1].spelled and self.accept(","):
            subjects.append(self.expression())
        at = subjects[0].at
        if self.accept("∈"):
            return [branch("member", at, *subjects, self.set())]
        if self.accept(":"):
            domain, _, values = self.set(), self.expect("→"), self.set()
            return [branch("maps", at, subject, domain, values) for subject in subjects]
        signs, sides = "", []
        while self.next.kind in RELATIONS:
            signs += self.take().kind
            sides.append(self.expression())
        if not signs:
            return subjects
        chains = [branch("chain", at, subject, *sides, text=signs) for subject in subjects]
        if signs in ("=", "≔") and subjects[-1].spelled and self.accept("∈"):
            return [branch("member", at, *subjects, self.set()), *chains]
        return chains

    def set(self) -> Node:
        """ℝ with its sizes and signs, ℕ, the symmetric matrices, an interval, or a few numbers."""
        token = self.take()
        if token.kind in ("(", "[", "\\{"):
            bounds = [self.bound()]
            while self.accept(","):
                bounds.append(self.bound())
            closing = self.expect("\\}") if token.kind == "\\{" else self.expect(")", "]")
            if token.kind != "\\{" and len(bounds) != 2:
                raise Unreadable("an interval has two ends", token.at)
            return branch("set", token.at, *bounds, text=token.kind[-1] + closing.kind[-1])
        if token.kind == "{":
            self.position -= 1
            inside = self.enclosed("{", "}")
            token = inside[0] if len(inside) == 1 else token
        if token.text not in ("R", "N", "Z", "S"):
            raise Unreadable(r"expected a set here, such as \mathbb{R}^{n \times p}", token.at)
        sizes: list[Node] = []
        signs = ""
        while script := self.accept("^", "_"):
            tokens = self.argument()
            if script.kind == "_" or (tokens and tokens[0].kind == "+"):
                signs = label(tokens)
            else:
                sizes = [self.whole(part, script.at) for part in _split_sizes(tokens)]
        if signs not in ("", "+", "++", ">0", "≥0") or len(sizes) > 2:
            raise Unreadable("this set is not known", token.at)
        return Node("set", token.at, token.text, tuple(sizes), signs)

    def bound(self) -> Node:
        if "∞" in (self.next.kind, self.after_next.kind):
            self.accept("-", "+")
            return Node("none", self.expect("∞").at)
        return self.expression()


def _split_sizes(tokens: list[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind in ("×", "*", ",") or (token.text == "x" and parts[-1]):
            parts.append([])
        else:
            parts[-1].append(token)
    return parts

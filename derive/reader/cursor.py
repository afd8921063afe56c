"""A position in a list of tokens, and the reading of scripts, which needs no grammar."""

import re

from derive.reader.syntax import MAX_NESTING, Unreadable
from derive.reader.tokens import Token

POSITION = re.compile(r"([A-Za-z])([-+][0-9]+)?|[0-9]+")
"""What can stand for a position in data: i, i+1, n-1 or 3."""


class Cursor:
    def __init__(self, tokens: list[Token], end: int, nesting: int = 0) -> None:
        self.tokens = [*tokens, Token("eof", "", end), Token("eof", "", end)]
        self.position = 0
        self.nesting = nesting

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    @property
    def after_next(self) -> Token:
        return self.tokens[self.position + 1]

    def take(self) -> Token:
        token = self.tokens[self.position]
        if token.kind == "eof":
            raise Unreadable("the formula ends too soon", token.at)
        self.position += 1
        return token

    def accept(self, *kinds: str) -> Token | None:
        return self.take() if self.tokens[self.position].kind in kinds else None

    def expect(self, *kinds: str) -> Token:
        if self.next.kind not in kinds:
            raise Unreadable(f"expected {kinds[0].removeprefix('right')} here", self.next.at)
        return self.take()

    def finish(self) -> None:
        if self.next.kind != "eof":
            raise self.unexpected()

    def unexpected(self) -> Unreadable:
        if self.next.kind == "eof":
            return Unreadable("something is missing here", self.next.at)
        return Unreadable(f"'{self.next.text.removeprefix('right')}' is not expected here", self.next.at)

    def descend(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise Unreadable(f"the formula is nested more than {MAX_NESTING} deep", self.next.at)

    def enclosed(self, opening: str, closing: str) -> list[Token]:
        """Takes a bracket and its partner, and gives what lies between."""
        first, depth = self.position, 0
        while True:
            if self.next.kind == "eof":
                raise Unreadable(f"this {opening} is never closed", self.tokens[first].at)
            kind = self.take().kind
            depth += (kind == opening) - (kind == closing)
            if not depth:
                return self.tokens[first + 1 : self.position - 1]

    def argument(self, one_digit: bool = False) -> list[Token]:
        r"""Takes what TeX would as an argument. `one_digit` is for \frac12; x^10 is meant as typed."""
        token = self.next
        if token.kind == "{":
            return self.enclosed("{", "}")
        if token.kind == "number" and one_digit and len(token.text) > 1 and token.text[:2].isdigit():
            self.tokens[self.position] = token._replace(text=token.text[1:], at=token.at + 1)
            return [token._replace(text=token.text[0])]
        accents = []
        while self.next.kind in ("hat", "bar", "tilde"):
            accents.append(self.take())
        if accents and self.next.kind == "{":
            return [*accents, self.next, *self.enclosed("{", "}"), self.tokens[self.position - 1]]
        return [*accents, self.take()]


def unbraced(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.kind not in ("{", "}")]


def label(tokens: list[Token]) -> str:
    """A script in its canonical spelling."""
    text = ""
    accented = False
    for token in unbraced(tokens):
        if token.kind in ("hat", "bar", "tilde"):
            text, accented = text + f"\\{token.kind}", True
        elif token.kind not in ("letter", "number", "function", "+", "-", ",", "×", "*", "(", ")", "_", "∞", "≥", ">"):
            raise Unreadable(f"'{token.text}' cannot be read in a subscript", token.at)
        elif accented:
            text, accented = text + f"{{{token.text}}}", False
        else:
            after_command = token.text[0].isalpha() and re.search(r"\\[A-Za-z]+$", text)
            text += " " + token.text if after_command else token.text
    return text

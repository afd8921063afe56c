"""What a script could be as a place in some data. Whether it is one, or part of a name, is left to `roles`."""

import re
from functools import lru_cache
from typing import NamedTuple

INDEX_LETTERS = frozenset("ijklt")
LETTER = r"(?:\\[a-z]+(?![a-z{])|[A-Za-z]'?)"
_TERM = re.compile(rf"([-+]?)([0-9]*)({LETTER})|([-+]?[0-9]+)")
_SUM = re.compile(rf"(?:[0-9]*{LETTER}|[0-9]+)(?:[-+](?:[0-9]*{LETTER}|[0-9]+))*")
_PIECE = re.compile(rf"{LETTER}|\S")


class Position(NamedTuple):
    """i + 1 is ("i", 1), and 3 is ("", 3). Of 2i − 1 and n + 1 − i, `multiples` has each letter with its factor."""

    letter: str
    offset: int
    multiples: tuple[tuple[str, int], ...] = ()

    @property
    def letters(self) -> list[str]:
        return [letter for letter, _ in self.multiples] or [self.letter]


def position(script: str) -> Position | None:
    """`script` as one position."""
    if not _SUM.fullmatch(script):
        return None
    terms = _TERM.findall(script)
    multiples = tuple((letter, int(sign + (factor or "1"))) for sign, factor, letter, _ in terms if letter)
    offset = sum(int(number) for *_, number in terms if number)
    letters = [letter for letter, _ in multiples]
    index = min(INDEX_LETTERS.intersection(letters), default=letters[-1] if letters else "")
    return Position(index, offset, () if multiples == ((index, 1),) else multiples)


@lru_cache(maxsize=1024)
def positions(script: str) -> tuple[Position, ...] | None:
    """The positions that a subscript could be: i, i+1, n+1-i, ij, i,j, and i1 or 2i, which are two."""
    is_one = script.isdigit() or "+" in script or "-" in script
    pieces = script.split(",") if "," in script else [script] if is_one else _PIECE.findall(script)
    found = tuple(filter(None, map(position, pieces)))
    return found if len(found) == len(pieces) <= 2 else None

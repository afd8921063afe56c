"""The comments `derive: given …` and `derive: ignore`, and what each applies to.

An `ignore` after mathematics on its line covers that line. On a line of its own it covers the next formula with a
relation in it or, inside a display, the next row.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from derive.errors import InputError
from derive.notes.sources import Excerpt

_DIRECTIVE = re.compile(r"(?is)[\s%]*derive\s*:\s*(\w*)\s*(.*)")
_RELATION = re.compile(r"=|\\approx|\\[lg]e|[<>]")
_REST_OF_LINE, _NEXT_LINE = re.compile(r"[^\n]*"), re.compile(r"\s*[^\n]*")


class _Ignore(NamedTuple):
    """The line that a comment covers, in the page's offsets."""

    start: int
    end: int
    trailing: bool


class Directives:
    def __init__(self, page: Excerpt, visible: str, comments: Iterable[tuple[int, int]]) -> None:
        self.page, self.visible = page, visible
        self.ignores: list[_Ignore] = []
        self.used = 0
        """How many of the ignores have found their formula."""
        self.declarations: list[tuple[int, int]] = []
        for found in filter(None, (_DIRECTIVE.fullmatch(page.text, *span) for span in comments)):
            if found[1].lower() == "ignore":
                self.ignores.append(self._ignore(*found.span()))
            elif found[1].lower() == "given" and found[2]:
                self.declarations.append(found.span(2))
            else:
                place = page.place(found.start())
                raise InputError(f"{place.file}:{place.line}: expected 'derive: given DECLARATION' or 'derive: ignore'")
        self.declarations.reverse()

    def _ignore(self, start: int, end: int) -> _Ignore:
        line_start = self.visible.rfind("\n", 0, start) + 1
        trailing = bool(self.visible[line_start:start].strip(" \t>"))
        covered = (_REST_OF_LINE if trailing else _NEXT_LINE).match(self.visible, end)
        assert covered
        return _Ignore(line_start if trailing else start, covered.end(), trailing)

    def given_before(self, offset: int) -> list[Excerpt]:
        """Takes the declarations that stand before `offset`."""
        found = []
        while self.declarations and self.declarations[-1][0] < offset:
            found.append(self.page.part(*self.declarations.pop()))
        return found

    def ignored(self, start: int, end: int) -> tuple[range, ...]:
        """The parts of the next formula that are to be ignored, as offsets in the file."""
        spans = []
        reached = bisect_left(self.ignores, (end,))
        for k in range(max(0, self.used - 1), reached):
            first, last, trailing = self.ignores[k]
            if first > start and "=" in self.visible[first : min(last, end)]:
                spans.append((first, min(last, end)))
            elif start < last or (k >= self.used and not trailing):
                spans.append((start, end))
        if _RELATION.search(self.visible, start, end):
            self.used = reached
        offsets = self.page.offsets
        return tuple(range(offsets[first], offsets[last - 1] + 1) for first, last in spans)

"""Lays out a table with a few sentences under it, as terminal text or as HTML. What it says is up to the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from unicodedata import combining, east_asian_width


@dataclass(frozen=True)
class Table:
    """Rows of text. The first row is the header, and the first column labels the rows."""

    rows: Sequence[Sequence[str]]
    sentences: Sequence[str] = ()

    def text(self) -> str:
        widths = [max(map(_width, column)) for column in zip(*self.rows, strict=True)]
        lines = []
        for row in self.rows:
            gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
            cells = [row[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))]
            lines.append("  ".join(cells).rstrip())
        return "\n".join([*lines, *self.sentences])

    def html(self) -> str:
        def line(row: Sequence[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

        body = "".join(line(row, "td") for row in self.rows[1:])
        sentences = "".join(f"<p>{escape(sentence)}</p>" for sentence in self.sentences)
        return f"<table><thead>{line(self.rows[0], 'th')}</thead><tbody>{body}</tbody></table>{sentences}"


class Displayed:
    """A result that shows itself as its `table`, at the prompt and in a notebook."""

    def table(self) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()


def _width(text: str) -> int:
    """The columns that a terminal gives the text: Hangul takes two for each syllable."""
    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)

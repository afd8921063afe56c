"""Writes an outline as plain text for a terminal, with each reason beside its line where there is room."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

from derive.render.outline import Display, Grid, Item, Line, Outline, Prose
from derive.render.plain import PLAIN
from derive.render.wording import Maths, Words, as_plain
from derive.steps import Listing, Typeset

_MARGIN = "    "


def terminal(outline: Outline, width: int) -> str:
    pieces = []
    for chapter in outline.chapters:
        pieces += _heading(chapter.title, "=", width)
        for part in chapter.parts:
            pieces += _heading(part.title, "-", width)
            pieces += [text for item in part.items if (text := "\n".join(_item(item, width)))]
    return re.sub(" +$", "", "\n\n".join(pieces), flags=re.MULTILINE)


def _heading(title: Words, rule: str, width: int) -> list[str]:
    lines = _paragraph(title, width)
    return ["\n".join([*lines, rule * max(map(cell_len, lines))])] if title else []


def _item(item: Item, width: int) -> Iterator[str]:
    match item:
        case Prose(words):
            yield from _paragraph(words, width)
        case Display():
            yield from _display(item, width)
        case Listing(source):
            yield from (_MARGIN + line for line in source.rstrip().split("\n"))
        case Typeset(source):
            yield _MARGIN + source
        case Grid():
            yield from _table(item, width)


def _paragraph(words: Words, width: int) -> list[str]:
    """A short formula is not broken."""
    glued = "".join(
        run.plain.replace(" ", "\0") if isinstance(run, Maths) and len(run.plain) < width / 2 else as_plain((run,))
        for run in words
    )
    return _filled([word.replace("\0", " ") for word in glued.split(" ")], width)


def _filled(words: Sequence[str], width: int) -> list[str]:
    lines = [words[0]]
    for word in words[1:]:
        if cell_len(f"{lines[-1]} {word}") > width:
            lines.append(word)
        else:
            lines[-1] += f" {word}"
    return lines


def _display(display: Display, width: int) -> Iterator[str]:
    blocks = [pair for chain in display.chains for pair in _chain(chain, width - len(_MARGIN))]
    notes = [
        " ".join(filter(None, [as_plain(line.reason), f"({line.number})" * bool(line.number)])) for line, _ in blocks
    ]
    ends = [cell_len(rows[-1]) for _, rows in blocks]
    room = width - len(_MARGIN) - 4
    column = max((end for end, note in zip(ends, notes, strict=True) if end + cell_len(note) <= room), default=0)
    for (_, rows), note, end in zip(blocks, notes, ends, strict=True):
        yield from (_MARGIN + row for row in rows[:-1])
        place = min(max(column, end), room - cell_len(note))
        if place >= end:
            yield f"{_MARGIN}{rows[-1]}{' ' * (place - end + 4)}{note}"
        else:
            yield _MARGIN + rows[-1]
            yield from (" " * (width - cell_len(text)) + text for text in _filled(note.split(), room) if note)


def _chain(chain: Sequence[Line], width: int) -> Iterator[tuple[Line, list[str]]]:
    first = PLAIN.sides(chain[0].statement)[0]
    hangs = len(chain) > 1 and cell_len(first) > width / 4
    margin = " " * (2 if hangs else min(cell_len(first), width // 4) + 1)
    for line in chain:
        _, sign, right = PLAIN.sides(line.statement)
        start = margin if line.continues or hangs else f"{first} "
        rows = [first] * (hangs and not line.continues) + [f"{start}{sign} {right}"]
        yield line, [piece for row in rows for piece in _broken(row, margin + "    ", width)]


def _broken(row: str, indent: str, width: int) -> list[str]:
    """Before the last sign that fits, of those that are inside the fewest brackets."""
    if cell_len(row) <= width:
        return [row]
    places = [
        (sum(map(row[: sign.start()].count, "([")) - sum(map(row[: sign.start()].count, ")]")), -sign.start())
        for sign in re.finditer(r" [−+=/] |(?<=;) |(?<=[\])]) (?=[\[(])", row)
        if width / 3 + len(indent) / 2 < cell_len(row[: sign.start()]) <= width
    ]
    if not places:
        return [row]
    place = -min(places)[1]
    return [row[:place], *_broken(indent + row[place + 1 :], indent, width)]


def _table(grid: Grid, width: int) -> Iterator[str]:
    rows = [grid.header, *grid.rows]
    limit = width
    while True:
        cells = [[_paragraph(cell, limit) for cell in row] for row in rows]
        widths = [max(cell_len(line) for cell in column for line in cell) for column in zip(*cells, strict=True)]
        if sum(widths) + 2 * len(widths) + len(_MARGIN) <= width or limit <= 12:
            break
        limit = min(limit, max(widths)) - 2
    yield from [*_paragraph(grid.caption, width), ""] if grid.caption else ()
    for place, row in enumerate(cells):
        for line in zip_longest(*row, fillvalue=""):
            spaces = [" " * (wide - cell_len(text)) for text, wide in zip(line, widths, strict=True)]
            columns = zip(line, spaces, grid.numeric, strict=True)
            yield _MARGIN + "  ".join(space + text if right else text + space for text, space, right in columns)
        if not place:
            yield _MARGIN + "  ".join("─" * wide for wide in widths)

"""Writes an outline as plain text for a terminal, with each reason beside its line where there is room."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import cell_len

from derive.render.listings import filled_lines
from derive.render.outline import Display, Grid, Item, Outline, Prose
from derive.render.plain import PLAIN, PlainPrinter
from derive.render.printer import Piece
from derive.render.wording import Maths, Words, as_plain
from derive.steps import Listing
from derive.terms import Matrix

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
        case Grid():
            yield from _table(item, width)


def _paragraph(words: Words, width: int) -> list[str]:
    """A short formula is not broken."""
    glued = "".join(
        run.plain.replace(" ", "\0") if isinstance(run, Maths) and len(run.plain) < width / 2 else as_plain((run,))
        for run in words
    )
    return filled_lines([word.replace("\0", " ") for word in glued.split(" ")], width)


def _display(display: Display, width: int) -> Iterator[str]:
    width -= len(_MARGIN)
    lines, room = display.lines, width - 4
    texts = [*_formulas(display, width)]
    notes = [f"{as_plain(line.reason)} {f'({line.number})' * bool(line.number)}".strip() for line in lines]
    ends = [max(map(cell_len, rows[-1])) for rows in texts]
    column = max((end for end, note in zip(ends, notes, strict=True) if end + cell_len(note) <= room), default=0)
    for place, (line, rows, note, end) in enumerate(zip(lines, texts, notes, ends, strict=True)):
        # Matrices need air, and so does a new train of thought.
        if place and (len(rows[0]) + len(texts[place - 1][-1]) > 2 or line.apart):
            yield ""
        start, last = min(max(column, end), room - cell_len(note)), rows[-1]
        if start >= end:
            middle = last[len(last) // 2]
            last[len(last) // 2] = middle + " " * (start + 4 - cell_len(middle)) + note
        elif note:
            last += [" " * (width - cell_len(text)) + text for text in filled_lines(note.split(), room)]
        yield from (_MARGIN + text for row in rows for text in row)


def _formulas(display: Display, width: int) -> Iterator[list[list[str]]]:
    """Each line as its rows, and each row as lines of text. The signs are aligned where that leaves room."""
    sides = [_STACKING.sides(line.statement) if line.statement else line.sides for line in display.lines]
    lefts = [0 if line.continues else _width(left) for line, (left, _, _) in zip(display.lines, sides, strict=True)]
    rights = max(_width(right) for _, _, right in sides)
    aligned = max(lefts) <= width / 5 or max(lefts) + rights <= width * 0.7
    margin = max(lefts) + 1 if aligned else 2
    for place, (line, (left, sign, right)) in enumerate(zip(display.lines, sides, strict=True)):
        leads = any(later.continues for later in display.lines[place + 1 : place + 2])
        if line.continues:
            rows = [f"{' ' * margin}{sign} {right}"]
        elif leads and not aligned:
            rows = [left, f"{' ' * margin}{sign} {right}"]
        else:
            rows = [f"{' ' * (margin - 1 - lefts[place]) * aligned}{left} {sign} {right}"]
        yield [_stacked(piece) for row in rows for piece in _broken(row, " " * (margin + 4), width)]


class _Stacking(PlainPrinter):
    """Marks out a matrix with control characters, for `_stacked` to draw. Its cells are printed on one line."""

    def matrix(self, term: Matrix) -> Piece:
        if len(term.rows) == 1:
            return PLAIN.matrix(term)
        cells = "\x1e".join("\x1f".join(PLAIN(cell) for cell in row) for row in term.rows)
        return Piece("\x02" + cells.replace(" ", "\0") + "\x02")


_STACKING = _Stacking()


def _stacked(row: str) -> list[str]:
    blocks = [_drawn(text) if place % 2 else [text] for place, text in enumerate(row.split("\x02"))]
    for matrix, after in zip(blocks[1::2], blocks[2::2], strict=True):
        exponent = after[0].removesuffix(after[0].lstrip("⁻¹²³ᵀ"))
        after[0] = after[0].removeprefix(exponent)
        matrix[:] = [matrix[0] + exponent, *[line + " " * len(exponent) for line in matrix[1:]]]
    height = max(map(len, blocks))
    lines = [""] * height
    for block in blocks:
        blank = [" " * cell_len(block[0])] * ((height - len(block)) // 2)
        lines = [line + piece for line, piece in zip(lines, [*blank, *block, *blank], strict=True)]
    return lines


def _drawn(marked: str) -> list[str]:
    """An odd number of lines, so that the formula round it has a middle one."""
    rows = [row.replace("\0", " ").split("\x1f") for row in marked.split("\x1e")]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if len(rows) % 2 == 0:
        rows = [spaced for row in rows for spaced in ([""] * len(row), row)][1:]
    texts = [
        "  ".join(cell.center(wide + len(cell) - cell_len(cell)) for cell, wide in zip(row, widths, strict=True))
        for row in rows
    ]
    return [f"⎡{texts[0]}⎤", *[f"⎢{text}⎥" for text in texts[1:-1]], f"⎣{texts[-1]}⎦"]


def _width(row: str) -> int:
    return cell_len(_stacked(row)[0])


def _broken(row: str, indent: str, width: int) -> list[str]:
    """Before the last sign that fits, of those that are inside the fewest brackets."""
    if _width(row) <= width:
        return [row]
    starts = [row[: sign.start()] for sign in re.finditer(r" [−+=/] |(?<=[\x02)]) (?=[\x02(])", row)]
    fitting = [start for start in starts if len(indent) + 8 < _width(start) <= width]
    if not fitting:
        return [row]
    start = min(reversed(fitting), key=lambda text: text.count("(") - text.count(")") + 2 * (_width(text) < width / 3))
    return [start, *_broken(indent + row[len(start) + 1 :], indent, width)]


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
        if not place or (grid.totals and place == len(cells) - 2):
            yield _MARGIN + "  ".join("─" * wide for wide in widths)

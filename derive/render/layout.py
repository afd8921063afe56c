"""Fits a display to a width: where its lines break, and where each reason goes so that it touches no formula.

Every arrangement has a cost in ugliness, and the cheapest that fits wins. Lengths are in ems of the body text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from derive.render.breaking import INDENT, broken
from derive.render.measure import longest_word, measure, words_height, words_width
from derive.render.outline import Display, Line
from derive.render.wording import Words

SMALL, SMALLER, SMALLEST, TINY = 0.93, 0.85, 0.8, 0.69
"""The widths of LaTeX's smaller types, at their widest in any standard class."""
SCALES = {1.0: 0.0, SMALL: 3.0, SMALLER: 7.0, SMALLEST: 14.0, TINY: 30.0}
"""The sizes of type that a display may be set in, each with its cost."""
LEADING = 1.22
_GAP, _NUMBER = 1.6, 2.6
_REASON_COLUMNS = (15.0, 12.0, 9.5, 7.0)


@dataclass(frozen=True)
class Page:
    """`reason_size` is that of the type of reasons. Only TeX can tuck one in beside a short line of a wide display."""

    width: float
    height: float = 40.0
    """No line should be taller."""
    reason_size: float = SMALL
    wraps_reasons: bool = True
    is_tex: bool = True

    def reasons_at(self, scale: float) -> float:
        """Their size beside formulas at that scale. Beside small formulas they are no smaller still."""
        return self.reason_size if scale == 1 else 1.0


@dataclass(frozen=True)
class Row:
    """`left` and `right` meet at the point of alignment. The last row of a line has its `reason` and `number`."""

    left: str
    right: str
    reason: Words = ()
    number: int = 0
    label: str = ""
    ends_line: bool = False
    spaced: bool = False
    """Has extra space after it."""
    below: bool = False
    """Its reason is on a row of its own."""


@dataclass(frozen=True)
class Arrangement:
    """Reasons have a column of their own unless it is `crowded`. They wrap at `reason_width`, before scaling."""

    rows: tuple[Row, ...]
    reason_width: float = 0.0
    crowded: bool = False
    scale: float = 1.0
    cost: float = 0.0

    def height(self, page: Page) -> float:
        total, size = 0.0, page.reasons_at(self.scale)
        for row in self.rows:
            left, right = measure(row.left), measure(row.right)
            formula = max(left.height, right.height, 0.7 * LEADING) + max(left.depth, right.depth, 0.3 * LEADING)
            reason = words_height(row.reason, self.reason_width / size + 0.01, LEADING) * size if row.reason else 0.0
            total += 0.6 + 0.65 * row.spaced + (formula + reason + 0.6 if row.below else max(formula, reason))
        return total * self.scale


def arrange(display: Display, page: Page) -> list[Arrangement]:
    """One arrangement for the whole display, or several where its chains are better off apart."""
    chains, whole = display.chains, _best(display.lines, page)
    if len(chains) == 1 or whole.cost < 1:
        return [whole]
    groups, arranged = [chains[0]], [_best(chains[0], page)]
    for chain in chains[1:]:
        together, alone = _best(groups[-1] + chain, page), _best(chain, page)
        if together.cost <= arranged[-1].cost + alone.cost + 0.9:
            groups[-1], arranged[-1] = groups[-1] + chain, together
        else:
            groups.append(chain)
            arranged.append(alone)
    return arranged


def _best(lines: Sequence[Line], page: Page) -> Arrangement:
    best = None
    for scale, price in SCALES.items():
        if best and best.cost <= price:
            break
        for choice in _choices(lines, page, scale):
            cost = choice.cost + price * (1 + len(lines) / 8) + 4 * max(0.0, _tallest_line(choice, page) - page.height)
            if best is None or cost < best.cost:
                best = replace(choice, cost=cost)
            if not choice.cost:
                break
    if best:
        return best
    rows, _ = _rows(lines, float("inf"), hanging=True) or ((), 0)
    return Arrangement(rows, page.width - INDENT - _NUMBER - 2, True, min(SCALES), 1000.0)


def _tallest_line(arrangement: Arrangement, page: Page) -> float:
    ends = [place for place, row in enumerate(arrangement.rows, 1) if row.ends_line]
    lines = (arrangement.rows[start:end] for start, end in pairwise([0, *ends]))
    return max(replace(arrangement, rows=rows).height(page) for rows in lines)


def _choices(lines: Sequence[Line], page: Page, scale: float) -> Iterator[Arrangement]:
    room = (page.width - 0.3 - _NUMBER * any(line.number for line in lines)) / scale
    # Exponents shrink less than the type that they are in.
    room *= 1 if scale == 1 else 0.96
    reasons = [line.reason for line in lines if line.reason]
    widths = [words_width(reason) * page.reasons_at(scale) for reason in reasons]
    natural = max(widths, default=0.0)
    narrowest = max(map(longest_word, reasons), default=0.0) * page.reasons_at(scale)
    columns = [natural, *[each for each in _REASON_COLUMNS if narrowest <= each < natural and page.wraps_reasons]]
    for column in columns:
        wrapping = sum(0.45 * (width // column) ** 1.5 for width in widths if width > column)
        for hanging in (False, True):
            if found := _rows(lines, room - (column + _GAP if reasons else 0), hanging):
                yield Arrangement(found[0], column, False, scale, found[1] + wrapping)
    for hanging in (False, True) if reasons else ():
        if found := _rows(lines, room - 1, hanging):
            yield _without_column(*found, page, scale)


def _without_column(rows: Sequence[Row], cost: float, page: Page, scale: float) -> Arrangement:
    """Reasons end where the widest formula does. Each is beside its line if that is short, and otherwise below it."""
    # Measures err on the large side, and here that is the unsafe one.
    edge = 0.92 * max(measure(row.right).width for row in rows)

    def placed(row: Row) -> Row:
        needed = measure(row.right).width + _GAP + words_width(row.reason) * page.reasons_at(scale)
        return replace(row, below=bool(row.reason) and (needed > edge or not page.is_tex))

    rows = tuple(map(placed, rows))
    return Arrangement(rows, max(edge, 12.0), True, scale, cost + 1.0 + 1.3 * sum(row.below for row in rows))


def _rows(lines: Sequence[Line], room: float, hanging: bool) -> tuple[tuple[Row, ...], float] | None:
    """Aligned at the signs, or else `hanging`: flush left, with a chain's first side on a row of its own."""
    margin = 0.0 if hanging else max(measure(line.sides[0]).width for line in lines if not line.continues)
    rows: list[Row] = []
    cost = 0.3 * hanging
    for line, following in zip_longest(lines, lines[1:]):
        left, sign, right = line.sides
        leads = following is not None and following.continues
        if not hanging:
            pieces = [("" if line.continues else left, f"{sign} {right}")]
        elif line.continues or leads or (left and measure(f"{left} {sign} {right}").width > room - 0.4):
            pieces = [("", left)] * (not line.continues) + [("", rf"\quad {sign} {right}")]
        else:
            pieces = [("", f"{left} {sign} {right}")]
        for before, after in pieces:
            found = broken(after, round(room - margin - 0.3, 1))
            if found is None:
                return None
            rows += _indented(before, found.lines)
            cost += found.cost
        cost += (0.6 if measure(left).width > 4 else 2.5) * (len(pieces) - 1)
        spaced = following is not None and following.apart
        rows[-1] = Row(rows[-1].left, rows[-1].right, line.reason, line.number, line.label, True, spaced)
    return tuple(rows), cost


def _indented(left: str, lines: Sequence[str]) -> list[Row]:
    return [Row(left, lines[0]), *[Row("", rf"\qquad {line}") for line in lines[1:]]]

"""Sets out the data of an example: what is given, and the table of sums."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from math import ceil

from derive import terms as t
from derive.examples.inputs import Inputs
from derive.examples.numerals import as_decimal, is_unwieldy, literal, numbers_in, rounded, together
from derive.examples.page import Page
from derive.examples.sample import Sample
from derive.kernel import unfold
from derive.rules.rule import size
from derive.steps import Premise, Table, Value, phrase
from derive.terms import ONE, SCALAR, Definition, Relation, Sym, Term

_WIDEST_TABLE = 72
_DIGITS = 6
"""Of a long fraction in a table, or a value that no fraction gives."""


def listed_columns(inputs: Inputs) -> list[t.Entry]:
    """The data that the formulas take point by point, as they write it. It goes in a table."""
    derivation = inputs.derivation
    written = [derivation.loss, *[d.body for d in derivation.context.definitions], *inputs.terms]
    entries = [part for term in written if term for part in term.walk() if isinstance(part, t.Entry)]
    styles = {entry.base: entry.style for entry in reversed(entries) if entry.shape == SCALAR}
    if not all(symbol in styles and symbol.shape.cols == ONE for symbol in inputs.columns):
        return []
    index = t.fresh_index(inputs.symbols)
    return [t.Entry(symbol, (index,), "sup" if styles[symbol] == "sup" else "sub") for symbol in inputs.columns]


def state_givens(page: Page, inputs: Inputs, key: str, *opening: Premise, **values: Value) -> None:
    """Says `key`.points, .matrices or .numbers. The lines of `opening` follow, and every value that no table gives."""
    sample, columns = page.sample, listed_columns(inputs)
    others = [symbol for symbol in sample.values if symbol not in [column.base for column in columns]]
    others.sort(key=lambda symbol: symbol.name if symbol.shape == SCALAR else "")
    numbers = together(Relation(s, "=", number(sample, s)) for s in others if s.shape == SCALAR)
    matrices = [symbol for symbol in others if symbol.shape != SCALAR]
    if columns and inputs.count is not None:
        page.say(f"{key}.points", count=sample.length(inputs.count), **values)
    else:
        page.say(f"{key}.matrices" if matrices else f"{key}.numbers", numbers=numbers, **values)
    if numbers and (columns or matrices):
        page.say("example.take", numbers=numbers)
    if inputs.design is not None and inputs.needs_ones and (sample.values[inputs.design][:, 0] == 1).all():
        page.say("example.ones", matrix=inputs.design)
    if inputs.derivation.update is not None:
        page.say("example.next")
    page.write(*opening)
    for symbol in matrices:
        value = sample.values[symbol]
        as_row = value.shape[1] == 1 and len(value) > 2
        written = literal(value.T if as_row else value, sample.in_decimals)
        page.write(Premise("definition", Definition(symbol, t.Transpose(written) if as_row else written)))


def number(sample: Sample, term: Term, decimal: bool = False) -> Term:
    """A rational value, with decimals that end written as such if the data has them, or if asked."""
    return literal(sample.numbers(term), decimal or sample.in_decimals)


def list_data(page: Page, inputs: Inputs) -> None:
    """A row for each column of the data, as an exercise prints it. Data that is given as matrices has no table."""
    if columns := listed_columns(inputs):
        rows = [(column, *map(as_decimal, page.sample.numbers(column.base).flat)) for column in columns]
        page.write(Table(None, (columns[0].indices[0], *range(1, len(rows[0]))), tuple(rows)))


def sums_table(page: Page, columns: Sequence[t.Entry], sums: Sequence[t.Sum]) -> None:
    """A row for each point, and a last row of totals. A deviation such as xᵢ − x̄ gets a column before its products.

    Columns that one table could not hold are shared evenly among several.
    """
    sample, (index,) = page.sample, columns[0].indices
    assert isinstance(index, Sym)
    count = t.count(columns[0].base.shape.rows)
    bodies = [t.substitute(each.body, {each.index: index}) for each in sums if each.upper == count]
    factors = [part for body in bodies for part in _brackets(body) if index in part.free]
    header = list({term.latex(): term for term in (*columns, *factors, *bodies)}.values())
    totals = [t.Sum(unfold(term, sample.context), index, t.UNITY, count) for term in header]
    values = [sample(t.Matrix(tuple((part,) for part in (*sample.summands(each), each)))) for each in totals]
    cells = [
        [rounded(cell, _DIGITS) if is_unwieldy(column) else as_decimal(cell) for cell in numbers_in(column).flat]
        for column in values
    ]
    if any(map(is_unwieldy, values)):
        page.say("example.rounded", digits=_DIGITS)
    labels: list[Value] = [*range(1, len(cells[0])), phrase("example.total")]
    widths = [
        max(size(term), *[len(str(cell)) for cell in column]) + 2 for term, column in zip(header, cells, strict=True)
    ]
    room = sum(widths) / ceil(sum(widths) / _WIDEST_TABLE)
    places = [int((end - width / 2) // room) for end, width in zip(accumulate(widths), widths, strict=True)]
    for _, part in groupby(range(len(header)), places.__getitem__):
        names, numbers = zip(*[(header[at], cells[at]) for at in part], strict=True)
        page.write(Table(None, (index, *names), tuple(zip(labels, *numbers, strict=True)), totals=True))


def _brackets(body: Term) -> list[Term]:
    factors = body.factors if isinstance(body, t.Mul) else (body,)
    bases = [factor.base if isinstance(factor, t.Pow) else factor for factor in factors]
    return [base for base in bases if isinstance(base, t.Add | t.Entry) and base.shape == SCALAR]

"""Sets out the data of an example: what is given, and the table of sums."""

from collections.abc import Sequence

from derive import terms as t
from derive.examples.inputs import Inputs
from derive.examples.numerals import as_decimal, is_irrational, literal, numbers_in, rounded, together
from derive.examples.page import Page
from derive.examples.sample import Sample
from derive.kernel import unfold
from derive.rules.rule import size
from derive.steps import Premise, Table, Value, phrase
from derive.terms import ONE, SCALAR, Definition, Relation, Sym, Term

_LONGEST_SUMMAND = 12
ROUNDED_DIGITS = 6
"""Of a logarithm, a sine or any other value that no fraction gives."""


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


def data_table(sample: Sample, columns: Sequence[t.Entry]) -> Table:
    """A row for each column of the data, as an exercise prints it."""
    rows = [(column, *[_cell(sample, value) for value in _down(sample, column)]) for column in columns]
    return Table(None, (columns[0].indices[0], *range(1, len(rows[0]))), tuple(rows))


def tabulate(page: Page, inputs: Inputs, sums: Sequence[t.Sum], again: bool = False) -> None:
    """Data that is given as matrices has no table, and summands too long to head a column are left to the reader."""
    if any(size(each.body) > _LONGEST_SUMMAND for each in sums):
        sums = ()
    if (columns := listed_columns(inputs)) and (sums or not again):
        page.say("example.further-sums" if again else "example.sums" if sums else "example.data")
        page.write(_sums_table(page.sample, columns, sums) if sums else data_table(page.sample, columns))


def _sums_table(sample: Sample, columns: Sequence[t.Entry], sums: Sequence[t.Sum]) -> Table:
    """A row for each point, and a last row of totals. A deviation such as xᵢ − x̄ gets a column before its products."""
    (index,) = columns[0].indices
    assert isinstance(index, Sym)
    count = t.count(columns[0].base.shape.rows)
    bodies = [t.substitute(each.body, {each.index: index}) for each in sums if each.upper == count]
    factors = [part for body in bodies for part in _brackets(body) if index in part.free]
    header = list({_spelling(term): term for term in (*columns, *factors, *bodies)}.values())
    cells = [[*_down(sample, term, index, count), sample(t.Sum(term, index, t.UNITY, count))] for term in header]
    labels: list[Value] = [*range(1, len(cells[0])), phrase("example.total")]
    rows = zip(labels, *[[_cell(sample, value) for value in column] for column in cells], strict=True)
    return Table(None, (index, *header), tuple(rows), totals=True)


def _spelling(term: Term) -> str:
    return term.latex()


def _brackets(body: Term) -> list[Term]:
    factors = body.factors if isinstance(body, t.Mul) else (body,)
    bases = [factor.base if isinstance(factor, t.Pow) else factor for factor in factors]
    return [base for base in bases if isinstance(base, t.Add | t.Entry) and base.shape == SCALAR]


def _down(sample: Sample, term: Term, index: Term | None = None, count: Term | None = None) -> list[Term]:
    """The value at each point."""
    if index is None or count is None:
        assert isinstance(term, t.Entry)
        index, count = term.indices[0], t.count(term.base.shape.rows)
    unfolded, points = unfold(term, sample.context), range(1, int(sample.numbers(count)[0, 0]) + 1)
    values = sample(t.Matrix(tuple((t.substitute(unfolded, {index: t.num(k)}),) for k in points)))
    return list(values.parts) if isinstance(values, t.Matrix) else [values]


def _cell(sample: Sample, value: Term) -> Term:
    """Decimals keep a row low where they end; the fractions of a column all end or none does."""
    exact = numbers_in(value)[0, 0]
    return rounded(exact, ROUNDED_DIGITS) if is_irrational(value) else as_decimal(exact)

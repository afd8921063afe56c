"""Puts numbers into one formula, line by line, and sets out the sums that it needs. Their order is left to `worked`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from derive import terms as t
from derive.examples.givens import list_data, listed_columns, number, sums_table
from derive.examples.inputs import Inputs
from derive.examples.numerals import as_decimal, exact, is_unwieldy, numbers_in, rounded_each
from derive.examples.page import Page
from derive.examples.sample import Sample
from derive.kernel import NoValue
from derive.rules.rule import size
from derive.steps import Premise, Table, phrase
from derive.terms import SCALAR, Relation, Sym, Term

_MOST_ADDED = 8
"""A sum of more values than this is not written out."""
_LONGEST_SUMMAND = 14


def add_up(page: Page, inputs: Inputs, sums: Sequence[t.Sum], key: str) -> None:
    """In a table after the text `key`. A summand too long to head a column gets a line instead."""
    columns = listed_columns(inputs)
    short = [each for each in sums if columns and size(each.body) <= _LONGEST_SUMMAND]
    if short:
        page.say(key)
        sums_table(page, columns, short)
    elif not any(isinstance(block, Table) for block in page.done().blocks):
        list_data(page, inputs)
    if long := [each for each in dict.fromkeys(sums) if each not in short]:
        page.say("example.add-up")
        for each in long:
            work_out(page, each, each, bool(columns))


def work_out(page: Page, name: Term, formula: Term, decimal: bool = False) -> None:
    """`decimal` writes numbers as a table of the data does."""
    sample = page.sample
    if is_unwieldy(value := sample(formula)):
        for side in (*_rounded_working(sample, formula), rounded_each(numbers_in(value))):
            page.write(Premise("assumption", Relation(name, "=", side), phrase("example.reason.rounded")))
        return
    links: list[tuple[Term, str]] = [(formula, "formula")]
    if isinstance(formula, t.Mean) or (isinstance(formula, t.Sum) and name == formula):
        parts = sample.summands(formula)
        parts = parts if len(parts) <= _MOST_ADDED else [t.add(*parts)]
        count = number(sample, formula.upper) if isinstance(formula, t.Mean) else t.UNITY
        last, rule = t.div(t.add(*parts), count), "mean" if isinstance(formula, t.Mean) else "numbers"
    else:
        parts, last, rule = list(looked_up(formula)), formula, "total" if isinstance(formula, t.Sum) else "numbers"
    if not any(is_unwieldy(sample(part)) for part in parts):
        values = {part: number(sample, part, decimal) for part in parts}
        if squares := {part: found for part in parts if (found := _as_squares(sample, part))}:
            links.append((t.substitute(last, values | squares), rule))
        links.append((t.substitute(last, values), "arithmetic" if squares else rule))
    page.equalities(name, *links, (number(sample, formula, decimal), "arithmetic"))


def _rounded_working(sample: Sample, formula: Term) -> list[Term]:
    """The formula with rounded numbers, unless so many digits cancel that a reader would get another answer."""
    values = {part: rounded_each(sample.numbers(part)) for part in looked_up(formula)}
    if len(values) > 1 and formula.shape == SCALAR:
        with suppress(NoValue):
            working, true = t.substitute(formula, values), sample.numbers(formula)[0, 0]
            return [working] if abs(sample.numbers(working)[0, 0] - true) <= abs(true) / 2000 else []
    return []


def _as_squares(sample: Sample, term: Term) -> Term | None:
    """‖r‖², or rᵀWr with a diagonal W, entry by entry."""
    match term:
        case t.Pow(t.Norm(vector), exponent) if exponent == t.num(2):
            middle = None
        case t.Mul((t.Transpose(vector), *between, other)) if vector == other and term.shape == SCALAR:
            middle = t.mul(*between) if between else None
        case _:
            return None
    cells = sample.numbers(vector).ravel()
    weights = exact(np.eye(len(cells), dtype=int)) if middle is None else sample.numbers(middle)
    if (
        len(cells) > _MOST_ADDED
        or not np.array_equal(weights, np.diag(weights.diagonal()))
        or len(weights) != len(cells)
    ):
        return None
    spelled = as_decimal if sample.in_decimals else t.num
    return t.add(*[t.mul(t.num(weights[k, k]), t.power(spelled(cell), 2)) for k, cell in enumerate(cells)])


def looked_up(term: Term) -> Iterator[Term]:
    """The parts whose values a reader takes from the table or an earlier line, or finds by a product of matrices."""
    whole = term.base if isinstance(term, t.Pow) and isinstance(term.base, t.Norm) else term
    is_product = isinstance(whole, t.Mul | t.Norm) and any(each.letters for part in whole.parts for each in part.shape)
    if is_product or isinstance(term, Sym | t.Entry | t.Binder | t.Apply | t.Derivative | t.Identity | t.Ones):
        yield term
    else:
        for part in term.parts:
            yield from looked_up(part)

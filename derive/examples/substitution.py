"""Puts numbers into the formulas of a derivation, one name after another, with a table wherever sums are needed."""

from collections.abc import Iterator

from derive import terms as t
from derive.examples.givens import listed_columns, number, tabulate
from derive.examples.inputs import Inputs
from derive.examples.numerals import is_irrational, numbers_in, rounded_each
from derive.examples.page import Page
from derive.examples.results import formulas, named_parts, sums_in
from derive.steps import Premise, phrase
from derive.terms import Relation, Sym, Term

_MOST_ADDED = 8
"""A mean of more values than this is written as their total over the count."""


def put_in(page: Page, inputs: Inputs) -> None:
    """The page's context must define the names of the results."""
    context, found = page.sample.context, formulas(inputs.derivation)
    pending = dict(named_parts([formula for _, formula in found], context)) | dict(found)
    means = [name for name in pending if isinstance(name, t.Mean) and len(named_parts([name], context)) == 1]
    decimal = bool(listed_columns(inputs))
    if means:
        page.say("example.means" if means[1:] else "example.mean")
    for mean in means:
        _work_out(page, mean, pending.pop(mean), decimal)
    tabulated: list[t.Sum] | None = None
    while pending:
        name, formula = next(iter(pending.items()))
        if tabulated is None or any(each not in tabulated for each in sums_in([formula])):
            ready = [
                each
                for each in sums_in(list(pending.values()))
                if pending.keys().isdisjoint(dict(named_parts([each], context)))
            ]
            new = [each for each in ready if each not in (tabulated or ())]
            if new or tabulated is None:
                tabulate(page, inputs, new, again=tabulated is not None)
                page.say("example.put-in")
            tabulated = [*(tabulated or ()), *new]
        _work_out(page, name, pending.pop(name), decimal)


def _work_out(page: Page, name: Term, formula: Term, decimal: bool) -> None:
    """`decimal` writes numbers as a table of the data does."""
    sample = page.sample
    if is_irrational(value := sample(formula)):
        statement = Relation(name, "=", rounded_each(numbers_in(value)))
        page.write(Premise("assumption", statement, phrase("example.reason.rounded")))
        return
    if isinstance(formula, t.Mean):
        points = range(1, int(sample.numbers(formula.upper)[0, 0]) + 1)
        parts = [t.substitute(formula.body, {formula.index: t.num(k)}) for k in points]
        parts = parts if len(parts) <= _MOST_ADDED else [t.add(*parts)]
        links: list[tuple[Term, str]] = [(t.Div(t.add(*parts), t.num(len(points))), "mean")]
    else:
        parts = list(_looked_up(formula))
        links = [(formula, "formula"), (formula, "total" if isinstance(formula, t.Sum) else "numbers")]
    last, rule = links.pop()
    if not any(is_irrational(sample(part)) for part in parts):
        links.append((t.substitute(last, {part: number(sample, part, decimal) for part in parts}), rule))
    page.equalities(name, *links, (number(sample, formula, decimal), "arithmetic"))


def _looked_up(term: Term) -> Iterator[Term]:
    """The parts whose values a reader takes from the table or an earlier line, or finds by a product of matrices."""
    is_long_product = isinstance(term, t.Mul | t.Norm) and any(
        size.letters for part in term.parts for size in part.shape
    )
    if is_long_product or isinstance(term, Sym | t.Entry | t.Binder | t.Apply | t.Derivative | t.Identity | t.Ones):
        yield term
    else:
        for part in term.parts:
            yield from _looked_up(part)

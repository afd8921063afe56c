from fractions import Fraction

import pytest

from derive import terms as t
from derive.errors import InputError
from derive.kernel import combine, evaluate, examples, judge, normal
from derive.reader import read_claim, read_formula


def value(formula, given=(), **values):
    read = read_formula(formula, given)
    columns = {name: t.Matrix(tuple((t.num(x),) for x in column)) for name, column in values.items()}
    return evaluate(read.term, {s: columns[s.name] for s in read.term.free if s.name in columns}, read.context)


def test_evaluates_exactly():
    slope = r"\frac{\sum (x - \bar x)(y - \bar y)}{\sum (x - \bar x)^2}"
    assert value(slope, x=[1, 2, 3, 4, 5], y=[1, 3, 4, 6, 5]) == t.num(Fraction(11, 10))


def test_the_square_of_an_interval_about_zero_is_about_zero():
    assert t.number_in(value(r"1 + (\log 5 - \log 5)^2")) == 1


@pytest.mark.parametrize(
    ("formula", "values", "cause"),
    [
        (r"\sum x_i y_i", {"x": [1, 2], "y": [1]}, "does not fit"),
        (r"\sum x_i y_i", {"x": [1, 2]}, "no value is given for y"),
        (r"1 / \bar x", {"x": [1, -1]}, "is zero"),
    ],
)
def test_says_why_there_is_no_value(formula, values, cause):
    with pytest.raises(InputError, match=cause):
        value(formula, **values)


def test_a_gradient_comes_out_in_matrix_form():
    read = read_formula(r"\nabla_w \, w^\top A w", r"A = A^\top")
    assert repr(normal(read.term, read.context)) == "2 A w"


def test_examples_meet_the_facts():
    read = read_formula("a + b", ["a > b", "b > 3"])
    points = list(examples([read.term], read.context))
    assert len(points) > 10
    assert all(t.number_in(point[t.Sym("a")]) > t.number_in(point[t.Sym("b")]) > 3 for point in points)


@pytest.mark.parametrize(
    ("conclusion", "multiplier", "premise", "status", "conditions"),
    [
        ("x = b/a", "1/a", "a x = b", "proved", ["a ≠ 0"]),
        ("x = b/a", "1", "a x = b", "unknown", []),
        ("x = -b/a", "1/a", "a x = b", "unknown", []),
        ("x = b", "1", "x > b", "unknown", []),
        ("x > b", "1", "x = b", "unknown", []),
    ],
)
def test_combinations(conclusion, multiplier, premise, status, conditions):
    (claim,), (premise,) = read_claim(conclusion).relations, read_claim(premise).relations
    verdict = combine(claim, [(read_formula(multiplier).term, premise)])
    assert (verdict.status, list(map(repr, verdict.conditions))) == (status, conditions)


def test_a_search_that_is_cut_short_tests_nothing():
    claim = read_claim(r"\sum_i \sin(2 x_i) = 2 \sum_i \sin x_i \cos x_i")
    assert judge(*claim.relations, claim.context).status == "tested"
    assert judge(*claim.relations, claim.context, effort=0.002).status == "unknown"
    assert judge(*claim.relations, claim.context, search=False).status == "unknown"

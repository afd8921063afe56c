import json
import re
from pathlib import Path
from random import Random

import pytest

from derive import terms as t
from derive.errors import InputError
from derive.reader import Reading, Unreadable, read_claim, read_formula

a, b, c, i, n = map(t.Sym, "abcin")
x_i = t.Entry(t.Sym("x", t.Shape.of("n")), (i,))


def total(body):
    return t.Sum(body, i, t.UNITY, n)


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("a - b c", t.Add((a, t.Neg(t.Mul((b, c)))))),
        ("a/a", t.Div(a, a)),
        ("a/b*c", t.Mul((t.Div(a, b), c))),
        ("-a^2", t.Neg(t.power(a, 2))),
        ("a**b**c", t.Pow(a, t.Pow(b, c))),
        ("a^10", t.power(a, 10)),
        (r"\frac12 a", t.Mul((t.Div(t.UNITY, t.num(2)), a))),
        ("a(a + b)^2", t.Mul((a, t.power(t.Add((a, b)), 2)))),
        ("f(a + b)^2", t.power(t.Apply("f", (t.Add((a, b)),)), 2)),
        (r"\sum_i x_i a + b", t.Add((total(t.Mul((x_i, a))), b))),
        (r"\sum x_i \sum x^{(i)}", t.Mul((total(x_i), total(x_i)))),
        (r"\bar x^2", t.power(t.Mean(x_i, i, t.UNITY, n), 2)),
        (r"\sum_{i=0}^{n-1} x_i", total(x_i)),
        (r"\frac{d}{da} a b + c", t.Add((t.Derivative(t.Mul((a, b)), a), c))),
        (r"\sin a b \cos c", t.Mul((t.Call("sin", t.Mul((a, b))), t.Call("cos", c)))),
        ("e^a", t.Pow(t.Const("e"), a)),
        (r"\hat{\beta_0}", t.Sym(r"\hat{\beta}_0")),
        ("beta_hat_0", t.Sym(r"\hat{\beta}_0")),
    ],
)
def test_a_formula_is_kept_as_written(text, term):
    assert read_formula(text).term == term


def test_other_readings_of_an_ambiguous_formula():
    assert read_formula(r"\sum_i a + x_i + b", reading=Reading(sums="index")).term == t.Add((total(t.Add((a, x_i))), b))
    assert read_formula(r"\sum_i a + x_i + b", reading=Reading(sums="side")).term == total(t.Add((a, x_i, b)))
    assert read_formula("a/bc", reading=Reading(slash="under")).term == t.Div(a, t.Mul((b, c)))


@pytest.mark.parametrize(
    ("text", "given", "shapes"),
    [
        (r"\|y - Xw - b 1_n\|^2", (), "X:n×p w:p×1 y:n×1"),
        (r"\|y - Xw\|_1", (), "X:n×p w:p×1 y:n×1"),
        (r"(y - Xw)^\top W (y - Xw)", (), "W:n×n X:n×p w:p×1 y:n×1"),
        (r"\|y - Xw\|^2 + \|\Gamma(w - w_0)\|^2", (), r"X:n×p \Gamma:q×p w:p×1 w_0:p×1 y:n×1"),
        (r"\frac1m \sum_i (y_i - w^\top x_i)^2", (), "w:p×1 x:m×p y:m×1"),
        (r"\sum_i (y_i - A \sin x_i - B)^2", (), "x:n×1 y:n×1"),
        (r"(X^\top X + \lambda I)^{-1} X^\top y", (), "X:n×p y:n×1"),
        (r"[1_n, Z] \beta", [r"Z \in \mathbb{R}^{n \times k}"], r"Z:n×k \beta:(k + 1)×1"),
    ],
)
def test_shapes_are_the_most_general_that_fit(text, given, shapes):
    symbols = [symbol for symbol in read_formula(text, given).term.free if symbol.shape != t.SCALAR]
    assert " ".join(f"{s.name}:{s.shape}" for s in sorted(symbols, key=lambda s: s.name)) == shapes


def test_a_head_and_the_variables_come_back_with_their_shapes():
    formula = read_formula(r"J(\theta) = \sum_j \theta_j^2 + \beta_0 \sum_i x_i", variables=["theta", "beta_0", "x_k"])
    theta, beta, entry = formula.variables
    assert formula.head == t.Apply("J", (theta,))
    assert {theta, beta, entry.base} <= formula.term.free
    assert theta.shape != t.SCALAR


def test_a_further_line_is_read_in_the_setting_of_earlier_ones():
    first = read_formula(r"\|r\|^2", [r"r := y - X w", r"X \in \mathbb{R}^{m \times d}"])
    assert read_formula("w", known=first.context).term.shape == t.Shape.of("d")


def test_an_equation_defines_a_name_unless_that_is_circular_or_a_size():
    context = read_claim(r"\sum_{i=1}^n a = c", ["c = 2a", "W = W^T", "n = 2", "a = c/2"]).context
    assert [definition.name for definition in context.definitions] == ["c"]
    assert len(context.facts) == 3


@pytest.mark.parametrize(
    ("text", "place", "problem"),
    [
        ("a/bc = 1", "c = 1", "ambiguous"),
        (r"\sin^{-1} x = 1", "-1} x = 1", "ambiguous"),
        (r"\int x = 1", r"\int x = 1", "not known"),
        ("var(x) = 1", "var(x) = 1", "not known"),
        ("(a + b = 1", "= 1", "expected )"),
        ("a + = 1", "= 1", "not expected"),
        ("a^b^c = 1", "^c = 1", "needs braces"),
        ("2 3 = 6", "3 = 6", "side by side"),
        (r"\sum_i \bar x_i = 1", r"\bar x_i = 1", "not the mean"),
        (r"\sum x_j y_k = 1", r"\sum x_j y_k = 1", "j or k"),
        (r"\|x\|_\infty = 1", r"\|x\|_\infty = 1", "norms"),
        (r"x_1 + \dots + y_n = 1", r"\dots + y_n = 1", "no pattern"),
        (r"a \approx b", "b", "no exact meaning"),
        ("a + b", "", "needs a sign"),
        ("eval('1') = 1", "'1') = 1", "not expected"),
    ],
)
def test_what_cannot_be_read_is_refused_at_its_place(text, place, problem):
    with pytest.raises(Unreadable, match=re.escape(problem)) as caught:
        read_claim(text)
    assert text[caught.value.at :] == place


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        (["a := b", "b := a"], "in terms of itself"),
        (["a := 1", "a := 2"], "twice"),
        ([r"a \in R^n", r"a \in R^p"], "declared both"),
        (["a + 1"], "expected a declaration"),
        ([r"x_i = 1, i = 1, \dots, m", r"a := \sum_{i=1}^n x_i"], "not for the first m"),
        ([r"x_i = 1, i = 1, \dots, m", r"a := \sum_{i=1}^p x_i"], "not for the first m"),
        ([r"x_i = 1, i = 1, \dots, n", r"a := \sum_{i=1}^{n+1} x_i"], "not for the first n"),
        ([r"m_n := \bar x + \sum_{i=1}^n x_i", "a := m_{n+1}"], "cannot be told"),
        ([r"A \text{ is not symmetric}"], "words cannot be read"),
        (["A not symmetric"], "not known"),
        (["A antisymmetric"], "not known"),
        ([r"u, v \text{ are orthogonal}"], "words cannot be read"),
        (["\theta > 0"], "read as an escape"),
        ([3], "not int"),
    ],
)
def test_a_bad_declaration_is_refused(given, problem):
    with pytest.raises(InputError, match=problem):
        read_claim("a = 1", given)


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000 + "x" + ")" * 5000,
        "{" * 5000 + "x" + "}" * 5000,
        "f(" * 5000 + "x" + ")" * 5000,
        r"\bar" * 3000 + " x",
        r"\sum" * 3000 + " x",
        "x^{" * 3000 + "x" + "}" * 3000,
        "x**" * 3000 + "x",
        "1/" * 3000 + "x",
        "|" * 3000 + "x",
        "x" + "'" * 3000,
        "x+" * 20_000 + "x",
        "9" * 5000,
    ],
    ids=lambda text: text[:6],
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(Unreadable, match=r"more than|longer than"):
        read_formula(text)


@pytest.mark.parametrize(
    "claim",
    [
        r"\vec a \times \vec b = \vec b \times \vec a",
        "(uv)' = uv",
        r"\sum_{i \in S} x_i = 0",
        r"\sum_{i=0}^n \delta_{ij} = 1",
        r"\sum (y - Xw)^T = 0",
        "sum((y - X@w)**2) = 0",
        "D_x x^2 = 2x",
        r"\dot x = 2t",
    ],
)
def test_a_reading_that_would_mislead_is_refused(claim):
    with pytest.raises(InputError):
        read_claim(claim)


def test_a_long_ladder_of_definitions_is_refused():
    with pytest.raises(InputError, match="operations deep"):
        read_formula("a_{0}", [f"a_{{{k}}} := a_{{{k + 1}}} + 1" for k in range(150)])


def test_damaged_claims_are_read_or_refused():
    random = Random(0)
    rows = [json.loads(line) for line in (Path(__file__).parents[1] / "claims.jsonl").read_text().splitlines()]
    claims = [re.findall(r"\\[A-Za-z]+|\\.|.", row["claim"]) for row in rows]
    read = 0
    for _ in range(1500):
        k = random.randrange(len(rows))
        pieces, at = list(claims[k]), random.randrange(len(claims[k]))
        pieces[at : at + random.randint(0, 2)] = random.choices(random.choice(claims), k=random.randint(0, 2))
        try:
            claim = read_claim("".join(pieces), rows[k]["given"])
        except InputError as error:
            assert not isinstance(error, Unreadable) or 0 <= error.at <= len(error.source)
        else:
            read += 1
            assert "?" not in str([(s, s.shape) for each in claim.relations for s in each.left.free | each.right.free])
    assert read > 300

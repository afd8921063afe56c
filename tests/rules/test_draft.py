import pytest
import sympy

from derive.derivation import Derivation
from derive.errors import InputError
from derive.rules import NotProved, start

SPREAD = r"\sum_{i=1}^n (x_i - \bar x)^2"


def test_rules_and_stated_lines_make_an_ordinary_derivation():
    draft = (
        start(SPREAD).apply("expand", "split", "means").then(r"= \sum_i x_i^2 - \bar x \sum_i x_i", "50% <b>done</b>")
    )
    assert isinstance(draft, Derivation)
    assert [step.rule for step in draft.steps] == ["expand", "split", "means", "stated"]
    assert all(step.verdict for step in draft.steps)
    assert draft.function()(x=[1, 2, 6]).value == pytest.approx(14)
    assert r"50\%" in draft.latex()
    assert "<b>done" not in draft.html()


def test_a_wrong_line_is_refused_with_its_counterexample_and_nothing_is_lost():
    draft = start(SPREAD).apply("expand")
    with pytest.raises(NotProved, match="counterexample: n = 2"):
        draft.then(r"\sum_i x_i^2 - \bar x^2")
    assert len(draft.then(r"\sum_i x_i^2 - n \bar x^2").steps) == len(draft.steps) + 1 == 2


def test_a_line_that_is_only_tested_is_refused():
    with pytest.raises(NotProved, match="not proved"):
        start(r"e^x - x").then(r"\ge 1")


def test_an_inequality_continues_a_chain():
    assert start("x^2 - 2 x + 3").then("(x - 1)^2 + 2").then(r"\ge 2").steps[-1].relation.sign == "≥"


def test_solving_records_what_was_divided_by():
    draft = (
        start(r"\frac{\partial E}{\partial w} = 0", r"E := \sum_i (y_i - w x_i)^2").apply("differentiate").solve("w")
    )
    assert [condition.latex() for condition in draft.conditions] == [r"\sum_i x_i^2 \ne 0"]
    assert draft.function()(x=[1, 2], y=[2, 4]).w == pytest.approx(2)
    assert repr(start(r"X^\top (y - X w) = 0").solve("w").result["w"]) == "(XᵀX)⁻¹ Xᵀy"


def test_an_equation_must_follow_from_the_premises():
    assert start("x + y = 3, x - y = 1").then("2 x = 4").solve("x").then("y = 1").result["y"].expr == 1
    with pytest.raises(NotProved, match="x = 0"):
        start("x^2 = x").then("x = 1")


def test_premises_are_not_facts_of_the_result():
    assert start("a x = b").solve("x").context.facts == (start("a x = b").solve("x").conditions)


def test_sympy_lines():
    a, b = sympy.symbols("a b")
    assert start((a + b) ** 2).then(a**2 + 2 * a * b + b**2).steps[0].verdict
    assert start(sympy.Eq(2 * a, b)).solve(a).result["a"].expr == b / 2


def test_lists_the_rules_that_apply():
    assert list(start("(a + b)^2").rules()) == ["expand"]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: start("(a + b)^2").apply("expnd"), "Did you mean expand"),
        (lambda: start("(a + b)^2").apply("centre"), "Rules that do: expand"),
        (lambda: start("a + b").then("a + b"), "same as the line before"),
        (lambda: start("a + b").solve("a"), "only an equation"),
        (lambda: start("x^2 = 4").solve("x"), "not linear"),
        (lambda: start("x = 4").solve("y"), "not a symbol"),
        (lambda: start("x - x = 4").solve("x"), "cannot be solved"),
    ],
)
def test_bad_input(action, message):
    with pytest.raises(InputError, match=message):
        action()


def test_from_a_gradient_to_the_normal_equation():
    draft = start(r"\nabla_\theta \|y - X \theta\|^2").apply("norm", "expand", "differentiate").set_to_zero()
    assert draft.solve(r"\theta").result["θ"].latex() == r"(X^\top X)^{-1} X^\top y"

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import terms as t
from derive.reader import read_formula
from derive.render.latex import latex
from derive.render.plain import plain

SHAPES = [r"X \in \mathbb{R}^{n \times p}", r"A \in \mathbb{R}^{p \times p}", r"u \in \mathbb{R}^p"]
SHAPES += [r"v \in \mathbb{R}^n"]


def read(formula):
    return read_formula(formula, SHAPES).term


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("a - (a + b)", "a − (a + b)"),
        ("b - a + 2 b", "b − a + 2 b"),
        ("a + (-b)", "a − b"),
        ("a - (-b)", "a − (−b)"),
        ("(-a)^2", "(−a)²"),
        ("-a^2", "−a²"),
        (r"2 \cdot 3", "2·3"),
        (r"2 \cdot \frac{1}{2}", "2·(1/2)"),
        ("(a^2)^3", "(a²)³"),
        (r"\biggl( \frac{a}{b} \biggr)^2", "(a/b)²"),
        (r"\frac{a}{b c}", "a / (b c)"),
        (r"(v - X u)^\top (v - X u)", "(v − X u)ᵀ(v − X u)"),
        (r"(X^\top X)^{-1} X^\top v", "(XᵀX)⁻¹ Xᵀv"),
        (r"(A^{-1})^\top", "(A⁻¹)ᵀ"),
        (r"\lVert v - X u \rVert^2", "‖v − X u‖²"),
        (r"\Bigl( \sum_{i=1}^{n} x_i \Bigr)^2", "(Σᵢ xᵢ)²"),
        (r"\Bigl( \sum_{i=1}^{n} x_i \Bigr) \Bigl( \sum_{i=1}^{n} y_i \Bigr)", "(Σᵢ xᵢ)(Σᵢ yᵢ)"),
        (r"\Bigl( \sum_{i=1}^{n} x_i \Bigr) a", "(Σᵢ xᵢ) a"),
        (r"a \sum_{i=1}^{n} x_i + b", "a Σᵢ xᵢ + b"),
        (r"\sum_{i=1}^{n} (x_i + b)", "Σᵢ (xᵢ + b)"),
        (r"\sum_{i=1}^{n} 2 (y_i - a x_i - b)(-x_i)", "Σᵢ 2(yᵢ − a xᵢ − b)(−xᵢ)"),
        (r"\sum_{i=0}^{n - 1} i", "Σᵢ₌₀ⁿ⁻¹ i"),
        (r"\frac{\sum_{i=1}^{n} x_i}{n}", "Σᵢ xᵢ / n"),
        (r"\frac{\log a}{b}", "(log a) / b"),
        (r"\sum_{i=1}^{n} (x^{(i)})^2", "Σᵢ (x⁽ⁱ⁾)²"),
        (r"\overline{x y} - \bar{x}^2", "mean(x y) − x̄²"),
        (r"\frac{\partial}{\partial a} (a + b)", "∂/∂a (a + b)"),
        (r"\biggl( \frac{\partial}{\partial a} a^2 \biggr) b", "(∂/∂a a²) b"),
        (r"\sin(a) b + b \sin a", "sin(a) b + b sin a"),
        (r"(\log a)^2", "(log a)²"),
        (r"\hat{\beta}_0 + S_{xx}", "β̂₀ + S_xx"),
    ],
)
def test_a_formula_is_printed_as_a_careful_author_wrote_it(written, text):
    assert latex(read(written)) == written.replace("a + (-b)", "a - b")
    assert plain(read(written)) == text


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({"transpose": "T"}, r"X^T v + a u"),
        ({"transpose": "prime"}, r"X' v + a u"),
        ({"transpose": "sans", "bold": True}, r"\mathbf{X}^{\mathsf{T}} \mathbf{v} + a \mathbf{u}"),
    ],
)
def test_the_lecturers_notation(choices, expected):
    assert latex(read(r"X^\top v + a u"), **choices) == expected


def test_bold_is_for_the_letter_of_a_vector_and_not_for_its_entries():
    beta = t.Sym(r"\hat{\beta}", t.Shape.of("p"))
    assert latex(beta, bold=True) == r"\hat{\boldsymbol{\beta}}"
    assert latex(t.Entry(beta, (t.Sym("j"),)), bold=True) == r"\hat{\beta}_j"


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        (r"\input{x}", r"{\backslash \text{input}\{\text{x}\}}"),
        ("x__1", r"{\text{x}\_\_\text{1}}"),
        ("a_b_c", r"{\text{a}\_\text{b}\_\text{c}}"),
        ("x}", r"{\text{x}\}}"),
        (r"x_{\mathrm{키}}", r"x_{\text{키}}"),
        (r"\hat{w}_{k+1}^{*}", r"\hat{w}_{k+1}^{*}"),
    ],
)
def test_a_name_that_is_not_sound_latex_stays_text(name, printed):
    assert latex(t.Sym(name)) == printed


i, n = t.Sym("i"), t.Sym("n")
a, b = t.Sym("a"), t.Sym(r"\beta_0")
A, u = t.Sym("A", t.Shape.of("p", "p")), t.Sym("u", t.Shape.of("p"))


def datum(name, style):
    return t.Entry(t.Sym(name, t.Shape.of("n")), (i,), style)


def numbers(leaves):
    def grown(smaller):
        several = st.lists(smaller, min_size=2, max_size=3).map(tuple)
        return st.one_of(
            several.map(t.Add),
            several.map(t.Mul),
            smaller.map(t.Neg),
            st.builds(t.Div, smaller, smaller),
            st.builds(t.Pow, smaller, st.sampled_from([t.num(2), t.num(-1), t.num(10), a])),
            st.builds(t.Call, st.sampled_from(["sin", "log", "sqrt", "abs", "exp"]), smaller),
            st.builds(t.Derivative, smaller, st.just(a)),
        )

    literals = [t.num(2), t.num(13), t.Num(Fraction(11, 10), "1.1")]
    return st.recursive(st.sampled_from([a, b, *literals]) | leaves, grown, max_leaves=6)


summands = numbers(st.builds(datum, st.sampled_from("xy"), st.sampled_from(["sub", "sup"])))
sums = st.builds(t.Sum, summands, st.just(i), st.just(t.UNITY), st.just(n))
matrices = st.recursive(
    st.just(A),
    lambda smaller: st.one_of(
        smaller.map(t.Transpose),
        smaller.map(t.inverse),
        smaller.map(t.Neg),
        st.tuples(smaller, smaller).map(t.Add),
        st.tuples(smaller | st.just(a), smaller).map(t.Mul),
    ),
    max_leaves=4,
)
of_matrices = st.one_of(
    st.builds(t.Call, st.sampled_from(["tr", "det"]), matrices),
    matrices.map(lambda matrix: t.Norm(t.Mul((matrix, u)))),
)


@settings(max_examples=300)
@given(numbers(sums | of_matrices), st.sampled_from(["top", "T", "sans", "prime"]), st.booleans())
def test_what_is_printed_reads_back_as_the_same_term(term, transpose, inline):
    declared = [*SHAPES, r"a \in \mathbb{R}", r"\beta_0 \in \mathbb{R}"]
    printed = latex(term, transpose=transpose, inline=inline)
    assert read_formula(printed, declared).term == term, printed

import ast
import re

import pytest

from derive.render.breaking import INDENT, broken
from derive.render.listings import wrapped_source
from derive.render.measure import measure
from derive.render.pdf import compiled
from derive.verification import verify

SUMS = r"\sum_{i=1}^{n} x_i y_i - w \sum_{i=1}^{n} x_i^2 - b \sum_{i=1}^{n} x_i"
FORMULAS = [
    SUMS,
    r"\frac{\partial E}{\partial w} = \sum_{i=1}^{n} 2 (y_i - w x_i - b)(-x_i)",
    r"\frac{n \sum_{i=1}^{n} x_i y_i - \bigl( \sum_{i=1}^{n} x_i \bigr)^2}{\sum_{i=1}^{n} (x_i - \bar{x})^2}",
    r"\begin{bmatrix} \sum_{i=1}^{n} x_i^2 & \sum_{i=1}^{n} x_i \\[0.6ex] \sum_{i=1}^{n} x_i & n \end{bmatrix}^{-1}",
    r"(X^\top W X + \lambda I)^{-1} X^\top W y + \lVert y - X \hat{\beta} \rVert^2",
    r"\frac{1}{2 m} \sum_{i=1}^{m} \bigl( \theta_0 + \theta_1 x^{(i)} - \sin(y^{(i)}) \bigr)^2",
    r"\Bigl( \mathbf{X}^{\mathsf{T}} \mathbf{X} \Bigr) \boldsymbol{\beta} \ge \det A \cdot \sqrt{1 + x^2}",
]


@pytest.mark.tex
def test_measures_are_close_to_those_of_tex():
    boxes = "".join(
        rf"\setbox0\hbox{{$\displaystyle {each}$}}\typeout{{BOX \the\wd0 \the\ht0 \the\dp0}}" for each in FORMULAS
    )
    log = compiled(
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}x{boxes}\end{{document}}", {}
    ).log
    found = re.findall(r"^BOX (.*)pt(.*)pt(.*)pt", log, re.MULTILINE)
    for formula, lengths in zip(FORMULAS, found, strict=True):
        (width, height, depth), box = (float(points) / 10 for points in lengths), measure(formula)
        assert 0.99 <= box.width / width <= 1.08, formula
        assert -0.1 <= box.height + box.depth - height - depth <= 0.5, formula


def test_a_break_comes_outside_brackets_where_it_can():
    assert broken("= (a + b + c + d)^2 - (a + b + c)^2", 11).lines == ("= (a + b + c + d)^2", "{} - (a + b + c)^2")


def test_a_break_between_factors_shows_the_product():
    assert broken("(a + b + c + d)(a - b - c)", 10).lines == ("(a + b + c + d)", r"{} \cdot (a - b - c)")


def test_what_cannot_break_is_declined():
    assert broken(r"\frac{\partial E(a, b, c, d, f, g)}{\partial a}", 7) is None
    assert broken(r"\frac{d E(a, b, c, d, f, g)}{d a}", 7) is None
    assert broken(r"x^{a + b + c + d + f + g}", 3) is None


@pytest.mark.parametrize("width", [12, 15, 19])
@pytest.mark.parametrize(
    "formula",
    [
        f"{SUMS} + ({SUMS})^2",
        rf"2 e^{{{SUMS} + {SUMS} + {SUMS}}} + \sqrt{{1 + ({SUMS})^2 + ({SUMS})^2}}",
        rf"\frac{{{SUMS} + {SUMS}}}{{n}}",
        rf"-\frac{{{SUMS}}}{{{SUMS} + {SUMS} + 1}} + b",
        rf"\frac{{\partial}}{{\partial w}} ({SUMS})({SUMS})",
    ],
)
def test_a_broken_formula_fits_and_means_the_same(formula, width):
    first, *others = broken(formula, width).lines
    assert measure(first).width <= width
    assert all(measure(line).width <= width - INDENT for line in others)
    assert verify(f"{formula} = {' '.join([first, *others]).replace('{} ', '')}").status == "proved"


def test_wrapped_code_is_the_same_program():
    source = (
        "def fit(x, y):\n"
        "    slope = (x * y).sum() / (x * x).sum() + x.mean() * y.mean() - x.max() * y.max()\n"
        "    if slope == 0:\n"
        '        raise ValueError("the points (all of them) have the same x, so no line is the best one")\n'
        "    return slope\n"
    )
    lines = wrapped_source(source, 48)
    assert max(map(len, lines)) <= 48
    assert ast.dump(ast.parse("\n".join(lines))) == ast.dump(ast.parse(source))

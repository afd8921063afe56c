"""Derivations built by hand, so that the documents are tested apart from the rules that make real ones."""

import shutil

import pytest

from derive.derivation import Derivation
from derive.kernel import judge
from derive.reader import read_claim
from derive.steps import Figure, Listing, Panel, Paragraph, Reference, Section, Series, Step, Table, joined, phrase

HOSTILE = r"50% of a_b & #1 {x} ~^ \input{/nowhere} <script>alert(1)</script> $5 | *y* [z] `q` -- é ℃ R² β 🙂"


def words(*values):
    """Says just these values, in any language."""
    return joined("document.sentences", values)


def chain(formula, *reasons, label="", main=None):
    claim = read_claim(formula)
    last = len(claim.relations) - 1
    return [
        Step(
            "stated",
            relation,
            phrase("reason.formula", formula=reason),
            judge(relation, claim.context),
            continues=place > 0,
            main=main is None or place in main,
            label=label if place == last else "",
        )
        for place, (relation, reason) in enumerate(zip(claim.relations, reasons, strict=True))
    ]


@pytest.fixture(scope="session")
def specimen():
    slope = chain(
        r"\frac{\partial}{\partial w} \sum_{i=1}^n (y_i - w x_i - b)^2"
        r" = \sum_{i=1}^n \frac{\partial}{\partial w} (y_i - w x_i - b)^2"
        r" = \sum_{i=1}^n 2 (y_i - w x_i - b)(-x_i) = -2 \sum_{i=1}^n x_i (y_i - w x_i - b)",
        *["term by term", "chain rule", "take the constant out"],
        label="slope",
        main={2},
    )
    blocks = (Paragraph(words("First.")), *slope, Paragraph(words("See", Reference("slope")), main=False))
    return Derivation("specimen", words("A specimen"), (Section(words("The slope"), blocks),))


@pytest.fixture(scope="session")
def awkward():
    """Long formulas, a false line, wide and long tables, long code and hostile text."""
    squares = " + ".join(rf"{k} \sum_{{i=1}}^n x_i^{{{k}}} y_i" for k in range(2, 14))
    inside = " + ".join(rf"{k} x_i^{{{k}}} y_i" for k in range(2, 14))
    column = rf"\begin{{bmatrix}} {squares} \\ b \end{{bmatrix}}"
    tall = " = ".join(rf"\sum_{{i=1}}^n x_i + {k} - {k}" for k in range(1, 15))
    long_reason = "a reason that goes on for much longer than any column beside a formula could hold"
    figure = Figure("fit", words(HOSTILE), (Panel((Series("points", ((1, 1), (2, 3)), "키_$1"),), "키 (cm)", "y"),))
    blocks = (
        Paragraph(words(HOSTILE, "W" * 90)),
        *chain(rf"\sum_{{i=1}}^n ({inside}) = {squares}", long_reason, label="long"),
        *chain(rf"\frac{{{squares}}}{{{squares} + 1}} = 1 - \frac{{1}}{{{squares} + 1}}", "divide"),
        *chain(f"{column} = 1 {column}", "항별로 미분하고 상수를 합 기호 밖으로 꺼내어 정리한다"),
        Paragraph(words("By", Reference("long"))),
        *chain(tall, *["cancel"] * 13),
        *chain(r"\sum_{i=1}^n x_i^2 = (\sum_{i=1}^n x_i)^2", "a square of a sum"),
        Table(words("Wide"), (HOSTILE, *[f"column_{k}" for k in range(12)]), (("[a]", *["-1234.5678"] * 12),)),
        Table(words("Long"), ("k", "square"), tuple((k, k * k) for k in range(70))),
        Listing("def f(x):\n" + "".join(f"    x = {' + '.join(['x'] * 45)}\n" for _ in range(15)) + "    return x\n"),
        figure,
    )
    solution = Section(words("Solution"), (Paragraph(words("The answer.")),), own_page=True)
    return Derivation("awkward", words(HOSTILE), (Section(words(HOSTILE), blocks), solution))


@pytest.fixture(autouse=True)
def skip_without_tex(request):
    if request.node.get_closest_marker("tex") and not shutil.which("latexmk"):
        pytest.skip("needs TeX and latexmk")

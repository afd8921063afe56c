"""Each rule on a case worked by hand, and on one that it must decline."""

import pytest

from derive.kernel import judge
from derive.reader import read_formula
from derive.rules.rule import RULES
from derive.terms import Relation

MATRICES = [r"A, B \in \mathbb{R}^{n \times n}", r"x, y \in \mathbb{R}^n"]
TWO = r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}"
D = r"\frac{\partial}{\partial w}"

CASES = {
    "tidy": (r"x (-2) x y", "-2 x^2 y", "2 x y", []),
    "expand": ("(a + b)^2", "a^2 + 2 a b + b^2", "a + b", []),
    "collect": ("a + b + 2 a", "3 a + b", "A B + B A", MATRICES),
    "split": (r"\sum_i (a x_i + b)", r"a \sum_i x_i + n b", r"\sum_i (x_i + b)^2", []),
    "constant-out": (r"\sum_i 2 a x_i", r"2 a \sum_i x_i", r"\sum_i x_i y_i", []),
    "factor": ("A x + A y", "A (x + y)", "A B + B A", MATRICES),
    "simplify": (r"x - \frac{x^2 - 2}{2 x}", r"\frac{x^2 + 2}{2 x}", "(x + 1)^5", []),
    "definition": ("2 u", "2 (a + b)", "2 a", ["u := a + b"]),
    "abbreviate": (r"2 \sum_i y_i x_i", "2 S", r"\sum_i x_i", [r"S := \sum_i x_i y_i"]),
    "vanish": (r"a + \sum_i (x_i - \bar x)", "a", r"a + \sum_i x_i", []),
    "norm": (r"\|A x\|^2", r"(A x)^\top A x", r"\|x\|", MATRICES),
    "transpose": (r"(A B)^\top", r"B^\top A^\top", r"A^\top B", MATRICES),
    "symmetry": (r"A^\top x", "A x", r"B^\top x", [*MATRICES, r"A = A^\top"]),
    "cancel": (r"(A B)^{-1} A B x", "x", r"A^{-1} B A", MATRICES),
    "means": (r"\sum_i x_i", r"n \bar x", r"\sum_{i=2}^n x_i", []),
    "mean-as-sum": (r"\bar x", r"\frac{1}{n} \sum_i x_i", r"\sum_i x_i", []),
    "centre": (
        r"\sum_i x_i y_i - n \bar x \bar y",
        r"\sum_i (x_i - \bar x)(y_i - \bar y)",
        r"\sum_i x_i y_i - \bar x \bar y",
        [],
    ),
    "deviations": (r"a + \sum_i (x_i - \bar x)", "a", r"\sum_i (x_i - \bar y)", []),
    "as-vectors": (r"\sum_i x_i y_i", r"x^\top y", r"\sum_i x_i^2 y_i", MATRICES),
    "as-sums": (r"x^\top y", r"\sum_i x_i y_i", r"x y^\top", MATRICES),
    "determinant": (rf"\det {TWO}", "a d - b c", r"\det A", MATRICES),
    "inverse": (
        TWO + "^{-1}",
        rf"\frac{{1}}{{\det {TWO}}} \begin{{bmatrix}} d & -b \\ -c & a \end{{bmatrix}}",
        "A^{-1}",
        MATRICES,
    ),
    "multiply": (
        TWO + r"\begin{bmatrix} u \\ v \end{bmatrix}",
        r"\begin{bmatrix} a u + b v \\ c u + d v \end{bmatrix}",
        "A B",
        MATRICES,
    ),
    "scale": (r"2 \begin{bmatrix} u \\ 3 \end{bmatrix}", r"\begin{bmatrix} 2 u \\ 6 \end{bmatrix}", "2 A", MATRICES),
    "identity": (
        r"\begin{bmatrix} 1 & 0 \\ 0 & 1 \end{bmatrix} " + TWO,
        "I " + TWO,
        r"\begin{bmatrix} 0 & 1 \\ 1 & 0 \end{bmatrix}",
        [],
    ),
    "term-by-term": (rf"{D} (w^2 + 3 \sin w + a)", rf"{D} w^2 + 3 {D} \sin w", rf"{D} (w \sin w)", []),
    "chain-rule": (rf"{D} (y - w x)^2", "2 (y - w x)(-x)", rf"{D} w^2", []),
    "product-rule": (rf"{D} (w \sin w)", r"\sin w + w \cos w", rf"{D} (a \sin w)", []),
    "quotient-rule": (rf"{D} \frac{{\sin w}}{{w}}", r"\frac{w \cos w - \sin w}{w^2}", rf"{D} \frac{{w}}{{a}}", []),
    "one-point": (r"\frac{\partial}{\partial y_k} \sum_i x_i y_i^2", "2 y_k x_k", rf"{D} \sum_i w x_i", []),
    "known-derivative": (r"\nabla_x (x^\top A x)", r"A x + A^\top x", rf"{D} \sin(w^2)", MATRICES),
    "differentiate": (rf"{D} \sum_i (y_i - w x_i)^2", r"-2 \sum_i x_i (y_i - w x_i)", "w^2", []),
}


def test_every_rule_has_a_case_and_opens_with_its_formula():
    assert set(CASES) == set(RULES)
    assert all(rule.formula for rule in RULES.values())


@pytest.mark.parametrize("name", CASES)
def test_rewrites(name):
    before, after, _, given = CASES[name]
    start = read_formula(before, given)
    found = RULES[name](start.term, start.context)
    assert repr(found) == repr(read_formula(after, given).term)
    assert judge(Relation(start.term, "=", found), start.context)


@pytest.mark.parametrize("name", CASES)
def test_declines(name):
    *_, formula, given = CASES[name]
    start = read_formula(formula, given)
    assert RULES[name](start.term, start.context) is None


@pytest.mark.parametrize("name", CASES)
def test_no_rule_proposes_a_false_line_on_another_rules_case(name):
    for formula in (CASES[name][0], CASES[name][2]):
        start = read_formula(formula, CASES[name][3])
        for rule in RULES.values():
            if (found := rule(start.term, start.context)) is not None:
                assert judge(Relation(start.term, "=", found), start.context), rule.name

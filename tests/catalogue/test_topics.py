import re
from functools import cache

import numpy as np
import pytest

from derive.catalogue import topic, topics
from derive.errors import InputError
from derive.render.wording import texts
from derive.rules.rule import RULES

derived = cache(topic)
POINTS = {"x": [1, 2, 3, 4, 5], "y": [1, 3, 4, 6, 5]}
OTHER = {"parameters": "theta", "count": "m", "index": "sup", "loss": "half-mean"}


def lines(name, **notation):
    return [step.relation.right.latex() for step in derived(name, **notation).steps]


@pytest.mark.parametrize("name", topics())
@pytest.mark.parametrize("notation", [{}, OTHER], ids=["default", "other"])
def test_every_step_is_proved_and_worded(name, notation):
    derivation = derived(name, **notation)
    statuses = [str(step.verdict.status) for step in derivation.steps]
    assert statuses.count("refuted") == (2 if name == "pitfalls" else 0)
    assert set(statuses) - {"refuted"} == {"proved"}
    assert not re.search(r"(?<![\d}])1 \\cdot|\+ -|- -", derivation.latex())
    prose = re.sub(r"\$\$.*?\$\$|\$.*?\$|```.*?```|<!--.*?-->", "", derivation.markdown(lang="ko"), flags=re.DOTALL)
    assert not re.search("[a-z]{3}", prose)


def test_there_are_thirteen():
    assert len(set(topics())) == 13


def test_the_line_reads_as_a_lecturer_writes_it():
    wanted = [
        r"\sum_{i=1}^{n} \frac{\partial}{\partial w} (y_i - w x_i - b)^2",
        r"\sum_{i=1}^{n} 2 (y_i - w x_i - b)(-x_i)",
        r"-2 \sum_{i=1}^{n} x_i (y_i - w x_i - b)",
        r"n \sum_{i=1}^{n} x_i^2 - \Bigl( \sum_{i=1}^{n} x_i \Bigr)^2",
        r"n \Bigl( \sum_{i=1}^{n} x_i^2 - n \bar{x}^2 \Bigr)",
        r"n \sum_{i=1}^{n} (x_i - \bar{x})^2",
        r"\frac{\sum_{i=1}^{n} (x_i - \bar{x})(y_i - \bar{y})}{\sum_{i=1}^{n} (x_i - \bar{x})^2}",
        r"\bar{y} - w \bar{x}",
    ]
    assert [line for line in lines("line") if line in wanted] == wanted


def test_every_line_follows_the_notation():
    written = " ".join(step.relation.latex() for step in derived("line", **OTHER).steps)
    assert not re.search(r"\b[wbn]\b|_i\b", written)
    assert derived("line", **OTHER).result["theta_0"].latex() == r"\bar{y} - \theta_1 \bar{x}"


@pytest.mark.parametrize("name", ["line", "line-elimination"])
def test_five_points(name):
    assert derived(name).function()(**POINTS) == pytest.approx((1.1, 0.5))


def test_elimination_has_no_matrix():
    assert "matrix" not in derived("line-elimination").latex().replace("matrices", "")


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("origin", r"\frac{\sum_{i=1}^{n} x_i y_i}{\sum_{i=1}^{n} x_i^2}"),
        ("normal-equation", r"(X^\top X)^{-1} X^\top y"),
        ("weighted", r"(X^\top W X)^{-1} X^\top W y"),
        ("ridge", r"(X^\top X + \lambda I)^{-1} X^\top y"),
        ("newton-minimum", r"(X^\top X)^{-1} X^\top y"),
    ],
)
def test_results(name, result):
    assert derived(name).result["w"].latex() == result


def test_what_the_other_topics_arrive_at():
    assert lines("inverse-2x2")[-1] == "I"
    assert "r^2" in lines("residuals")
    assert r"\frac{x_k - \bar{x}}{\sum_{i=1}^{n} (x_i - \bar{x})^2}" in lines("outliers")
    assert r"x_k - \frac{f(x_k)}{f'(x_k)}" in lines("newton-root")
    assert r"(I - 2 \eta X^\top X)(w^{(k)} - \hat{w})" in lines("gradient-descent")
    assert {"-x_k^3", "n^2 V"} <= set(lines("pitfalls"))


def test_their_functions():
    assert derived("residuals").function()(**POINTS) == pytest.approx((14.8, 12.1, 2.7, 12.1 / 14.8))
    assert derived("inverse-2x2").function()(a=1, b=2, c=3, d=4).inverse == pytest.approx(
        np.array([[-2, 1], [1.5, -0.5]])
    )
    assert derived("newton-root").function()(x=1.5, a=2).x == pytest.approx(17 / 12)


@pytest.mark.parametrize("parameters", ["r,d", "A,S", "k,E"])
def test_the_lecturers_letters_are_not_taken_for_anything_else(parameters):
    for name in ("line", "residuals", "outliers"):
        names = [definition.name for definition in topic(name, parameters=parameters).context.definitions]
        assert len(set(names)) == len(names)


def test_an_unknown_topic():
    with pytest.raises(InputError, match="Did you mean ridge"):
        topic("rigde")


def test_every_rule_has_a_reason():
    assert {f"rule.{name}" for name in RULES} <= set(texts("en"))

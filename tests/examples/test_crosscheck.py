import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import derive
from derive import catalogue, cli
from derive import terms as t
from derive.errors import Disagreement, InputError
from derive.examples import accompanied, results
from derive.examples.numerals import fixed, rounded
from derive.steps import Contours, Figure, Listing, Step, Table, Typeset


@pytest.fixture(scope="module")
def notes(topic):
    return cache(lambda name: accompanied(topic(name)))


def blocks(derivation, kind):
    return [block for block in derivation.blocks if isinstance(block, kind)]


def nudged(term):
    return t.mul(t.Div(t.num(1001), t.num(1000)), term)


@pytest.mark.parametrize("name", derive.topics())
def test_every_topic_is_cross_checked_in_both_languages(notes, name):
    (checked,) = [each for each in notes(name).sections if each.title and each.title.key == "crosscheck.title"]
    tables = [block for block in checked.blocks if isinstance(block, Table)]
    assert tables and all(row[-1] == row[-2] for table in tables for row in table.rows)
    assert "교차 검증" in notes(name).latex(lang="ko")


def test_the_figures_of_the_course(notes, said):
    line, outliers = said(notes("line")), said(notes("outliers"))
    assert "x̄ = 49.5 and ȳ = 15.660657927243854" in line
    for text, figure in [
        (line, "0.30034322"),
        (line, "0.79366857"),
        (outliers, "0.28251524"),
        (outliers, "2.00444924"),
    ]:
        assert f"{figure} {figure} {figure}" in text
    assert "from 0.8 to 2.0" in outliers


def test_the_cross_check_is_on_the_data_of_the_example(topic, said):
    text = said(accompanied(topic("ridge"), example="(0,1),(1,3),(2,4); lambda = 1").sections[-1])
    assert "the example w₁ 1.00000000 1.00000000 1.00000000 w₂ 1.33333333" in text
    assert "on the data of the example" in text and "λ = 1." in text


def test_a_cross_check_on_other_data_states_it(topic, said):
    text = said(accompanied(topic("line"), example="(100000001,1),(100000002,3),(100000003,4)").sections[-1])
    assert "yᵢ 1 3 4 6 5" in text and "as above w 1.10000000" in text


def test_without_code_the_cross_check_still_runs(topic):
    plain = topic("line", code=False)
    assert [each.title.key for each in accompanied(plain).sections[len(plain.sections) :]] == ["example.title"]
    (key, formula), intercept = plain.results
    with pytest.raises(Disagreement, match="an exact solve gives"):
        accompanied(replace(plain, results=((key, nudged(formula)), intercept)))


def test_the_code_is_read_back_in_the_lecturers_notation_or_not_at_all(topic):
    pytest.importorskip("latexify")
    (origin,) = blocks(accompanied(topic("origin", index="sup")), Typeset)
    assert "x^{(i)} y^{(i)}" in origin.latex and "(x^{(i)})^2" in origin.latex and "_i" not in origin.latex
    assert not blocks(accompanied(derive.minimize(r"\sum_i (y_i - a e^{b x_i})^2", "a,b")), Typeset)


def test_the_printed_code_runs(notes):
    (listing,) = blocks(notes("line"), Listing)
    namespace = {}
    exec(listing.source, namespace)
    assert namespace["fit"]([1, 2, 3, 4, 5], [1, 3, 4, 6, 5]) == pytest.approx((1.1, 0.5))


def test_the_code_is_read_back_as_mathematics(notes):
    pytest.importorskip("latexify")
    assert r"b &= \bar{y} - w \bar{x}" in blocks(notes("line"), Typeset)[0].latex


def test_the_pitfalls_are_run(notes, said):
    text = said(notes("pitfalls"))
    assert "to x = 0 and y = 0. That is a saddle point of f, not a minimum." in text
    assert "0 1.1 1.48661 1 −1.331" in text and "The iterates diverge" in text
    assert "fewer than 8" in text and "at least 12" in text


def test_the_tangents_touch_the_curve_and_meet_the_axis_at_the_iterates(notes):
    (figure,) = blocks(notes("newton-root"), Figure)
    assert np.ravel(figure.panels[0].layers[2].points[:4]) == pytest.approx([4, 14, 2.25, 0, 2.25, 3.0625, 113 / 72, 0])


def test_descent_zigzags_to_where_newton_lands_at_once(notes):
    contours, descent, newton = blocks(notes("gradient-descent"), Figure)[0].panels[0].layers[:3]
    assert isinstance(contours, Contours) and np.min(contours.z) == pytest.approx(2.7, abs=0.1)
    assert newton.points[0] == descent.points[0] and newton.points[1] == pytest.approx((0.5, 1.1))
    assert len(descent.points) > 100 and descent.points[-1] == pytest.approx((0.5, 1.1), abs=1e-3)


@pytest.mark.parametrize("name", ["line", "origin", "normal-equation", "weighted", "ridge"])
def test_a_mistake_in_a_minimiser_stops_the_notes(topic, name):
    (key, formula), *others = topic(name).results
    with pytest.raises(Disagreement, match="an exact solve gives"):
        accompanied(replace(topic(name), results=((key, nudged(formula)), *others)))


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("line", "gradient"),
        ("ridge", "hessian"),
        ("newton-root", "update"),
        ("newton-minimum", "update"),
        ("newton-minimum", "hessian"),
        ("gradient-descent", "update"),
    ],
)
def test_a_mistake_in_a_derivative_or_an_update_stops_the_notes(topic, name, field):
    with pytest.raises(Disagreement):
        accompanied(replace(topic(name), **{field: nudged(getattr(topic(name), field))}))


def test_a_false_line_that_passed_for_proved_stops_the_notes(topic, monkeypatch):
    monkeypatch.setattr(results, "judge", lambda *_, **__: True)

    def spoilt(block):
        is_rate = isinstance(block, Step) and isinstance(block.relation.left, t.Derivative)
        return replace(block, relation=replace(block.relation, left=nudged(block.relation.left))) if is_rate else block

    sections = tuple(replace(each, blocks=tuple(map(spoilt, each.blocks))) for each in topic("outliers").sections)
    with pytest.raises(Disagreement, match="two sides"):
        accompanied(replace(topic("outliers"), sections=sections))


def test_a_disagreement_exits_with_1_and_writes_nothing(topic, monkeypatch, tmp_path, capsys):
    (key, formula), intercept = topic("line").results
    wrong = replace(topic("line"), results=((key, nudged(formula)), intercept))
    monkeypatch.setattr(catalogue, "topic", lambda *_, **__: wrong)
    monkeypatch.setattr(sys, "argv", ["derive", "report", "line", "--out", str(tmp_path / "notes")])
    with pytest.raises(SystemExit) as stopped:
        cli.main()
    assert stopped.value.code == 1 and "an exact solve gives" in capsys.readouterr().err
    assert not (tmp_path / "notes").exists()


@pytest.mark.parametrize(
    ("loss", "wrt", "given"),
    [
        (r"\sum_i (\log y_i - a \log t_i - b)^2", "a,b", ()),
        (r"\sum_i (y_i - m)^2", "m", ()),
        (r"\|y - Q w\|^2", "w", r"Q^\top Q = I"),
        (r"\sum_{k=1}^n (x - k)^2", "x", ()),
        (r"\|Y - X B\|_F^2", "B", [r"X \in \mathbb{R}^{n \times p}", r"Y \in \mathbb{R}^{n \times k}"]),
        (r"\frac12 x^\top A x - b^\top x", "x", r"A \succ 0"),
        (r"\sum_i \log(1 + e^{-y_i w^\top x_i})", "w", ()),
    ],
)
def test_a_users_own_loss_is_cross_checked(loss, wrt, given):
    tables = blocks(accompanied(derive.minimize(loss, wrt, given)), Table)
    assert tables[-1].rows and all(row[-1] == row[-2] for row in tables[-1].rows)


def test_a_course_takes_an_example_where_it_suits_but_never_bad_data(topic, said):
    data = "(0,1),(1,3),(2,4); lambda = 5"
    assert "y = 2.2 x" in said(accompanied(topic("origin"), example=data, strict=False))
    assert "worked example" not in said(accompanied(topic("inverse-2x2"), example=data, strict=False))
    with pytest.raises(InputError, match="no data points"):
        accompanied(topic("inverse-2x2"), example=data)
    with pytest.raises(InputError, match="all x are equal"):
        accompanied(topic("line"), example="(1,1),(1,2)", strict=False)


@pytest.mark.parametrize("value", [0.0, 0.123456785, -1.5058625, 2.5e-8])
def test_the_last_bits_never_reach_the_page(value):
    near = [value + error for error in (-3e-16, 0, 3e-16)]
    assert len({fixed(each, 8) for each in near}) == len({str(rounded(1 + each, 7)) for each in near}) == 1

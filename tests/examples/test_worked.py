import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import derive
import numeric
from derive import terms as t
from derive.errors import Disagreement, InputError, TooLarge
from derive.examples import linear, table_figure, table_notes
from derive.examples.drawing import completed
from derive.examples.entered import entered
from derive.examples.numerals import numbers_in
from derive.examples.results import inputs_of
from derive.rules import NotProved
from derive.steps import Figure, Step, Table

FIVE = [(1, 1), (2, 3), (3, 4), (4, 6), (5, 5)]


def blocks(section, kind):
    return [block for block in section.blocks if isinstance(block, kind)]


def answer(section):
    """The exact values in its conclusion."""
    (values,) = re.findall(r"So (.*), and the least loss", " ".join(repr(section).split()).replace("−", "-"))
    return [Fraction(each.split()[2]) for each in re.split(", | and ", values)]


def rows(table):
    return [[str(cell) for cell in row] for row in table.rows]


def test_the_five_points_go_through_the_sums_the_determinant_and_the_inverse(topic, said):
    example = topic("line").example(FIVE).sections[-1]
    sums, residuals = blocks(example, Table)
    assert rows(sums)[-1][1:] == ["15", "19", "55", "68"]
    assert [row[3] for row in rows(residuals)] == ["−0.6", "0.3", "0.2", "1.1", "−1", "0"]
    assert [str(step.relation.right) for step in blocks(example, Step)] == [
        "[68; 19]",
        "55·5 − 15·15",
        "50",
        "(1/50) [5, −15; −15, 55]",
        "(1/50) [5, −15; −15, 55] [68; 19]",
        "(1/50) [55; 25]",
        "[11/10; 1/2]",
        "Σᵢ rᵢ²",
        "2.7",
    ]
    assert all(step.verdict.status == "proved" for step in blocks(example, Step))
    assert "E = 27/10 = 2.7. The fitted line is y = 1.1 x + 0.5." in said(example)


@pytest.mark.parametrize(
    ("name", "notation", "ending"),
    [
        ("line-elimination", {}, "y = 1.1 x + 0.5"),
        ("normal-equation", {}, "y = 0.5 + 1.1 x"),
        ("origin", {}, "y = (68/55) x"),
        ("line", {"parameters": "theta", "index": "sup", "count": "m", "loss": "half-mean"}, "E = 27/100"),
        ("residuals", {}, "121/148"),
        ("outliers", {}, "∂w/∂yₖ = (xₖ − x̄) / Σᵢ (xᵢ − x̄)² from above = (2 − 3) / 10"),
        ("gradient-descent", {}, "0.38"),
    ],
)
def test_other_routes_and_notations_on_the_five_points(topic, said, name, notation, ending):
    assert ending in said(topic(name, **notation).example(FIVE).sections[-1])


@pytest.mark.parametrize(
    "data",
    [
        "(1,1),(2,3),(3,4),(4,6),(5,5)",
        "[[1, 1], [2, 3], [3, 4], [4, 6], [5, 5]]",
        "(1, 1) (2, 3) (3, 4) (4, 6) (5.0, 10/2)",
        "1,1; 2,3; 3,4; 4,6; 5,5",
        "y = 1, 3, 4, 6, 5; x = (1, 2, 3, 4, 5)",
        {"x": range(1, 6), "y": np.array([1, 3, 4, 6, 5])},
        np.array(FIVE, dtype=np.float32),
    ],
)
def test_data_in_any_spelling(topic, data):
    assert answer(topic("line").example(data).sections[-1]) == [Fraction(11, 10), Fraction(1, 2)]


def test_a_file_gives_its_columns_by_name_and_its_decimals_exactly(topic, tmp_path):
    path = tmp_path / "points.csv"
    path.write_text("\ufeffY;who;X\n0,1;a;0\n0,3;b;1\n0,2;c;2\n", encoding="utf-8")
    assert answer(topic("line").example(path).sections[-1]) == [Fraction(1, 20), Fraction(3, 20)]


def test_floats_stand_for_their_decimals(topic):
    example = topic("line").example(x=[0.1, 0.2, 0.4], y=[1, 2, 2]).sections[-1]
    assert answer(example) == [Fraction(20, 7), 1]


def test_a_weighted_parabola_agrees_with_the_exact_referee():
    x, y, v = [0, 1, 2, 3, 5], [2, 0, 1, 4, 9], [1, 2, 1, 3, 1]
    fit = derive.minimize(r"\sum_i v_i (y_i - a x_i^2 - b x_i - c)^2", "a,b,c", "v_i > 0")
    expected = numeric.exact_solve([[each**2, each] for each in x], y, weights=v).coefficients
    assert answer(fit.example(list(zip(x, y, v, strict=True))).sections[-1]) == list(expected)


def test_matrices_and_constants_by_name(topic):
    # By hand: XᵀX + I/2 = [5/2, 3; 3, 11/2] and Xᵀy = (4, 7).
    assert answer(topic("ridge").example("(1,1),(2,3); λ = 1/2").sections[-1]) == [Fraction(4, 19), Fraction(22, 19)]
    weighted = topic("weighted").example([(1, 2), (2, 1), (3, 3)], W=[1, 2, 3]).sections[-1]
    assert answer(weighted) == [Fraction(3, 10), Fraction(4, 5)]


def test_an_example_follows_the_weighted_means_of_its_derivation(said):
    loss = r"\sum_i v_i (y_i - a - b x_i)^2 + \lambda b^2"
    fit = derive.minimize(loss, "a,b", ["v_i > 0", r"\lambda > 0"])
    example = fit.example("(0,1,1),(1,3,2),(2,4,1); lambda = 1").sections[-1]
    # By hand: the means are 1 and 11/4, b = 3/(2 + 1), and the residuals are −3/4, 1/4 and 1/4.
    assert answer(example) == [Fraction(7, 4), 1] and "det" not in said(example)
    assert all(line in said(example) for line in ("= 11/4", "= 3 / (2 + 1)", "= 0.75 + 1·1²"))


def test_an_example_follows_the_named_sums_of_its_derivation(said):
    fit = derive.minimize(r"\sum_i (h_i - c - v t_i + \frac12 g t_i^2)^2", "c,v,g")
    example = fit.example("t = 0,1,2,3; h = 1,16,21,15").sections[-1]
    names = [str(step.relation.left) for step in blocks(example, Step) if not step.continues]
    assert [name for name in names if name[0] == "S"] == ["S₁₁", "S₁₂", "S₂₂", "S_1h", "S_2h"]
    assert "h = 0.95 + 20.45 t − 5.25 t²." in said(example)
    assert max(len(table.header) for table in blocks(example, Table)) <= 8


def test_a_sum_of_matrices_is_built_from_its_products_and_has_no_line_in_x(topic, said):
    example = topic("ridge").example("(0,1),(1,3),(2,4); lambda = 1").sections[-1]
    lines = [str(step.relation.right) for step in blocks(example, Step)]
    assert lines[:3] == ["[3, 3; 3, 5]", "[3, 3; 3, 5] + [1, 0; 0, 1]", "[4, 3; 3, 6]"]
    # By hand: w = (1, 4/3), and r = (0, 2/3, 1/3).
    assert "0² + (2/3)² + (1/3)²" in lines[-3] and lines[-1] == "10/3"
    assert "fitted" not in said(example)


def test_an_inverse_in_a_formula_is_worked_out():
    fit, x = derive.minimize(r"\sum_i (y_i - x_i^\top w - b)^2", "w,b"), [[1, 0], [2, 1], [0, 3], [4, 4]]
    example = fit.example(x=x, y=[1, 2, 2, 7]).sections[-1]
    assert answer(example) == list(numeric.exact_solve(x, [1, 2, 2, 7]).coefficients)
    assert "determinant" in [step.rule for step in blocks(example, Step)]


@pytest.mark.parametrize("seed", range(12))
def test_invented_weights_are_unequal(topic, seed):
    inputs = inputs_of(topic("weighted"))
    sample = completed(inputs, inputs.assigned(entered("(0,1),(1,3)")), seed)
    assert len(set(sample.values[inputs.by_name["W"]].diagonal())) == 2


@pytest.fixture(scope="module")
def growth():
    return derive.minimize(r"\sum_i (y_i - a e^{b x_i})^2", "a,b")


@pytest.mark.parametrize("y", [(1, 3, 7), (9, 4, 1), (1000, 2100, 3900), (0.002, 0.005, 0.009)])
def test_newton_starts_where_its_step_lowers_the_loss(growth, said, y):
    text = said(growth.example(x=[0, 1, 2], y=y).sections[-1]).replace("−", "-")
    a, b = map(float, re.search(r"Let a = (\S+) and b = (\S+)\. ", text).groups())
    x, power = np.arange(3), np.exp(b * np.arange(3))
    mixed = -np.sum(x * (y - 2 * a * power) * power)
    hessian = [[np.sum(power**2), mixed], [mixed, -a * np.sum(x**2 * (y - 2 * a * power) * power)]]
    residuals = y - a * power
    new_a, new_b = np.add((a, b), np.linalg.solve(hessian, [residuals @ power, a * residuals @ (x * power)]))
    assert min(np.linalg.eigvalsh(hessian)) > 0
    assert np.sum((y - new_a * np.exp(new_b * x)) ** 2) < residuals @ residuals and "has lowered it" in text


def test_a_start_that_was_given_is_kept_and_its_failure_said(growth, said):
    text = said(growth.example("(0,1),(1,3),(2,7); a = 0; b = 0").sections[-1])
    assert "E = 59 before the step" in text and "59 after it. So from this start the step does not lower it." in text


def test_an_exercise_on_a_method_goes_downhill(growth, topic, said):
    assert all("has lowered it" in said(each.exercise(1).sections[-1]) for each in (growth, topic("gradient-descent")))


def test_an_invented_step_size_suits_the_data(topic, said):
    assert "has lowered it" in said(topic("gradient-descent").example("(100,1),(200,3),(300,4)").sections[-1])


def test_irrational_sums_are_called_rounded_and_make_no_step(said):
    example = derive.minimize(r"\sum_i (y_i - a \sin x_i - b)^2", "a,b").example(FIVE).sections[-1]
    slope, intercept = np.polyfit(np.sin([1, 2, 3, 4, 5]), [1, 3, 4, 6, 5], 1)
    assert [str(step.relation.right) for step in blocks(example, Step)] == ["(1 + 3 + 4 + 6 + 5) / 5", "3.8"]
    assert f"a ≈ −{-slope:.5g} and b ≈ {intercept:.5g}" in said(example)


def test_long_fractions_are_rounded(topic, said):
    points = [(156.8, 41.5), (179.13, 41.1), (189.1, 61.3), (153.27, 73.2)]
    slope, intercept = np.polyfit(*np.transpose(points), 1)
    least = sum((y - slope * x - intercept) ** 2 for x, y in points)
    for name in ("line", "line-elimination"):
        text = said(topic(name).example(points).sections[-1])
        assert f"E = {least:.5g} rounded" in text and not re.search(r"\d{7}/|/\d{7}", text)


def test_a_derivative_is_worked_at_a_point():
    example = derive.gradient(r"x^\top A x", "x").example(x=[1, 2], A=[[1, 2], [0, 3]]).sections[-1]
    assert numbers_in(blocks(example, Step)[-1].relation.right).ravel().tolist() == [6, 14]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("line", "(0.1,1),(0.1,2),(0.1,3)", "all x are equal"),
        ("line", "(1,1)", "only one point"),
        ("line", "(1,1),(2,three)", "cannot read the numbers"),
        ("line", "(1,1),(2,3),(4)", "rows of one length"),
        ("line", "(1,1,1),(2,3,1)", r"each point must be \(x, y\)"),
        ("line", "x = 1,2,3; y = 1,2", "y has 2 values"),
        ("line", "x = 1,2,3", "no values are given for y"),
        ("line", "(1,1),(2,3); x = 1,2", "given twice"),
        ("line", "(1,1),(2,3); q = 2", "there is no q"),
        ("line", "(1,1),(2,1/0)", "not a finite number"),
        ("line", {"x": [1, 2], "y": [1, float("nan")]}, "not a finite number"),
        ("line", "absent.csv", "cannot read absent.csv"),
        ("line", [(k, k) for k in range(31)], "up to 30 points"),
        ("ridge", "(1,1),(2,3); lambda = -1", "needs λ > 0"),
        ("normal-equation", {"X": [[1, 2], [2, 4]], "y": [1, 2]}, "det"),
        ("inverse-2x2", "a = 1, b = 2, c = 2, d = 4", "a d − b c ≠ 0"),
        ("inverse-2x2", "(1,2),(3,4)", "give its values by name"),
    ],
)
def test_bad_data_is_refused_with_its_cause(topic, name, data, message):
    with pytest.raises(InputError, match=message):
        topic(name).example(data)


def test_a_slip_in_the_arithmetic_is_caught_by_the_kernel(topic, monkeypatch):
    monkeypatch.setattr(linear, "_determinant", lambda cells: Fraction(49))
    with pytest.raises(NotProved):
        topic("line").example(FIVE)


def test_a_wrong_formula_is_caught_by_its_example(topic):
    (slope, formula), intercept = topic("line").results
    with pytest.raises(Disagreement, match="normal equations give"):
        replace(topic("line"), results=((slope, t.neg(formula)), intercept)).example(FIVE)


@pytest.mark.parametrize("seed", range(4))
def test_an_exercise_has_small_data_a_tidy_answer_and_its_solution_apart(topic, seed):
    question, solution = topic("line").exercise(seed).sections[-2:]
    x, y = ([int(t.number_in(cell)) for cell in row[1:]] for row in blocks(question, Table)[0].rows)
    fit = numeric.exact_solve(x, y)
    assert answer(solution) == list(fit.coefficients)
    assert all((10 * each).denominator == 1 and each for each in fit.coefficients)
    assert fit.squared_error > 0 and max(map(abs, x + y)) <= 20
    assert solution.own_page and not question.own_page and not blocks(question, Step)


def test_an_exercise_has_tidy_means_where_its_solution_goes_by_them():
    question = derive.minimize(r"\sum_i v_i (y_i - a - b x_i)^2", "a,b", "v_i > 0").exercise(3).sections[-2]
    x, y, v = (np.array([t.number_in(cell) for cell in row[1:]]) for row in blocks(question, Table)[0].rows)
    assert all(1000 % (v @ each / sum(v)).denominator == 0 for each in (x, y)) and len(set(v)) > 1


def test_an_exercise_depends_on_its_seed_alone(topic, said):
    first, again, other = (said(topic("ridge").exercise(seed).sections[-2]) for seed in (1, 1, 2))
    assert first == again != other


def test_a_users_table_keeps_its_names_as_text(said):
    columns = [list(map(Fraction, column)) for column in zip(*FIVE, strict=True)]
    notes = table_notes(columns, [r"키_\input{x}", "<b>50%</b>"], lang="ko")
    assert answer(notes.sections[-1]) == [Fraction(11, 10), Fraction(1, 2)]
    assert r"\input{x}" not in notes.latex() and "<b>50" not in notes.html()
    assert "determinant" in [step.rule for step in notes.steps]
    assert blocks(notes.sections[-1], Figure)[0].panels[0].y_label == "<b>50%</b>"


def test_a_users_table_with_two_predictors_and_no_intercept():
    x, z, y = [1, 2, 3, 4], [1, 0, 2, 2], [3, 1, 7, 9]
    notes = table_notes([list(map(Fraction, column)) for column in (x, z, y)], "abc", intercept=False)
    assert answer(notes.sections[-1]) == list(
        numeric.exact_solve(np.transpose([x, z]), y, intercept=False).coefficients
    )
    assert "cofactors" in [step.rule for step in table_notes([x, z, y], "abc").steps]
    with pytest.raises(TooLarge, match="4 coefficients"):
        table_notes([x, z, y], "abc", degree=2)


def test_the_picture_of_a_table_shows_its_residuals():
    fit, residuals = table_figure(np.transpose(FIVE), ["x", "y"], [1.1, 0.5]).panels
    assert [y for _, y in residuals.layers[0].points] == pytest.approx([-0.6, 0.3, 0.2, 1.1, -1])
    assert np.ravel(fit.layers[2].points[:2]) == pytest.approx([1, 1, 1, 1.6])

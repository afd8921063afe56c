import json
import math
import sys

import pytest
import sympy

import derive
from derive import cli
from derive.errors import InputError
from derive.steps import Figure, Table


def test_the_iterates_of_a_square_root_are_those_found_by_hand():
    run = derive.newton("x^2 - 2", start=3)
    assert run.iterates[:3] == pytest.approx((3, 11 / 6, 193 / 132))
    assert run.converged and run.solution == pytest.approx(math.sqrt(2), rel=1e-15)
    assert isinstance(run, derive.Derivation) and all(step.verdict for step in run.steps)
    assert run.function()(x=3).x == pytest.approx(11 / 6)


def test_without_a_start_the_update_is_only_derived():
    x, a = sympy.symbols("x a")
    derivation = derive.newton(x**2 - a)
    assert sympy.simplify(derivation.result["x"].expr - (x + a / x) / 2) == 0
    assert not any(isinstance(block, Table) for block in derivation.blocks)


@pytest.mark.parametrize(
    ("formula", "arguments", "solution"),
    [
        (r"\cos x = x", {"start": r"\pi/4"}, 0.7390851332151607),
        (sympy.Eq(sympy.Symbol("t") ** 3, 8), {"start": 1}, 2),
        ("g(t) = t^3 - 8", {"start": "1"}, 2),
        ("x^2 - a", {"start": -1, "given": "a = 9"}, -3),
        ("u^2 - p", {"start": 1, "data": {"p": 9}}, 3),
        ("x^2 + y^2 = 5, x y = 2", {"start": [3, 0.5]}, (2, 1)),
        (["x^2 - 4", "x - 2 y"], {"start": "y = 0, x = 1"}, (1, 2)),
        ("(1 - x)^2 + 100 (y - x^2)^2", {"start": [-1.2, 1], "minimize": True}, (1, 1)),
        (r"\|y - X w\|^2", {"wrt": "w", "start": [7, -3], "minimize": True, "data": "(1,1),(2,3),(3,5)"}, (-1, 2)),
    ],
)
def test_what_was_asked_is_inferred(formula, arguments, solution):
    assert derive.newton(formula, **arguments).solution == pytest.approx(solution)


@pytest.mark.parametrize(
    ("formula", "start", "minimize", "converged", "words"),
    [
        ("t^4 - t^2 + 1", 0.001, False, False, "No root was found. The iteration ran out of steps"),
        ("x^3 - 2x + 2", 0, False, False, "cycling"),
        ("x^2 + 1", 0, False, False, "The derivative is zero at x = 0"),
        (r"\log x", 3, False, False, "left the domain"),
        (r"\sqrt{1 + x^2}", 1.1, True, False, "No minimum was found. The iterates diverged"),
        ("x^3 + x", 0, True, False, "The second derivative is zero"),
        ("x^3 + x + y^2", [0, 1], True, False, "The Hessian is singular"),
        ("x^2 - y^2", [1, 2], True, True, "a saddle point of f, not a minimum"),
        (r"\cos x", 0.5, True, True, "a local maximum of f, not a minimum"),
        ("x^3", 1, True, True, "point of inflection"),
        ("x^2 - 2x", 5, True, True, "in one step, to x = 1. That is a local minimum"),
        ("x^2 - 4", 2, False, True, "converged at once"),
    ],
)
def test_the_ending_is_told_truthfully(said, formula, start, minimize, converged, words):
    run = derive.newton(formula, start=start, minimize=minimize)
    assert run.converged is converged and (run.solution is not None) is converged
    assert words in said(run.sections[-1])
    assert ("찾지 못하였다" in run.latex(lang="ko")) is not converged


def test_a_long_table_keeps_its_ends():
    run = derive.newton("e^x", start=0, max_steps=40)
    (table,) = [block for block in run.blocks if isinstance(block, Table)]
    assert [row[0] for row in table.rows] == [*range(8), "⋮", 38, 39, 40]


def test_descent_converges_just_below_the_largest_stable_step_and_not_above(said):
    # The Hessian of x² + xy + y² has the eigenvalues 1 and 3.
    below, above = (derive.gradient_descent("x^2 + x y + y^2", start=[1, 2], step_size=size) for size in (0.6, 0.75))
    assert below.largest_stable_step == pytest.approx(2 / 3)
    assert below.iterates[1] == pytest.approx((1 - 0.6 * 4, 2 - 0.6 * 5))
    assert below.converged and above.trace.ending == "diverged"
    assert "too large" in said(above.sections[-1])
    assert any(isinstance(block, Figure) for block in below.blocks)


@pytest.mark.parametrize("start", [[2, 0], [0, 3], [2, 1]])
def test_level_curves_fill_the_picture_whichever_way_the_path_runs(start):
    run = derive.gradient_descent("x^2 + y^2", start=start, step_size=0.25)
    (panel,) = next(block for block in run.blocks if isinstance(block, Figure)).panels
    (left, right), (bottom, top) = panel.x_limits, panel.y_limits
    assert panel.true_angles and (right - left) / (top - bottom) == pytest.approx(1.5)
    assert all(left < x < right and bottom < y < top for x, y in run.iterates)


def test_descent_chooses_a_step_only_on_a_quadratic_with_a_minimum(said):
    assert derive.gradient_descent("(x - 3)^2 + 4 y^2", start=[0, 1]).solution == pytest.approx((3, 0), abs=1e-8)
    saddle = derive.gradient_descent("x^2 - y^2", start=[1, 1], step_size=0.1, max_steps=5)
    assert saddle.largest_stable_step is None and "no step size is stable" in said(saddle.sections[-1])
    with pytest.raises(InputError, match="give a step size"):
        derive.gradient_descent("x^4", start=1)
    with pytest.raises(InputError, match="must be a positive number"):
        derive.gradient_descent("x^2", start=1, step_size=0)


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("w^2 - b", {"start": 1}, "name the variables"),
        ("x^2 - a", {"start": 1}, "a has no value"),
        ("3", {"start": 1}, "no variable"),
        ("x^2 > 2", {"start": 1}, "inequality"),
        ("x^2 - 2", {"wrt": 3}, "start=3"),
        ("x^2 - 2", {"start": [1, 2]}, "has 2 numbers, but needs 1"),
        ("x^2 - 2", {"start": float("nan")}, "cannot read the start"),
        ("x^2 - 2", {"start": "z = 1"}, "z does not occur"),
        ("x^2 - 2", {"start": 1, "given": "x < 0"}, "does not hold"),
        ("x^2 - 2", {"start": 1, "max_steps": 10**9}, "number of steps"),
        (r"\log x", {"start": -1}, "no finite value at the start"),
    ],
)
def test_bad_input_names_its_cause(formula, arguments, message):
    with pytest.raises(ValueError, match=message):
        derive.newton(formula, **arguments)


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["derive", "newton", *arguments])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_the_command_prints_the_update_and_the_table(command):
    status, out, _ = command("-x^2 + 2", "--start", "-3")
    assert status == 0 and "xₖ₊₁" in out and "−1.83333333333" in out and "That is a root" in out


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        (["x^2 - 4", "--start", "4", "--max-steps", "1"], 1, {"converged": False, "iterates": [4, 2.5]}),
        (["x^2 - y^2", "--start", "1,2", "--minimize"], 0, {"iterates": [[1, 2], [0, 0]], "kind": "saddle"}),
        (["x^2", "--start", "1", "--descent"], 0, {"converged": True, "largest_stable_step": 1}),
        ([r"\sqrt{1+x^2}", "--start", "1.1", "--minimize"], 1, {"ending": "diverged", "solution": None}),
    ],
)
def test_the_command_gives_json(command, arguments, status, expected):
    found, out, _ = command(*arguments, "--json")
    assert found == status and expected.items() <= json.loads(out, parse_constant=pytest.fail).items()


def test_the_command_writes_notes_and_keeps_json_clean(command, tmp_path):
    status, out, _ = command("x^2 - 2", "--start", "3", "--out", "notes", "--format", "md", "--json")
    assert status == 0 and json.loads(out)["converged"]
    assert "Cross-check" in (tmp_path / "notes" / "newton-root.md").read_text(encoding="utf-8")


def test_the_command_refuses_bad_input_with_one_message(command):
    status, out, err = command("x^2 - 2", "--json")
    assert (status, out) == (2, "") and "--start" in err

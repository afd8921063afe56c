import math

import numpy as np
import pytest
from numpy.polynomial import Polynomial

from numeric import DataError, datasets, exact_solve, gradient_descent, largest_stable_step, newton_minimum, newton_root


def polynomial(*rising):
    """A polynomial in expanded form, with its first two derivatives."""
    p = Polynomial(rising)
    return p, p.deriv(), p.deriv(2)


def power(k, centre=0.0):
    return (
        lambda x: (x - centre) ** k,
        lambda x: k * (x - centre) ** (k - 1),
        lambda x: k * (k - 1) * (x - centre) ** (k - 2),
    )


def squared_error(x, y):
    design = np.column_stack([x, np.ones(len(y))])
    return (
        lambda w: ((y - design @ w) ** 2).sum(),
        lambda w: -2 * design.T @ (y - design @ w),
        lambda w: 2 * design.T @ design,
    )


ROOTS = {
    "simple": (polynomial(-2, 0, 1), 1, math.sqrt(2), 1e-15),
    "from afar": (polynomial(-2, 0, 1), 1e12, math.sqrt(2), 1e-15),
    "at the start": (polynomial(-1, 1), 1, 1, 0),
    "tiny values": (polynomial(-1e-20, 1e-20), 5, 1, 1e-15),
    "huge values": (polynomial(-2e200, 0, 1e200), 5, math.sqrt(2), 1e-15),
    "huge root": (polynomial(-2e24, 0, 1), 1, math.sqrt(2) * 1e12, 1e-15),
    "tiny root": (polynomial(-2e-40, 0, 1), 1, math.sqrt(2) * 1e-20, 1e-15),
    "double": (power(2, 1), 3, 1, 1e-15),
    "double at 0": (power(2), 1, 0, 0),
    "double at the start": (power(2), 0, 0, 0),
    "fivefold at 0": (power(5), 1, 0, 0),
    "double, expanded": (polynomial(0.01, -0.2, 1), 3, 0.1, 1e-6),
    "triple, expanded": (polynomial(-0.343, 1.47, -2.1, 1), 3, 0.7, 1e-4),
    "double, irrational": (polynomial(4, 0, -4, 0, 1), 3, math.sqrt(2), 1e-7),
    "ill-conditioned": (polynomial(*Polynomial.fromroots(range(1, 13)).coef), 9.1, 9, 1e-7),
    "a staircase": ((lambda x: (1e6 + x) - 1e6 - 0.1, lambda x: 1), 3, 0.1, 1e-8),
    "sine": ((math.sin, math.cos), 3, math.pi, 1e-15),
    "sine at 0": ((math.sin, math.cos), 0.5, 0, 0),
    "after a long climb": ((lambda x: math.log(x) - 50, lambda x: 1 / x), 1, math.exp(50), 1e-13),
    "after a long slide": ((lambda x: math.exp(x) - 2, math.exp), 100, math.log(2), 1e-15),
    "at the domain's edge": ((math.sqrt, lambda x: 0.5 / math.sqrt(x)), 0, 0, 0),
}


@pytest.mark.parametrize(("functions", "start", "root", "tolerance"), ROOTS.values(), ids=ROOTS)
def test_finds_the_root(functions, start, root, tolerance):
    trace = newton_root(*functions[:2], start)
    assert trace.converged, trace.reason
    assert trace.solution == pytest.approx(root, rel=tolerance, abs=0)


ROOTLESS = {
    "quartic": polynomial(1, 0, -1, 0, 1)[:2],
    "just above the axis": polynomial(1e-20, 0, 1)[:2],
    "just above the axis, away from 0": polynomial(1 + 1e-11, -2, 1)[:2],
    "tiny": polynomial(1e-30, 0, 1e-30)[:2],
    "exponential": (math.exp, math.exp),
    "reciprocal": (lambda x: 1 / x, lambda x: -1 / x**2),
    "bell": (lambda x: np.exp(-x * x), lambda x: -2 * x * np.exp(-x * x)),
    "rounds to 0": (lambda x: 1 - np.tanh(x), lambda x: -1 / np.cosh(x) ** 2),
    "softplus": (lambda x: np.log(1 + np.exp(x)), lambda x: 1 / (1 + np.exp(-x))),
    "wave": (lambda x: np.cos(x) + 1.5, lambda x: -np.sin(x)),
    "kink": (lambda x: abs(x - 1) + 1e-6, lambda x: np.sign(x - 1)),
    "secant": (lambda x: 1 / np.cos(x), lambda x: np.sin(x) / np.cos(x) ** 2),
}


@pytest.mark.parametrize("start", [0.001, 0.7, math.pi / 2, math.pi, -4, 17])
@pytest.mark.parametrize("functions", ROOTLESS.values(), ids=ROOTLESS)
def test_claims_no_root_where_there_is_none(functions, start):
    trace = newton_root(*functions, start, max_steps=120)
    assert trace.solution is None
    assert trace.reason.startswith("No root found: ")
    assert np.isfinite([trace.iterates, trace.values]).all()


@pytest.mark.parametrize(
    ("functions", "start", "ending"),
    [
        (polynomial(-1, 0, 1), 0, "zero derivative"),
        ((math.exp, math.exp), -700, "zero derivative"),
        (polynomial(2, -2, 0, 1), 0, "cycling"),
        (polynomial(2, -2, 0, 1), 0.01, "cycling"),
        ((math.atan, lambda x: 1 / (1 + x * x)), 1.5, "diverged"),
        ((np.cbrt, lambda x: 1 / (3 * np.cbrt(x) ** 2)), 1, "diverged"),
        ((lambda x: 1 / x, lambda x: -1 / x**2), 1, "diverged"),
        ((math.log, lambda x: 1 / x), 3, "left the domain"),
        ((lambda x: float(x) ** 0.5 - 1, lambda x: 0.5 / x**0.5), 9, "left the domain"),
        (polynomial(1, 0, -1, 0, 1), 0.001, "out of steps"),
        ((lambda x: np.cosh(x - 1e9), lambda x: np.sinh(x - 1e9)), 1e9 + 3, "out of steps"),
    ],
)
def test_says_how_it_ended(functions, start, ending):
    assert newton_root(*functions[:2], start).ending == ending


def test_iterates_are_the_textbook_ones():
    trace = newton_root(*polynomial(-2, 0, 1)[:2], 1, max_steps=3)
    assert trace.iterates == pytest.approx([1, 3 / 2, 17 / 12, 577 / 408], rel=1e-15)
    assert trace.values[:3] == pytest.approx([-1, 1 / 4, 1 / 144])
    assert (trace.ending, trace.steps) == ("out of steps", 3)


def test_systems():
    circle_and_line = lambda v: [v @ v - 2, v[0] - v[1]], lambda v: [2 * v, [1, -1]]
    assert newton_root(*circle_and_line, [3, 0.5]).solution == pytest.approx((1, 1), rel=1e-15)
    assert "Jacobian is singular" in newton_root(*circle_and_line, [1, -1]).reason
    mixed = lambda v: [v[0] ** 2, 1e-30 * (v[1] - 1e9)], lambda v: [[2 * v[0], 0], [0, 1e-30]]
    assert newton_root(*mixed, [1, 1]).solution == pytest.approx((0, 1e9), rel=1e-15, abs=0)
    rootless = lambda v: [1 - np.tanh(v[0]), v[1] - v[0]], lambda v: [[-1 / np.cosh(v[0]) ** 2, 0], [-1, 1]]
    assert not newton_root(*rootless, [1, 1]).converged


@pytest.mark.parametrize(
    ("functions", "start", "kind"),
    [
        (power(2, 3), 0, "minimum"),
        (polynomial(0, 0, -1e-30), 1, "maximum"),
        (polynomial(1, 0, -1, 0, 1), 0.001, "maximum"),
        (polynomial(1, 0, -1, 0, 1), 1, "minimum"),
        (power(3), 1, "saddle"),
        (power(3), 0, "saddle"),
        (power(3, 1), 2, "saddle"),
        (polynomial(-0.343, 1.47, -2.1, 1), 2, "saddle"),
        (power(4), 1, "minimum"),
        (power(4, 5), 1, "minimum"),
        ((lambda x: x - np.sin(x), lambda x: 1 - np.cos(x), np.sin), 1, "saddle"),
        ((lambda v: v[0] ** 2 - v[1] ** 2, lambda v: v * [2, -2], lambda v: np.diag([2, -2])), [1, 2], "saddle"),
        ((lambda v: v[0] * v[1], lambda v: v[::-1], lambda v: [[0, 1], [1, 0]]), [1, 2], "saddle"),
        ((lambda v: -v @ v, lambda v: -2 * v, lambda v: -2 * np.eye(2)), [1, 2], "maximum"),
        (
            (lambda v: sum((v - 1) ** 3), lambda v: 3 * (v - 1) ** 2, lambda v: np.diag(6 * v - 6)),
            [2, 3],
            "undetermined",
        ),
        ((lambda v: sum(v**3), lambda v: 3 * v**2, lambda v: np.diag(6 * v)), [2, 3], "undetermined"),
    ],
)
def test_kind_of_stationary_point(functions, start, kind):
    trace = newton_minimum(*functions, start)
    assert (trace.converged, trace.kind) == (True, kind)


def test_kinds_at_multiple_roots_of_the_derivative_on_any_scale():
    random, undetermined = np.random.RandomState(0), 0
    for _ in range(60):
        scale = 10.0 ** random.choice([-6, 0, 9])
        roots, orders = 0.37 * scale * random.choice(np.arange(-8, 9), 3, replace=False), random.randint(1, 4, 3)
        slope = Polynomial.fromroots(np.repeat(roots, orders))
        trace = newton_minimum(slope.integ(), slope, slope.deriv(), 5 * scale * random.normal())
        j = np.abs(roots - trace.solution).argmin()
        rising = np.prod(np.sign(roots[j] - np.delete(roots, j)) ** np.delete(orders, j)) > 0
        assert trace.kind in ("saddle" if orders[j] == 2 else "minimum" if rising else "maximum", "undetermined")
        undetermined += trace.kind == "undetermined"
    assert undetermined <= 2


def test_separable_logistic_data_has_no_minimum():
    def run(x):
        def chance(w):
            return 1 / (1 + np.exp(-x @ w))

        y = x[:, 0] > 0
        return newton_minimum(
            lambda w: (np.logaddexp(0, x @ w) - y * (x @ w)).sum(),
            lambda w: x.T @ (chance(w) - y),
            lambda w: x.T * chance(w) * (1 - chance(w)) @ x,
            np.zeros(3),
            max_steps=80,
        )

    assert not any(run(x).converged for x in np.random.RandomState(0).normal(size=(15, 50, 3)))


def test_newton_can_fail_on_a_convex_function():
    hyperbola = lambda x: np.sqrt(1 + x * x), lambda x: x / np.sqrt(1 + x * x), lambda x: (1 + x * x) ** -1.5
    assert [newton_minimum(*hyperbola, start).ending for start in (0.9, 1, 1.1)] == ["converged", "cycling", "diverged"]
    assert newton_minimum(*hyperbola, 1.1).iterates[1] == pytest.approx(-(1.1**3))


def test_other_endings_of_a_minimisation():
    valley = lambda v: v.sum() ** 2, lambda v: [2 * v.sum()] * 2, lambda v: np.full((2, 2), 2)
    assert newton_minimum(*valley, [1, 2]).ending == "singular Hessian"
    assert newton_minimum(lambda x: x - np.log(x), lambda x: 1 - 1 / x, lambda x: x**-2, 3).ending == "left the domain"
    assert newton_minimum(np.exp, np.exp, np.exp, 0).kind is None


@pytest.mark.parametrize("data", [datasets.five_points(), datasets.noisy_line(), datasets.mixed_scales()])
def test_one_newton_step_solves_least_squares(data):
    expected = exact_solve(*data).floats()
    trace = newton_minimum(*squared_error(*data), np.zeros(len(expected)))
    assert trace.iterates[1] == pytest.approx(expected, rel=1e-10)
    assert trace.kind == "minimum"
    assert trace.steps <= 3


def test_gradient_descent_either_side_of_the_largest_stable_step():
    loss, gradient, hessian = squared_error(*datasets.five_points())
    limit = largest_stable_step(hessian(None))
    assert limit == pytest.approx(2 / (60 + math.sqrt(3400)))
    below = gradient_descent(loss, gradient, [0, 0], 0.95 * limit)
    assert (below.solution, below.kind) == (pytest.approx((1.1, 0.5), abs=2e-9), "minimum")
    assert gradient_descent(loss, gradient, [0, 0], 1.05 * limit).ending == "diverged"


@pytest.mark.parametrize(
    ("functions", "start", "rate", "ending", "kind"),
    [
        (power(2), 1, 0.1, "converged", "minimum"),
        (power(2), 1, 0.5, "converged", "minimum"),
        (power(2, 1e12), 0, 0.1, "converged", "minimum"),
        (power(2), 1, 1.0, "cycling", None),
        (power(2), 1, 1e-12, "out of steps", None),
        (power(2), 1, 1e-20, "cycling", None),
        (power(3), 1, 0.1, "out of steps", None),
        (polynomial(0, 0, -1), 0, 0.1, "converged", "maximum"),
        ((np.exp, np.exp), -30, 1.0, "out of steps", None),
        ((np.exp, np.exp), 0, 1000.0, "zero derivative", None),
        ((np.sqrt, lambda x: 0.5 / np.sqrt(x)), 1, 0.3, "left the domain", None),
        ((lambda v: v[0] ** 2 - v[1] ** 2, lambda v: v * [2, -2]), [1, 0], 0.1, "converged", "saddle"),
        ((lambda v: (v.sum() - 1) ** 2, lambda v: [2 * v.sum() - 2] * 2), [1, 2], 0.1, "converged", "undetermined"),
    ],
)
def test_endings_of_gradient_descent(functions, start, rate, ending, kind):
    trace = gradient_descent(*functions[:2], start, rate, max_steps=200)
    assert (trace.ending, trace.kind) == (ending, kind)


def test_gradient_descent_does_not_take_a_start_near_a_large_minimum_for_it():
    assert gradient_descent(*power(2, 1e10)[:2], 1e10 + 1, 0.1).solution == pytest.approx(1e10, abs=2e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: newton_root(math.log, math.log, -1), "no finite value at the start"),
        (lambda: newton_root(math.sin, math.cos, math.nan), "NaN"),
        (lambda: newton_root(math.sin, math.cos, 1, max_steps=-1), "number of steps"),
        (lambda: newton_root(np.sin, np.cos, [1, 2]), "gives 2 values, where 4 are needed"),
        (lambda: gradient_descent(math.sin, math.cos, 1, 0), "positive"),
        (lambda: largest_stable_step([[1, 0], [0, -1]]), "no step size is stable"),
        (lambda: largest_stable_step([[1, 2], [0, 1]]), "symmetric"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(DataError, match=message):
        call()


def test_a_long_trace_shows_its_ends():
    lines = repr(newton_root(math.exp, math.exp, 0)).splitlines()
    assert len(lines) == 23
    assert lines[-2].split()[:2] == ["500", "-500"]


def test_a_large_coordinate_does_not_vouch_for_a_small_one():
    centre, curvature = np.array([1e10, 1]), np.array([1, 1e-9])
    run = (lambda v: curvature @ (v - centre) ** 2, lambda v: 2 * curvature * (v - centre))
    assert gradient_descent(*run, [0, 5], 0.25, max_steps=100).ending == "out of steps"


def test_a_run_cut_short_on_its_way_to_a_distant_root_has_not_diverged():
    run = (lambda x: np.log(x) - 50, lambda x: 1 / x, 1)
    assert (newton_root(*run, max_steps=8).ending, newton_root(*run).ending) == ("out of steps", "converged")


def test_arrays_that_do_not_fit_are_not_an_edge_of_the_domain():
    with pytest.raises(DataError, match=r"the gradient cannot take a point of shape \(2,\)"):
        gradient_descent(lambda v: v @ v, lambda v: v + np.ones(3), [1, 2], 0.1)

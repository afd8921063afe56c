import math

import numpy as np
import pytest

from numeric import DataError, check_derivative, datasets

X, Y = datasets.noisy_line()
CASES = {
    "sine": (math.sin, math.cos, 1.0),
    "fast wave": (lambda x: np.sin(1e4 * x), lambda x: 1e4 * np.cos(1e4 * x), 0.3),
    "wave, far out": (math.sin, math.cos, 1e7),
    "narrow bump": (lambda x: np.exp(-1e4 * x * x), lambda x: -2e4 * x * np.exp(-1e4 * x * x), 0.01),
    "near the domain's edge": (math.log, lambda x: 1 / x, 1e-9),
    "near 0": (math.exp, math.exp, 1e-12),
    "steep": (math.exp, math.exp, 300.0),
    "tiny": (lambda x: 1e-30 * x**3, lambda x: 3e-30 * x**2, 2.0),
    "on a large constant": (lambda x: 1e6 + x * x, lambda x: 2 * x, 1.0),
    "gradient": (
        lambda w: ((Y - w[0] * X - w[1]) ** 2).sum(),
        lambda w: -2 * np.array([X @ (Y - w[0] * X - w[1]), (Y - w[0] * X - w[1]).sum()]),
        [0.7, 0.0],
    ),
    "Jacobian": (lambda v: [v[0] * v[1], v[0] ** 2], lambda v: np.array([[v[1], v[0]], [2 * v[0], 0]]), [2, 3]),
    "by a matrix": (np.linalg.det, lambda a: np.linalg.det(a) * np.linalg.inv(a).T, [[1, 2], [3, 5]]),
}


@pytest.mark.parametrize(("function", "derivative", "at"), CASES.values(), ids=CASES)
def test_tells_right_from_slightly_wrong(function, derivative, at):
    assert check_derivative(function, derivative, at).ok
    wrong = check_derivative(function, lambda x: 1.00001 * derivative(x), at)
    assert not wrong.ok
    assert repr(wrong).endswith("The derivative is wrong.")


def test_at_a_stationary_point():
    x, y = datasets.five_points()

    def loss(w):
        return ((y - w[0] * x - w[1]) ** 2).sum()

    assert check_derivative(loss, lambda w: [1e-15, 0], [1.1, 0.5]).ok
    assert not check_derivative(loss, lambda w: [1e-6, 0], [1.1, 0.5]).ok


def test_outside_the_domain():
    with pytest.raises(DataError, match="no finite value"):
        check_derivative(math.log, lambda x: 1 / x, -1.0)

"""Seeded data sets, each hard in one way. Each is a pair `(x, y)`.

They come from NumPy's legacy generator, whose stream is frozen, and use no BLAS, so they are the same everywhere.
"""

from typing import NamedTuple

import numpy as np

from numeric.arrays import Floats


class Data(NamedTuple):
    """x has a value, or a row, for each value of y."""

    x: Floats
    y: Floats


def five_points() -> Data:
    """(1, 1), (2, 3), (3, 4), (4, 6), (5, 5), whose line is y = 1.1x + 0.5."""
    return Data(np.arange(1.0, 6.0), np.array([1.0, 3.0, 4.0, 6.0, 5.0]))


def noisy_line(seed: int = 123) -> Data:
    """y = 0.3x + 0.8 with noise of up to 0.5, for x = 0…99."""
    return _course_line(seed, draw=0)


def outliers(seed: int = 123) -> Data:
    """A second draw of `noisy_line`, with y[5] = y[10] = 20."""
    data = _course_line(seed, draw=1)
    data.y[[5, 10]] = 20
    return data


def large_offset(seed: int = 123, offset: float = 1e8) -> Data:
    """`noisy_line` moved to x = offset + 0…99, where Σx² cannot hold the spread of x."""
    x, y = noisy_line(seed)
    return Data(x + offset, y + 0.3 * offset)


def mixed_scales(seed: int = 123, points: int = 100) -> Data:
    """Three columns of sizes 10⁻⁸, 1 and 10⁸, which matter equally to y."""
    random = np.random.RandomState(seed)
    x = random.uniform(-1, 1, (points, 3))
    return Data(x * [1e-8, 1, 1e8], 2 * x[:, 0] - 3 * x[:, 1] + x[:, 2] + 0.8 + random.uniform(-0.1, 0.1, points))


def near_collinear(seed: int = 123, points: int = 100, gap: float = 1e-7) -> Data:
    """Two columns that differ by at most `gap`."""
    random = np.random.RandomState(seed)
    first = random.uniform(0, 10, points)
    second = first + random.uniform(-gap, gap, points)
    return Data(np.column_stack([first, second]), 2 * first - second + 0.8 + random.uniform(-0.1, 0.1, points))


def _course_line(seed: int, draw: int) -> Data:
    random = np.random.RandomState(seed)
    # The course's published figures come after an unrelated draw of 50 numbers.
    random.uniform(size=50 + 100 * draw)
    x = np.arange(100.0)
    return Data(x, 0.3 * x + 0.8 + random.uniform(-0.5, 0.5, 100))

"""Computes the gradient AᵀW(Av) of a loss at three precisions, each with a bound on its rounding errors."""

from math import frexp, fsum
from typing import NamedTuple

import numpy as np

from numeric.arrays import Floats
from numeric.blocks import Blocks

UNIT = 2.0**-53
HIGH_BITS = 22
RUN = 32


class Gradient(NamedTuple):
    """`error` bounds each entry's error given the residuals Av, and `residual_error` the length of theirs."""

    value: Floats
    error: Floats
    residual_error: float


def plain_gradient(table: Blocks, v: Floats, norms: Floats) -> Gradient:
    """In float64 alone. A sum's error grows with its length, so only short runs of terms are added with rounding."""
    runs, squares = [], 0.0
    for block, weights in table:
        residuals = block @ v
        pulls = residuals if weights is None else residuals * weights
        squares += float(pulls @ residuals)
        whole, columns = len(block) // RUN * RUN, block.T[:-1]
        runs.append(np.vecdot(columns[:, :whole].reshape(len(columns), -1, RUN), pulls[:whole].reshape(-1, RUN)))
        if whole < len(block):
            runs.append(columns[:, whole:] @ pulls[whole:, None])
    terms = np.concatenate(runs, axis=1)
    if terms.shape[1] > RUN:
        bits = 52 - terms.shape[1].bit_length()
        terms = np.array([[part.sum() for part in _split(row, bits, 2)] for row in terms])
    error = (RUN + 4) * UNIT * squares**0.5 * norms[:-1]
    return Gradient(_sums(terms), error, (table.columns + 1) * UNIT * float(norms @ np.abs(v)))


def split_gradient(table: Blocks, v: Floats, norms: Floats, depth: int) -> Gradient:
    """With 22 bits more for each step of `depth`.

    A, v and the residuals are each split into `depth` high parts, so short that their products and sums are exact in
    float64, and a low part, so small that its rounding hardly counts.
    """
    rows, columns = table.rows, table.columns
    tops = np.ldexp(1.0, np.frexp(table.spans())[1])
    *v_highs, v_low = (part / tops for part in _split(v * tops, 53 - HIGH_BITS - columns.bit_length(), depth))
    rounders, buffers = ([np.empty_like(table.block) for _ in range(depth)] for _ in range(2))
    for level, rounder in enumerate(rounders):
        rounder[:] = _rounder(tops / 2 ** (HIGH_BITS * level), HIGH_BITS)
    terms, squares, low_squares, carry_squares = [], 0.0, 0.0, 0.0
    residuals: Floats
    carry: Floats
    for block, weights in table:
        carry, highs = block @ v_low, [buffer[: len(block)] for buffer in buffers]
        for high, rounder in zip(highs, rounders, strict=True):
            np.add(block, rounder[: len(block)], out=high)
            high -= rounder[: len(block)]
            block -= high
        carry += block @ (v - v_low)
        residuals, *others = (high @ v_high for high in highs for v_high in v_highs)
        for other in others:
            residuals, lost = _two_sum(residuals, other)
            carry += lost
            carry_squares += float(carry @ carry)
        residuals, carry = _two_sum(residuals, carry)
        if weights is not None:
            residuals, lost = _two_product(residuals, weights)
            carry = carry * weights + lost
        *r_highs, r_low = _split(residuals, 53 - HIGH_BITS - (rows - 1).bit_length(), depth)
        r_low += carry
        terms += [residuals @ block, *(part @ high for high in highs for part in (*r_highs, r_low))]
        squares += float(residuals @ residuals)
        low_squares += float(r_low @ r_low)
    gradient = _sums(np.transpose(terms))
    limits = table.points**0.5 * tops
    lows = limits / 2 ** (HIGH_BITS * depth + 1)
    # The norms are weighted, and these lengths must not be.
    lengths = (norms if table.weights is None else limits) + limits / 2 ** (HIGH_BITS - 1)
    error = (rows + 4) * (lengths * low_squares**0.5 + lows * squares**0.5) + 2 * np.abs(gradient)
    error += 4 * UNIT * lengths * squares**0.5
    residual_error = (columns + 4) * (lengths @ np.abs(v_low) + lows @ np.abs(v - v_low)) + depth * carry_squares**0.5
    return Gradient(gradient[:-1], UNIT * error[:-1], float(UNIT * residual_error))


def _sums(rows: Floats) -> Floats:
    """Each row's sum, correctly rounded."""
    return np.array([fsum(row) for row in rows.tolist()])


def _split(values: Floats, bits: int, depth: int) -> list[Floats]:
    """`depth` parts, each a multiple of its own unit with at most `bits` bits, and then what is left."""
    parts = []
    for _ in range(depth):
        rounder = _rounder(2.0 ** frexp(np.abs(values).max())[1], bits)
        parts.append((values + rounder) - rounder)
        values = values - parts[-1]
    return [*parts, values]


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Knuth's sum: the rounded a + b, and exactly what the rounding lost."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Dekker's product: the rounded a·b, and exactly what the rounding lost."""
    a_high, b_high = (spread - (spread - each) for each in (a, b) for spread in [each * (2.0**27 + 1)])
    product, a_low, b_low = a * b, a - a_high, b - b_high
    return product, (a_high * b_high - product) + a_high * b_low + a_low * b_high + a_low * b_low


def _rounder(top: Floats | float, bits: int) -> Floats | float:
    """Adding this and taking it away again rounds a number below `top`, a power of 2, to a multiple of top/2^bits."""
    return top * (1.5 * 2.0 ** (52 - bits))

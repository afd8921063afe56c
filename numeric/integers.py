"""Solves normal equations whose entries are long integers: in fractions, or far sooner to any number of bits.

It knows nothing of tables, units or rounding errors in the data.
"""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import arb_mat, ctx, fmpq_mat, fmpz_mat, nmod_mat
from numpy.typing import NDArray

from numeric.arrays import DataError, Floats

Integers: TypeAlias = NDArray[Any]
"""An array of Python's integers."""

Solution: TypeAlias = tuple[Integers, int]
"""Numerators, and their common denominator."""

MAX_FRACTION_BITS = 60_000
MAX_SYSTEM_BITS = 1_000_000
MAX_WORK = 2 * 10**11

_QUICK_FRACTION_BITS = 4_000
_WEAK_BITS = 30
_STEP_BITS = 60
_ROUNDS = 20
# Modulo this arbitrary prime, a matrix that is not singular seems so with a chance of 10⁻¹⁸.
_PRIME = 3_141_592_653_589_793_239


class Singular(Exception):
    """`columns` are one dependent set, from which none can be left out."""

    def __init__(self, columns: list[int]) -> None:
        self.columns = columns


def as_integers(values: object) -> Integers:
    return np.asarray(np.frompyfunc(int, 1, 1)(np.array(values, dtype=object)))


class System:
    """A symmetric, positive definite matrix of integers. With a semidefinite one, solving raises `Singular`."""

    def __init__(self, matrix: Integers) -> None:
        self.matrix = matrix
        self._flint = fmpz_mat(matrix.tolist())
        # Hadamard's bound on the determinant, which is the denominator of a solution.
        self._fraction_bits = sum(entry.bit_length() for entry in matrix.diagonal())

    def times(self, vector: Integers) -> Integers:
        return _product(self._flint, vector)

    def exactly(self, right: Integers) -> Solution:
        if self._fraction_bits > MAX_FRACTION_BITS:
            raise DataError(
                f"the exact fractions would have about {self._fraction_bits:,} bits each, and the limit is "
                f"{MAX_FRACTION_BITS:,}; floats() gives the coefficients correctly rounded"
            )
        _refuse_singular(self._flint)
        numerators, denominator = fmpq_mat(self._flint).solve(fmpq_mat(len(right), 1, right.tolist())).numer_denom()
        return as_integers(numerators.entries()), int(denominator)

    def nearly(self, right: Integers, bits: int) -> Solution:
        """The solution, with an error below 2⁻ᵇⁱᵗˢ in each entry."""
        if self._fraction_bits <= _QUICK_FRACTION_BITS:
            return self.exactly(right)
        if self._fraction_bits > MAX_SYSTEM_BITS:
            raise DataError(
                f"the columns' exact sums of squares take {self._fraction_bits:,} bits, and the limit is "
                f"{MAX_SYSTEM_BITS:,}; use fewer columns, or round the values that are tiny beside the rest"
            )
        return self._basis.solve(right, bits)

    def inverse(self) -> arb_mat:
        """Intervals around the inverse, with 70 bits right on the diagonal."""
        bits = 128
        while True:
            with ctx.workprec(bits):
                inverse = arb_mat(self._flint).solve(_identity(len(self.matrix)), nonstop=True)
            if all(inverse[j, j].rel_accuracy_bits() >= 70 for j in range(len(self.matrix))):
                return inverse
            bits *= 2

    @cached_property
    def _basis(self) -> "_Basis":
        return _Basis(self.matrix, self._flint)


class _Basis:
    """The same equations in a basis where float64 can invert them.

    Each round replaces one column for each direction in which the columns nearly cancel by that very combination. The
    change is made exactly, so what is left of the combination is a new column, with all its digits.
    """

    def __init__(self, matrix: Integers, flint: fmpz_mat) -> None:
        self.changes: list[tuple[list[int], Integers]] = []
        work = 0
        while True:
            sizes = as_integers([1 << entry.bit_length() // 2 for entry in matrix.diagonal()])
            self.top, self.factors = sizes.max(), sizes.max() // sizes
            values, vectors = np.linalg.eigh((matrix / (sizes * sizes[:, None])).astype(np.float64))
            weak = vectors[:, values <= values[-1] * 2.0**-_WEAK_BITS]
            if not weak.size:
                break
            if not self.changes:
                _refuse_singular(flint)
            work += weak.size * sum(entry.bit_length() for entry in matrix.diagonal())
            if work > MAX_WORK or len(self.changes) == _ROUNDS:
                raise DataError(
                    f"the {len(matrix)} columns are nearly dependent in {weak.shape[1]} ways, and telling them apart "
                    f"passes the limit of {MAX_WORK:.0e} operations or {15 * _ROUNDS} digits; use fewer columns"
                )
            places, mixes = _pivots(weak), as_integers(weak * 2.0**52) * self.factors[:, None]
            products, matrix = _product(flint, mixes), matrix.copy()
            products[places] = _product(fmpz_mat(mixes.T.tolist()), products)
            matrix[:, places], matrix[places] = products, products.T
            flint = fmpz_mat(matrix.tolist())
            self.changes.append((places, mixes))
        self.flint, self.inverse = flint, vectors / values @ vectors.T

    def solve(self, right: Integers, bits: int) -> Solution:
        """Iterative refinement. The residual is exact and the eigenvalues are known, so it bounds the error."""
        # What the least eigenvalue and the way back to the first basis can make of the last residual.
        growth = [self.factors << _STEP_BITS + _WEAK_BITS + 2, *(mixes for _, mixes in self.changes)]
        bits += sum(_bit_length(each) + len(each).bit_length() for each in growth)
        residual, solution = right << bits, np.zeros_like(right)
        for places, mixes in self.changes:
            residual[places] = residual @ mixes
        while True:
            scaled = residual * self.factors
            length = _bit_length(scaled)
            if (shift := length - 2 * (self.top.bit_length() - 1) - _STEP_BITS) < 0:
                break
            step = self.inverse @ (scaled / (1 << length)).astype(np.float64)
            step = as_integers(step * 2.0**_STEP_BITS) * self.factors
            solution += step << shift
            residual -= _product(self.flint, step) << shift
        for places, mixes in reversed(self.changes):
            shares, solution[places] = solution[places], 0
            solution += mixes @ shares
        return solution, 1 << bits


def _refuse_singular(matrix: fmpz_mat) -> None:
    basis, nullity = nmod_mat(matrix, _PRIME).nullspace()
    if nullity:
        raise Singular([j for j in range(matrix.nrows()) if basis[j, 0]])


def _pivots(vectors: Floats) -> list[int]:
    """A row for each column, by elimination with partial pivoting, such that those rows are independent."""
    rest, places = vectors.T.copy(), []
    for k, vector in enumerate(rest):
        places.append(place := int(np.abs(vector).argmax()))
        rest[k + 1 :] -= np.outer(rest[k + 1 :, place] / vector[place], vector)
    return places


def _product(left: fmpz_mat, right: Integers) -> Integers:
    product = left * fmpz_mat(right.reshape(len(right), -1).tolist())
    return as_integers(product.entries()).reshape(left.nrows(), *right.shape[1:])


def _bit_length(values: Integers) -> int:
    return int(np.abs(values).max()).bit_length()


def _identity(size: int) -> arb_mat:
    return arb_mat(np.eye(size, dtype=int).tolist())

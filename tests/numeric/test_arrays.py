from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from numeric import DataError, as_array, as_data


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, np.nan], r"x\[1\] is NaN"),
        ([[1, 2], [3, -np.inf]], r"x\[1, 1\] is infinite"),
        ([1, None], r"x\[1\] is None"),
        (pd.DataFrame({"a": [1, 2], "b": pd.array([1, None], dtype="Int64")}), r"x\[1, 1\] is <NA>"),
        (pd.DataFrame({"a": [1, 2], "b": ["3", "4"]}), r"x\[0, 1\] is '3'"),
        ([1, 2j], "complex"),
        (["1", "2"], "text"),
        (np.array(["2020-01-01"], dtype="datetime64[D]"), "dates"),
        (np.ma.array([1, 2], mask=[False, True]), r"x\[1\] is masked"),
        ([], "empty"),
        ([[1, 2], [3]], "unequal lengths"),
        ([10**400], "too large"),
    ],
)
def test_refuses(values, message):
    with pytest.raises(DataError, match=message):
        as_array(values, "x")


def test_takes_any_real_numbers():
    assert as_array([Fraction(1, 4), Decimal("0.5"), True, 2**70], "x").tolist() == [0.25, 0.5, 1, 2.0**70]
    assert as_array([1e308, 1e308], "x").tolist() == [1e308, 1e308]


def test_integers_cannot_overflow_afterwards():
    assert (as_array(np.array([4_000_000_000, 1]), "x") ** 2).sum() == 1.6e19


def test_float64_is_not_copied():
    values = np.arange(6.0)
    assert np.shares_memory(as_array(values[::2], "x"), values)


def test_a_single_number_is_not_data():
    with pytest.raises(DataError, match="y is a single number"):
        as_data({"x": [1], "y": 2})

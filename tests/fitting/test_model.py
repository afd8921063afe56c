import json
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest

from derive.fitting import fit_file
from numeric import correct_digits


@pytest.fixture
def table(tmp_path):
    def save(header, rows):
        (path := tmp_path / "table.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return path

    return save


def test_fourteen_digits_on_nist(shared):
    folder = shared / "data" / "nist"
    for name, certified in json.loads((folder / "certified.json").read_text()).items():
        found = fit_file(
            folder / f"{name}.csv", "y", degree=certified["degree"], intercept=certified["intercept"]
        ).data()
        values = [*found["coefficients"].values(), *found["standard_errors"].values(), found["r_squared"]]
        expected = [*certified["coefficients"], *certified["standard_errors"], certified["r_squared"]]
        assert min(correct_digits(a, Fraction(b)) for a, b in zip(values, expected, strict=True)) >= 14, name


def test_powers_of_decimals_are_exact(table):
    with localcontext(prec=80):
        xs = [Decimal(-900 + 13 * k) / 100 for k in range(40)]
        rows = [(x, sum((k + 1) * x**k for k in range(11))) for x in xs]
    fit = fit_file(table("x,y", rows), "y", degree=10)
    assert list(fit.data()["coefficients"].items())[:3] == [("intercept", 1), ("x", 2), ("x^2", 3)]
    assert fit.exact.coefficients == (*range(2, 12), 1)
    assert fit.comparison.lost_digits == ("normal equations", "lstsq")


def test_decimals_finer_than_float64(table):
    fit = fit_file(table("x,y", [(f"100000000000000000.{k}", k) for k in range(5)]), "y")
    assert fit.exact.coefficients == (10, -(10**18))


def test_powers_past_float64_fail_only_numpy(table):
    data = fit_file(table("x,y", [(f"{k}e160", f"{k * k}e280") for k in range(5)]), "y", degree=2).data()
    assert data["coefficients"] == {"intercept": 0, "x": 0, "x^2": 1e-40}
    assert data["crosscheck"]["lstsq"] == {"coefficients": None, "correct_digits": 0}
    json.dumps(data, allow_nan=False)


def test_a_long_table_counts_every_row_and_shows_progress(table):
    messages = []
    rows = [(k, 3 * k + 1) for k in range(100_000)] + [("0.001", "1.003")]
    fit = fit_file(table("x,y", rows), "y", progress=messages.append)
    assert (fit.exact.coefficients, fit.exact.points) == ((3, 1), 100_001)
    assert messages == ["read 100,000 rows", "summed 100,000 of 100,001 rows"]


def test_what_is_undefined_is_said_to_be(table):
    level = fit_file(table("x,y", [(0, 0.1), (1, 0.1), (3, 0.1)]), "y")
    assert (level.exact.coefficients, level.data()["r_squared"]) == ((0, Fraction(1, 10)), None)
    assert "R² is undefined" in level.text()
    two = fit_file(table("x,y", [(1, 3), (2, 5)]), "y")
    assert two.data()["standard_errors"] == {"intercept": None, "x": None}
    assert "Standard errors are undefined" in two.text()


@pytest.mark.parametrize("spelling", ["{!r}", "{:.15g}", "{:.18e}"])
def test_celsius_beside_fahrenheit(table, spelling):
    fahrenheit = np.random.RandomState(0).uniform(20, 90, 30).round(1).tolist()
    rows = [(spelling.format((f - 32) / 1.8), f, k % 7) for k, f in enumerate(fahrenheit)]
    with pytest.raises(ValueError, match="columns C, F and the intercept are linearly dependent to within rounding"):
        fit_file(table("C,F,y", rows), "y")


@pytest.mark.parametrize("spelling", ["{:.1f}", "{:.2f}", "{:.6f}", "{:g}", "{:.10g}"])
def test_rounded_celsius_beside_fahrenheit(table, spelling):
    rows = [(f, k % 3, spelling.format((f - 32) / 1.8), k % 7) for k, f in enumerate(range(20, 90, 4))]
    with pytest.raises(ValueError, match="columns C and F are linearly dependent to within the rounding of C"):
        fit_file(table("F,z,C,y", rows), "y")


@pytest.mark.parametrize(
    "rows",
    [
        [(k, f"{k}.00000000{k % 2}", k % 7) for k in range(20)],
        [(k / 10, k * k / 100, k % 7) for k in range(1, 12)],
        [(year, year**2, year % 7) for year in range(2000, 2020)],
        [(1, 0, 2), (2, 1, 4), (3, 0, 6), (4, 0, 8), (10, 1, 20)],
    ],
)
def test_close_columns_and_chance_sums_are_fitted(table, rows):
    assert fit_file(table("a,b,y", rows), "y").exact.points == len(rows)


def test_a_wide_table_that_fits_perfectly(table):
    random = np.random.RandomState(0)
    x, w = random.randint(-(10**6), 10**6, (150, 100)), random.randint(-2, 3, 100)
    rows = [[f"{value}e-3" for value in row] for row in np.column_stack([x, x @ w])]
    data = fit_file(table(",".join([*map("x{}".format, range(100)), "y"]), rows), "y").data()
    assert list(data["coefficients"].values()) == [0, *w]
    assert (data["r_squared"], {*data["standard_errors"].values()}) == (1, {0})


@pytest.mark.parametrize(
    ("header", "rows", "degree", "message"),
    [
        ("x,y", [(0.1, 1), (0.1, 2), (0.1, 4)], 1, "all x are equal"),
        ("x,y", [(1, 2)], 1, "at least 2 points"),
        ("x,y", [(1, 1), (2, 2), (1, 4), (2, 3)], 2, r"x, x\^2 and the intercept"),
        ("a,b,y", [(0, 1, 1), (1, 0, 2), (0, 1, 4)], 1, "a, b and the intercept"),
        ("intercept,y", [(1, 2), (2, 3)], 1, "two coefficients would be named 'intercept'"),
        ("x,y", [(1, 2)], 0, "degree must be from 1 to 30"),
        (",".join("abcdefghijy"), [range(11)], 30, "at degree 30 the limit is 91"),
        ("x,y", [(f"{k}e{k % 2 * 380 - 190}", k) for k in range(1, 33)], 30, "the limit is 1,000,000"),
        ("x,y", [(1, 1), (2, 3), (3, 4), (4, 6), (10, 14)], 1, "row 6 is the sum of the rows above"),
    ],
)
def test_refusals(table, header, rows, degree, message):
    with pytest.raises(ValueError, match=message):
        fit_file(table(header, rows), "y", degree=degree)

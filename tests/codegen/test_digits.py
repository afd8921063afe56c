"""The digits that functions keep, against fractions, and the input that they refuse."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from derive.codegen import compile_function, function
from derive.codegen.summation import Summation
from derive.codegen.sweep import Sweep
from derive.reader import read_formula
from derive.terms import Sym

SUMS = [r"S_{xx} := \sum_i (x_i - \bar x)^2", r"S_{xy} := \sum_i (x_i - \bar x)(y_i - \bar y)"]
NORMAL = function(r"(X^\top X)^{-1} X^\top y")
SIGMOID = r"s(z) := \frac{1}{1 + e^{-z}}"


def fitter(slope, intercept, given):
    w = read_formula(slope, given)
    b = read_formula(intercept, known=w.context, symbols=w.term.free)
    return compile_function({Sym("w"): w.term, Sym("b"): b.term}, b.context, name="line")


line = fitter("S_{xy} / S_{xx}", r"\bar y - w \bar x", SUMS)
uncentred = fitter(
    r"\frac{n \sum_i x_i y_i - \sum_i x_i \sum_j y_j}{n \sum_i x_i^2 - (\sum_i x_i)^2}", r"\bar y - w \bar x", []
)


def exact_line(x, y):
    x, y = ([Fraction(value) for value in np.asarray(column).tolist()] for column in (x, y))
    n, sx, sy = len(x), sum(x), sum(y)
    w = (n * sum(a * b for a, b in zip(x, y, strict=True)) - sx * sy) / (n * sum(a * a for a in x) - sx**2)
    return float(w), float((sy - w * sx) / n)


K = np.arange(10)


@pytest.mark.parametrize(
    ("x", "y", "w", "b"),
    [
        ([1, 2, 3, 4, 5], [1, 3, 4, 6, 5], 1.1, 0.5),
        (4e9 + 200 * K, K, 0.005, -2e7),
        (2e14 + 1e13 * K, K, 1e-13, -20),
        (np.arange(100_000), 3 * np.arange(100_000) + 1, 3, 1),
        (np.arange(100_000, dtype=np.int32), 3 * np.arange(100_000, dtype=np.int32) + 1, 3, 1),
        (np.arange(200, dtype=np.uint8), np.arange(200, dtype=np.uint8)[::-1], -1, 199),
        (1_700_000_000_000_000_001 + K, K, 1, -1_700_000_000_000_000_001),
        (np.float32([1e30, 2e30]), np.float32([1e30, 2e30]), 1, 0),
        (2.0**600 * K, K, 2.0**-600, 0),
        (2.0**-600 * K, K, 2.0**600, 0),
        ([0, 1, 3], [0.1, 0.1, 0.1], 0, 0.1),
        ([1, 3], [2, 8], 3, -1),
    ],
)
def test_small_inputs_that_break_other_libraries(x, y, w, b):
    assert line(x=x, y=y) == pytest.approx((w, b), rel=1e-14, abs=0)


@pytest.mark.parametrize("fit", [line, uncentred], ids=["centred", "uncentred"])
@pytest.mark.parametrize("seed", range(40))
def test_a_line_keeps_13_digits(fit, seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([3, 100, 9000], p=[0.45, 0.45, 0.1])
    x = rng.choice([0, 1e3, 1.7e9, 1.7e12]) + rng.choice([1, 1e3, 1e6]) * rng.random(n)
    y = rng.choice([0, 0.3]) * x + 0.8 + rng.choice([1e-9, 1]) * rng.normal(size=n)
    assert fit(x=x, y=y) == pytest.approx(exact_line(x, y), rel=1e-13, abs=0)


def test_higher_powers_are_summed_exactly():
    x = 1.7e9 + np.random.default_rng(0).random(50)
    values = list(map(Fraction, x))
    expected = sum(value**5 for value in values) - 50 * (sum(values) / 50) ** 5
    assert function(r"\sum_i x_i^5 - n \bar x^5")(x=x) == pytest.approx(float(expected), rel=1e-15)


def test_squares_of_integers_do_not_overflow():
    assert function(r"\sum_i x_i^2")(x=np.array([4_000_000_000, 1])) == 1.6e19
    assert function(r"x^\top x")(x=np.array([4_000_000_000, 1])) == 1.6e19


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_memory_does_not_grow_with_the_data(tmp_path, offset):
    x = np.memmap(tmp_path / "x", dtype=np.int64, mode="w+", shape=1_000_000)
    x[:] = offset + np.arange(len(x))
    y = np.float32(np.arange(len(x)) % 7)
    tracemalloc.start()
    line(x=x, y=y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 5


def test_sums_over_pairs_take_linear_memory_and_keep_their_digits():
    x = 1.7e9 + np.arange(200_000)
    n = len(x)
    assert function(r"\sum_i \sum_j (x_i - x_j)^2")(x=x) == pytest.approx(n**2 * (n**2 - 1) / 6, rel=1e-13)
    later = function(r"\sum_{i=1}^{n} \sum_{j=i+1}^{n} (x_i - x_j)^2")
    assert later(x=x) == pytest.approx(n**2 * (n**2 - 1) / 12, rel=1e-11)


def test_columns_of_unlike_scale_are_solved():
    assert NORMAL(X=[[0, 0], [1e7, 0], [0, 1], [1e7, 1]], y=[0, 1, 5, 6]) == pytest.approx([1e-7, 5], rel=1e-14)


def test_the_normal_equation_keeps_its_digits_on_timestamps():
    x = 1.7e9 + np.arange(100.0)
    y = 0.3 * x + np.random.default_rng(1).normal(size=100)
    assert NORMAL(X=np.c_[x, np.ones(100)], y=y) == pytest.approx(exact_line(x, y), rel=1e-13)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\sum_i (s(w x_i) - y_i) x_i", 2),
        (r"\frac{\partial}{\partial w} \sum_i \log(1 + e^{w x_i})", 1),
        (r"-\sum_i [y_i \log s(w x_i) + (1 - y_i) \log(1 - s(w x_i))]", 1600),
        (r"-\frac{\partial}{\partial w} \sum_i [y_i \log s(w x_i) + (1 - y_i) \log(1 - s(w x_i))]", 2),
        (r"\frac{\partial^2}{\partial w^2} \sum_i \log(1 + e^{w x_i})", 0),
        (r"\sum_i \frac{e^{w x_i}}{1 + e^{w x_i}}", 1),
        (r"\log \sum_i e^{w x_i}", 800),
    ],
)
def test_logistic_formulas_are_finite_at_800_even_when_pasted(formula, expected):
    compiled = function(formula, SIGMOID)
    values = {name: {"w": 800, "x": [1, -1], "y": [0, 1]}[name] for name in compiled.__signature__.parameters}
    pasted = {}
    exec(compiled.source, pasted)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert compiled(**values) == pytest.approx(expected) == pasted["f"](**values)


def test_an_overflow_on_the_way_is_worked_around():
    assert function(r"\frac{e^z - e^{-z}}{e^z + e^{-z}}")(z=800) == 1
    assert function(r"\|v\|")(v=[3e200, 4e200]) == pytest.approx(5e200)


def test_a_skipped_term_may_have_no_value():
    assert function(r"\frac{e^z}{e^z - 1} \sum_i \sum_{j \ne i} \frac{1}{x_i - x_j}")(x=[0, 3, 7], z=800) == 0


def test_nist_longley_by_the_normal_equation(shared):
    table = np.genfromtxt(shared / "data" / "nist" / "Longley.csv", delimiter=",", names=True)
    X = np.column_stack([np.ones(len(table)), *[table[name] for name in table.dtype.names if name != "y"]])
    assert NORMAL(X=X, y=table["y"])[:2] == pytest.approx([-3482258.63459582, 15.0618722713733], rel=1e-13)


def test_a_declared_equality_allows_for_rounding():
    x = np.array([1e9, 2e9, 4.4e9])
    assert function(r"\sum_i x_i^2", r"\sum_i x_i = 0")(x=x - x.mean()) == pytest.approx(3 * x.var())


@pytest.mark.parametrize("seed", range(6))
def test_long_data_keeps_13_digits_when_the_intercept_cancels(seed):
    rng = np.random.default_rng(seed)
    x = [rng.uniform(0, 1e4, 9000), rng.choice([0.1, 70.7], 9000), 1e6 + rng.lognormal(0, 3, 9000)][seed % 3]
    y = 2 * x + 1 + rng.normal(size=9000)
    assert line(x=x, y=y) == pytest.approx(exact_line(x, y), rel=1e-13, abs=0)


def long_data(kind, n=20_001):
    rng = np.random.default_rng(0)
    noise, counts, spread = rng.normal(size=n), np.arange(n), rng.uniform(0, 1000, n)
    return {
        "counts": (counts, 0.3 * counts + 0.8 + noise),
        "backwards": (1.0 * counts[::-1], (0.3 * counts + 0.8 + noise)[::-1]),
        "fractions": (spread, 0.3 * spread + 0.8 + noise),
        "timestamps": (1.7e9 + 100 * spread, 0.3 * (1.7e9 + 100 * spread) + noise),
        "no intercept": (spread, -7 * spread + noise),
        "no slope": (spread, 0.8 + noise),
        "no noise": (counts, 3 * counts + 1),
        "neither noise nor intercept": (counts, 3 * counts),
        "constant": (spread, np.full(n, 0.1)),
        "an outlier that the sample misses": (np.r_[1e12, spread], np.r_[3e11, 0.3 * spread + noise]),
        "a speck that the sample misses": (counts, np.r_[1e-200, 3 * counts[1:]]),
        "a period": (np.resize([0.1, 70.7, 3.3, 9.1], n), np.resize([0.031, 21.21, 0.99, 2.73], n)),
        "only rounding for an intercept": (spread, 0.3 * spread),
    }[kind]


@pytest.mark.parametrize(
    "kind",
    [
        *["counts", "backwards", "fractions", "timestamps", "no intercept", "no slope", "no noise"],
        *["neither noise nor intercept", "constant"],
    ],
)
def test_ordinary_long_data_keeps_13_digits_in_one_pass(kind, monkeypatch):
    passes, sums = [], Sweep.sums
    monkeypatch.setattr(Sweep, "sums", lambda *arguments: passes.append(1) or sums(*arguments))
    monkeypatch.delattr(Summation, "exact")
    x, y = long_data(kind)
    assert line(x=x, y=y) == pytest.approx(exact_line(x, y), rel=1e-13, abs=0)
    assert len(passes) == 1


@pytest.mark.parametrize(
    "kind",
    [
        "an outlier that the sample misses",
        "a speck that the sample misses",
        "a period",
        "only rounding for an intercept",
    ],
)
def test_a_misleading_sample_costs_no_digits(kind):
    x, y = long_data(kind, 9000)
    for fit in (line, uncentred):
        assert fit(x=x, y=y) == pytest.approx(exact_line(x, y), rel=1e-13, abs=0)


@pytest.mark.parametrize("seed", range(8))
def test_a_repeated_design_keeps_13_digits_of_a_faint_slope(seed):
    rng = np.random.default_rng(seed)
    x, y = np.resize(rng.random(4), 8704), 0.8 + 1e-3 * rng.standard_cauchy(8704)
    y[8] = 6
    assert line(x=x, y=y) == pytest.approx(exact_line(x, y), rel=1e-13, abs=0)


def test_a_long_divisor_that_is_only_rounding_is_refused():
    x = np.random.default_rng(0).random(9000)
    with pytest.raises(ValueError, match="≠ 0"):
        function(r"\frac{1}{\sum_i (y_i - 3 x_i)^2}")(x=x, y=3 * x)


CELSIUS = np.array([0.3, 11.1, 17.9, 25.7, 30.2])
ONES = np.ones(5)


@pytest.mark.parametrize(
    ("compiled", "values", "message"),
    [
        (line, {"x": [0.1, 0.1, 0.1], "y": [1, 2, 4]}, "all x are equal"),
        (uncentred, {"x": [0.1] * 20_000, "y": range(20_000)}, "all x are equal"),
        (line, {"x": [0.1 + 0.2, 0.3, 0.3], "y": [1, 2, 4]}, "all x are equal"),
        (line, {"x": [1], "y": [2]}, "at least two points"),
        (line, {"x": [], "y": []}, "x is empty"),
        (line, {"x": [1, 2, 3], "y": [1, 2]}, "unequal lengths: y has 2 values, but it must have 3, as x has 3"),
        (line, {"x": [1, 2, 3], "y": [1, np.nan, 2]}, r"y\[1\] is NaN"),
        (line, {"x": [1, np.inf, 3], "y": [1, 2, 2]}, r"x\[1\] is infinite"),
        (line, {"x": [1, None], "y": [1, 2]}, "not a real number"),
        (line, {"x": ["1", "2"], "y": [1, 2]}, "x holds text"),
        (line, {"x": np.ma.array([1, 2, 3], mask=[0, 1, 0]), "y": [1, 2, 3]}, "masked"),
        (line, {"x": np.eye(3), "y": [1, 2, 3]}, "must be a vector"),
        (line, {"x": 1, "y": 2}, "is a single number"),
        (line, {"x": [1, 2]}, "missing y: the function takes x, y"),
        (line, {"x": [1, 2], "y": [1, 2], "z": 1}, "unknown argument z"),
        (line, {"x": [1, 2], "y": [1, 2], "n": 3}, "n is given as 3"),
        (NORMAL, {"X": [[1, 1, 0], [1, 0, 1], [1, 1, 0], [1, 0, 1]], "y": [1, 2, 3, 5]}, "columns 1, 2 and 3 are"),
        (NORMAL, {"X": np.c_[ONES, CELSIUS**2, CELSIUS, 1.8 * CELSIUS + 32], "y": range(5)}, "columns 1, 3 and 4 are"),
        (NORMAL, {"X": [[1, 0], [2, 0]], "y": [1, 2]}, "column 2 is 0"),
        (NORMAL, {"X": [[1, 2]], "y": [1]}, "singular"),
        (function(r"\sum_i v_i x_i", "v_i > 0"), {"v": [1, -2], "x": [1, 2]}, "is -2 at position 1"),
        (function(r"\lambda x", r"\lambda > 0"), {"lam": 0, "x": 1}, "λ > 0"),
        (function(r"y^\top W y", r"W \succ 0"), {"W": [[1, 2], [2, 1]], "y": [1, 2]}, "positive definite"),
        (function(r"y^\top W y", r"W \succ 0"), {"W": [[1, 1], [1, 1]], "y": [1, 2]}, "singular"),
        (function(r"y^\top W y", r"W = W^\top"), {"W": [[1, 2], [0, 1]], "y": [1, 2]}, "needs W = Wᵀ"),
        (function(r"\sum_i \log x_i"), {"x": [1, -1]}, "is -1 at position 1"),
        (function(r"\sum_i y_i / x_i"), {"x": [1, 0], "y": [1, 1]}, "is 0 at position 1"),
        (function(r"\sum_i e^{-x_i}"), {"x": [1, np.inf]}, "infinite"),
        (function(r"\frac{x_k - \bar x}{\sum_i (x_i - \bar x)^2}"), {"x": [0.1] * 3}, "all x are equal"),
        (function(r"\frac{1}{a - b}"), {"a": 2, "b": 2}, "a − b ≠ 0"),
        (function(r"\frac{1}{a d - b c}"), {"a": 0.1, "b": 0.7, "c": 0.3, "d": 2.1}, "is 0"),
        (function(r"\sum_{i=1}^{k} i"), {"k": 10**15}, "more memory"),
        (function(r"\frac{1}{\sum_i |x_i - \bar x|}"), {"x": [0.1] * 3}, "all x are equal"),
        (function(r"\frac{x^\top x}{\|x - \bar x 1_n\|^2}"), {"x": [0.1] * 3}, "all x are equal"),
        (function(r"\log \sum_i x_i"), {"x": [-1, -1]}, "is -2"),
        (function(r"\sum_i x_i^2", r"\sum_i x_i = 0"), {"x": [1e-12, 0]}, "is 1e-12"),
        (function(r"\sqrt{a}"), {"a": [1, -1]}, "a ≥ 0"),
        (function(r"e^a"), {"a": 1000}, "too large"),
        (function(r"a + b"), {"a": [1, 2], "b": [1, 2, 3]}, "unequal lengths"),
        (function(r"\sum_{i=1}^{k} i"), {"k": 2.5}, "whole number"),
        (function(r"\sum_{i=1}^{k} x_i", r"x \in \mathbb{R}^n"), {"k": 3, "x": [1, 2]}, "n ≥ k"),
    ],
)
def test_bad_input_is_one_clear_error(compiled, values, message):
    with pytest.raises(ValueError, match=message):
        compiled(**values)


def test_the_reference_keeps_digits_that_cancel():
    assert function("e^a - 1").reference(a=1e-20) == [pytest.approx(1e-20, rel=1e-15, abs=0)]

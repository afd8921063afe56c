"""Each table pairs what a rule of the kernel proves with the nearest claim that it must not prove."""

import pytest

import derive

DESIGN = [r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^p"]
SQUARE = [r"A, B \in \mathbb{R}^{p \times p}", r"u, v \in \mathbb{R}^p"]
DATA = [r"x, y \in \mathbb{R}^n"]
TALL = [r"Q \in \mathbb{R}^{n \times p}", r"Q^\top Q = I", r"u \in \mathbb{R}^p", r"y \in \mathbb{R}^n"]
WITH_INTERCEPT = [r"Z \in \mathbb{R}^{n \times p}", r"X := \begin{bmatrix} 1_n & Z \end{bmatrix}"]
CENTRED = [*DESIGN, r"M := I - \frac1n 1_n 1_n^\top", r"v := (X^\top M X)^{-1} X^\top M y"]
UNEVEN = [*SQUARE, r"M := \begin{bmatrix} A & u \\ v^\top & a \end{bmatrix}"]
EVEN = [*SQUARE, r"M := \begin{bmatrix} I_p & A \\ A^\top & B^\top B \end{bmatrix}"]
SIGMOID = [r"\sigma(z) := \frac{1}{1+e^{-z}}"]
NORMAL = [r"\sum_i (y_i - w x_i - b) = 0", r"\sum_i x_i (y_i - w x_i - b) = 0"]

# given, left side, a right side that is equal to it, one that is not
PAIRS = {
    "ranges": [
        ([], r"\sum_{i=1}^n (x_{i+1} - x_i)", r"x_{n+1} - x_1", r"x_n - x_1"),
        ([], r"\sum_{i=2}^{n+1} x_{i-1} y_i", r"\sum_{i=1}^n x_i y_{i+1}", r"\sum_{i=1}^n x_i y_{i-1}"),
        ([], r"\sum_{i=2}^n i^2", r"\frac{n(n+1)(2n+1)}{6} - 1", r"\frac{n(n+1)(2n+1)}{6}"),
        ([], r"\sum_{i=1}^n \sum_{j=1}^i 1", r"\frac{n(n+1)}{2}", r"n^2"),
        ([], r"\sum_{i=0}^n x_i", r"x_0 + n \bar x", r"n \bar x"),
        (
            [],
            r"\sum_i \frac{x_i (1 + y_i)}{2 y_i}",
            r"\frac{n \bar x}{2} + \sum_i \frac{x_i}{2 y_i}",
            r"\sum_i \frac{x_i}{y_i}",
        ),
        ([], r"\sum_{i=1}^n \log x_i", r"\log x_n + \sum_{i=1}^{n-1} \log x_i", r"\sum_{i=1}^{n-1} \log x_i"),
        ([], r"\sum_{i=1}^{n+1} x_i", r"x_{n+1} + \sum_{i=1}^n x_i", r"x_n + \sum_{i=1}^n x_i"),
        ([], r"\sum_{i=0}^n x_i^2", r"x_0^2 + \sum_{i=1}^n x_i^2", r"\sum_{i=1}^n x_i^2"),
        ([], r"\sum_{i=2}^n x_i", r"n \bar x - x_1", r"n \bar x - x_2"),
        ([], r"\sum_{i=1}^{n-1} b", r"(n-1) b", r"n b"),
        ([r"n \ge 2"], r"\sum_{i=3}^n b", r"(n-2) b", r"(n-3) b"),
        ([], r"\sum_{i=1}^3 x_i", r"x_1 + x_2 + x_3", r"x_1 + x_2"),
        ([], r"\sum_{i=5}^3 b", r"0", r"-b"),
        ([], r"\sum_{j \ne k} x_j", r"n \bar x - x_k", r"n \bar x"),
        ([], r"\sum_{i=1}^n \sum_{j \ne i} 1", r"n(n-1)", r"n^2"),
        ([], r"\sum_{i=1}^n \sum_{j=1}^m x_i z_j", r"\sum_{j=1}^m z_j \sum_{i=1}^n x_i", r"\sum_{i=1}^n x_i z_i"),
    ],
    "indices": [
        ([r"f(t) := \sum_i t x_i"], r"\sum_i f(x_i)", r"\left(\sum_i x_i\right)^2", r"n \sum_i x_i^2"),
        ([r"g(t) := t x_j"], r"\sum_j g(x_j)", r"x_j \sum_i x_i", r"\sum_j x_j^2"),
        (
            [],
            r"\sum_i \sum_j e^{x_i y_j} x_i^3",
            r"\sum_j \sum_i e^{x_j y_i} x_j^3",
            r"\sum_j \sum_i e^{x_j y_i} x_i^3",
        ),
        ([], r"\sum_i \frac{1}{1+x_i^2} + \sum_i \frac{x_i^2}{1+x_i^2}", r"n", r"1"),
        (
            [],
            r"\sum_i \frac{1}{x_i - 1} - \sum_i \frac{1}{x_i + 1}",
            r"\sum_i \frac{2}{x_i^2-1}",
            r"\sum_i \frac{1}{x_i^2-1}",
        ),
    ],
    "derivatives": [
        ([], r"\frac{\partial}{\partial x_i} \sum_{i=1}^n x_i y_i", r"y_i", r"\sum_j y_j"),
        ([], r"\frac{\partial}{\partial x_0} \sum_{i=0}^n x_i^2", r"2 x_0", r"0"),
        ([], r"\frac{\partial}{\partial \theta_j} \sum_{k=0}^n \theta_k x_k", r"x_j", r"\theta_j"),
        ([], r"\frac{\partial}{\partial x_k} \bar x", r"\frac1n", r"1"),
        ([r"f(x) := x^3"], r"f'(2x)", r"12 x^2", r"24 x^2"),
        ([r"f(x) := x^3"], r"\frac{d}{dx} f(2x)", r"24 x^2", r"12 x^2"),
        ([r"u := x^2"], r"\frac{d}{du} u^2", r"2 x^2", r"4 x^3"),
        ([], r"\frac{d}{dx} \frac{x}{1+x}", r"\frac{1}{(1+x)^2}", r"\frac{1}{1+x}"),
        ([], r"\frac{d}{dx} x^a", r"a x^{a-1}", r"a x^a"),
        ([], r"\frac{d}{dx} 2^x", r"2^x \log 2", r"2^x"),
        ([], r"\frac{d}{dx} \tan x", r"1 + \tan^2 x", r"1 - \tan^2 x"),
        ([], r"\frac{d}{dx} (\sin x + \cos x)", r"\cos x - \sin x", r"\cos x + \sin x"),
        ([], r"\frac{d}{dx} (\sinh x + \tanh x)", r"\cosh x + \frac{1}{\cosh^2 x}", r"\cosh x"),
        ([], r"\frac{d}{dx} (\arctan x + \cosh x)", r"\frac{1}{1+x^2} + \sinh x", r"\frac{1}{1-x^2} + \sinh x"),
        ([], r"\frac{d}{dx} |x|", r"\frac{|x|}{x}", r"1"),
        ([r"f : \mathbb{R} \to \mathbb{R}"], r"\frac{d}{dx} f(x^2)", r"2x f'(x^2)", r"f'(x^2)"),
    ],
    "functions": [
        ([], r"\sqrt{x^2 y^4}", r"|x| y^2", r"x y^2"),
        ([r"x < 0"], r"|x|", r"-x", r"x"),
        ([r"x > 1"], r"\sqrt{(1-x)^2}", r"x - 1", r"1 - x"),
        ([], r"\log x^2", r"2 \log |x|", r"(\log |x|)^2"),
        ([], r"e^{\frac12 \log x^2}", r"|x|", r"x"),
        ([], r"e^{x/2} e^{x/2 + y}", r"e^x e^y", r"e^x + e^y"),
        ([], r"\sqrt{8} \sqrt{6}", r"4 \sqrt{3}", r"4 \sqrt{2}"),
        ([], r"\log 12", r"2 \log 2 + \log 3", r"\log 2 \cdot \log 6"),
        ([], r"\sin^2 x + \cos^2(-x) + \sin(-x)", r"1 - \sin x", r"1 + \sin x"),
        ([], r"\sum_{i=1}^n x^n", r"n x^{n-1} x", r"n |x|^n"),
    ],
    "matrices": [
        (SQUARE, r"(2A)^{-1}", r"\frac12 A^{-1}", r"2 A^{-1}"),
        (SQUARE, r"((A+B)^{-1})^\top", r"(A^\top + B^\top)^{-1}", r"(A+B)^{-1}"),
        (SQUARE, r"A^{-1} - B^{-1}", r"A^{-1}(B-A)B^{-1}", r"A^{-1}(A-B)B^{-1}"),
        (SQUARE, r"(A^{-1}+B^{-1})^{-1}", r"A(A+B)^{-1}B", r"AB(A+B)^{-1}"),
        (SQUARE, r"(A+uv^\top)^{-1}u", r"\frac{A^{-1}u}{1+v^\top A^{-1}u}", r"\frac{A^{-1}u}{1+u^\top A^{-1}v}"),
        (SQUARE, r"u^\top A v", r"v^\top A^\top u", r"v^\top A u"),
        (SQUARE, r"\operatorname{tr}(A u v^\top)", r"v^\top A u", r"u^\top A v"),
        (SQUARE, r"\det(2 A B^{-1})", r"2^p \frac{\det A^\top}{\det B}", r"2 \frac{\det A}{\det B}"),
        (SQUARE, r"A^{k+1}", r"A A^k", r"A^k"),
        ([*SQUARE, r"A \succ 0"], r"u^\top A^{-1} v", r"v^\top A^{-1} u", r"u^\top A v"),
        ([*SQUARE, r"AB = BA"], r"(A+B)^2", r"A^2 + 2AB + B^2", r"A^2 + B^2"),
        ([*SQUARE, r"A^2 = A"], r"(I-A)^2", r"I - A", r"(I-A)^\top"),
        (TALL, r"\|Qu\|^2", r"\|u\|^2", r"2 \|u\|^2"),
        (TALL, r"\|QQ^\top y\|^2", r"\|Q^\top y\|^2", r"\|y\|^2"),
        (
            [r"A \in \mathbb{R}^{2 \times 2}"],
            r"A^2",
            r"\operatorname{tr}(A) A - \det(A) I",
            r"\operatorname{tr}(A) A + \det(A) I",
        ),
        (
            SQUARE,
            r"\begin{bmatrix} I_p & A \\ 0 & I_p \end{bmatrix}^{-1}",
            r"\begin{bmatrix} I_p & -A \\ 0 & I_p \end{bmatrix}",
            r"\begin{bmatrix} I_p & A \\ 0 & I_p \end{bmatrix}",
        ),
        ([], r"\det \begin{bmatrix} 0 & a \\ b & c \end{bmatrix}", r"-ab", r"ab"),
    ],
    "corners of sums": [
        ([], r"\sum_{i=1}^m x_i + \sum_{i=1}^m x_{i+1}", r"2 \sum_{i=1}^m x_i + x_{m+1} - x_1", r"2 \sum_{i=1}^m x_i"),
        ([], r"\sum_{j \ne k} 1 + \sum_{i=1}^n x_i x_k", r"n - 1 + n \bar x x_k", r"n + n \bar x x_k"),
        (DATA, r"\frac{\partial}{\partial x_k} \sum_{j \ne k} x_j^3", r"0", r"3 x_k^2"),
        (DATA, r"\frac{\partial}{\partial x_n} \sum_{j=1}^n x_j^3", r"3 x_n^2", r"0"),
        ([], r"\sum_{j=1}^{n-1} x_j^3", r"\sum_{j=1}^n x_j^3 - x_n^3", r"\sum_{j=1}^n x_j^3 - x_{n+1}^3"),
        (DATA, r"\frac{\partial}{\partial x_1} \sum_{j=1}^n x_j^3", r"3 x_1^2", r"3 x_n^2"),
        (
            [],
            r"\sum_{i=1}^{n-1} x_i^3 + \sum_{i=1}^m \log z_i",
            r"\sum_{i=1}^m \log z_i + \sum_{i=2}^n x_{i-1}^3",
            r"0",
        ),
    ],
    "corners of functions": [
        ([], r"\sqrt[3]{-8} + \sqrt[3]{x}^3", r"x - 2", r"|x| - 2"),
        ([], r"x^n", r"x \cdot x^{n-1}", r"|x|^n"),
        ([], r"x^{1/3} x^{2/3}", r"x", r"x^{2/9}"),
        ([], r"x^{-1/2} x", r"\sqrt{x}", r"x"),
        ([], r"e^{\frac{\log x}{y}}", r"x^{1/y}", r"x"),
        ([], r"\sqrt{xy}^2", r"xy", r"|x| y"),
        ([], r"\log(-2x)", r"\log 2 + \log(-x)", r"\log(-x)"),
        ([], r"\frac{d}{dx} x^{1/y}", r"\frac{x^{1/y}}{xy}", r"x^{1/y}"),
        ([r"f(a, b) := a - b"], r"f(y, x)", r"y - x", r"x - y"),
        ([r"x_1 := 2"], r"\sum_{i=1}^2 y_i x_1", r"2 y_1 + 2 y_2", r"2 y_1"),
        (
            [r"J(a) := a^2", r"u := 3a"],
            r"\frac{\partial J}{\partial a} + \frac{\partial u}{\partial b}",
            r"2a",
            r"2a + 3",
        ),
        ([r"r_i := y_i - b"], r"\frac{\partial}{\partial r_k} \sum_i r_i^2", r"2 (y_k - b)", r"0"),
    ],
    "guards": [
        ([r"\sqrt{x} y = 1"], r"x y^2", r"1", r"-1"),
        (
            [],
            r"\sum_{j \ne k} (x_j + \sum_{i=1}^3 y_i x_k)",
            r"\sum_{j \ne k} x_j + (n - 1) x_k (y_1 + y_2 + y_3)",
            r"0",
        ),
        ([], r"x_k + \sum_{j=1}^3 \sum_{i=j}^3 x_i", r"x_k + x_1 + 2 x_2 + 3 x_3", r"x_k + 3 x_1"),
        ([*SQUARE, r"A A = B"], r"A^{-2} B", r"I", r"A^2"),
        ([], r"\sqrt{xy} \sqrt{xy}", r"xy", r"\frac{x \sqrt{xy} \sqrt{yz}}{\sqrt{xz}}"),
        ([], r"\sqrt[4]{x}^4", r"x", r"\sqrt{x}"),
        (
            SQUARE,
            r"\sum_{i=1}^p (A^{-1} u)_i^3",
            r"(A^{-1} u)_1^3 + \sum_{i=2}^p (A^{-1} u)_i^3",
            r"\sum_{i=2}^p (A u)_i^3 + (A u)_1^3",
        ),
        (UNEVEN, r"M^{-1} + 0", r"M^{-1} M M^{-1}", r"(M^{-1})^\top"),
        (EVEN, r"(M^{-1})^\top M", r"I", r"M"),
        (
            DATA,
            r"y_l + \frac{\partial}{\partial x_k} \sum_{j=1}^n x_j^3",
            r"y_l + 3 x_k^2",
            r"y_l + \frac{\partial}{\partial x_k} \sum_{j \ne l} x_j^3",
        ),
        ([], r"\sum_{i=m}^n 2 x_i^3", r"2 \sum_{i=m}^n x_i^3", r"2 \sum_{i=1}^n x_i^3"),
        ([r"y_i^2 = y_i", r"x \in \mathbb{R}^n"], r"\log |2 - \sum_i y_i^2|", r"\log |\sum_i y_i - 2|", r"\log 2"),
    ],
    "corners of matrices": [
        (SQUARE, r"\frac{d}{da} \|a u\|^{-1}", r"-\frac{1}{a \|a u\|}", r"0"),
        ([*SQUARE, r"f(u) := u^\top u"], r"f(A v)", r"\|Av\|^2", r"\|v\|^2"),
        (SQUARE, r"(AB)^{-1}", r"B^{-1} A^{-1}", r"A^{-1} B^{-1}"),
        (SQUARE, r"((A+B)^{-1} B)^{-1}", r"B^{-1} (A+B)", r"A + B"),
        (
            SQUARE,
            r"\operatorname{tr}(A B B A A B^\top)",
            r"\operatorname{tr}(B A^\top A^\top B^\top B^\top A^\top)",
            r"p",
        ),
        (SQUARE, r"\|u\|^3", r"\|u\| u^\top u", r"u^\top u"),
        (SQUARE, r"\nabla_u \|u\|^3", r"3 \|u\| u", r"3 u"),
        (SQUARE, r"\frac{d}{da} (aA + B)^{-2}", r"-(aA+B)^{-1} A (aA+B)^{-2} - (aA+B)^{-2} A (aA+B)^{-1}", r"0"),
        (SQUARE, r"\sum_{i=1}^p (A^{-1} u)_i^3", r"\sum_{j=1}^p (A^{-1} u)_j^3", r"\sum_{j=1}^p (A u)_j^3"),
        (DESIGN, r"\frac{\partial}{\partial X_{jk}} \|Xw\|^2", r"2 (Xw)_j w_k", r"2 w_k"),
        ([*SQUARE, r"C_{ij} := u_i v_j"], r"C", r"u v^\top", r"v u^\top"),
        ([r"r \in \mathbb{R}^{1 \times p}", *SQUARE], r"\nabla_r (r A u)", r"(Au)^\top", r"u^\top A"),
        ([r"r \in \mathbb{R}^{1 \times p}", *SQUARE], r"\sum_{i=1}^p r_i u_i", r"r u", r"u^\top u"),
        ([], r"\nabla_w \sum_i (x_i^\top w)^3", r"3 \sum_i (x_i^\top w)^2 x_i", r"3 \sum_i x_i"),
        (DESIGN, r"X^\top (X X^\top + a I)^{-1}", r"(X^\top X + a I)^{-1} X^\top", r"X^\top"),
    ],
    "blocks": [
        (
            [],
            r"\begin{bmatrix} 1 & a \\ 0 & 1 \end{bmatrix}^2",
            r"\begin{bmatrix} 1 & 2a \\ 0 & 1 \end{bmatrix}",
            r"\begin{bmatrix} 1 & -a \\ 0 & 1 \end{bmatrix}",
        ),
        (UNEVEN, r"M^{-1} M", r"I", r"(M^{-1})^\top M"),
        (UNEVEN, r"(M^{-1})^\top M^\top", r"I", r"M^{-1} M^\top"),
        (CENTRED, r"X^\top (y - X v - \frac1n 1_n 1_n^\top (y - X v))", r"0", r"X^\top y"),
        (WITH_INTERCEPT, r"X (X^\top X)^{-1} X^\top 1_n", r"1_n", r"n 1_n"),
        (WITH_INTERCEPT, r"Z^\top X (X^\top X)^{-1} X^\top", r"Z^\top", r"-Z^\top"),
        (WITH_INTERCEPT, r"(X (X^\top X)^{-1} X^\top)^\top", r"X (X^\top X)^{-1} X^\top", r"I"),
        ([*SQUARE, r"A^\top A = I"], r"\det(A)^2 A A^\top", r"I", r"\det(A) I"),
    ],
    "bridge": [
        (SQUARE, r"\sum_{i=1}^p \sum_{j=1}^p A_{ij} u_i v_j", r"u^\top A v", r"v^\top A u"),
        (SQUARE, r"\sum_{i=1}^p A_{ii}", r"\operatorname{tr}(A)", r"1_p^\top A 1_p"),
        (DESIGN, r"\sum_{i=1}^n (y_i - \sum_{j=1}^p X_{ij} w_j)^2", r"\|y - Xw\|^2", r"\|y - Xw\|"),
        (DATA, r"\sum_{i=1}^{n-1} x_i y_i", r"x^\top y - x_n y_n", r"x^\top y"),
        (DATA, r"x^\top \operatorname{diag}(y) x", r"\sum_i y_i x_i^2", r"\sum_i y_i^2 x_i"),
        (DATA, r"x \odot y", r"\operatorname{diag}(y) x", r"\operatorname{diag}(x) x"),
        ([*DATA, r"r_i := y_i - b x_i"], r"r^\top x", r"y^\top x - b \|x\|^2", r"y^\top x"),
    ],
    "gradients": [
        (SQUARE, r"\nabla_A u^\top A v", r"u v^\top", r"v u^\top"),
        (SQUARE, r"\nabla_A \log \det A", r"(A^{-1})^\top", r"A^{-1}"),
        (SQUARE, r"\nabla_A \operatorname{tr}(A^{-1} B)", r"-(A^{-1} B A^{-1})^\top", r"-A^{-1} B A^{-1}"),
        (SQUARE, r"\nabla_A \operatorname{tr}(A^3)", r"3 (A^2)^\top", r"3 A^2"),
        (SQUARE, r"\nabla_u \|u\|", r"\frac{u}{\|u\|}", r"2u"),
        (SQUARE, r"\nabla_u^2 u^\top A u", r"A + A^\top", r"2A"),
        (DESIGN, r"\frac{\partial}{\partial w_j} \|y - Xw\|^2", r"-2 (X^\top (y - Xw))_j", r"-2 (X^\top y)_j"),
        (
            [*DESIGN, *SIGMOID],
            r"\nabla_w \sum_{i=1}^n \left(\log(1 + e^{(Xw)_i}) - y_i (Xw)_i\right)",
            r"X^\top (\sigma(Xw) - y)",
            r"X^\top (y - \sigma(Xw))",
        ),
    ],
    "facts": [
        ([*SQUARE, r"A^{-1} = A^\top"], r"\|Au\|^2", r"\|u\|^2", r"u^\top A u"),
        ([*SQUARE, r"A_{ij} = A_{ji}"], r"\nabla_u u^\top A u", r"2 A u", r"A u"),
        ([*SQUARE, r"A^\top = -A"], r"u^\top A u + u^\top A v", r"-v^\top A u", r"v^\top A u"),
        ([r"z_i := x_i / s", r"s^2 = \frac1n \sum_i x_i^2"], r"\sum_i z_i^2", r"n", r"n - 1"),
        ([*SQUARE, r"A B = 0"], r"B^\top A^\top + A", r"A", r"A + B A"),
        ([r"x^2 y = x y"], r"\sqrt{x} \cdot 0 + x^3 y", r"x y", r"x"),
        ([r"y_i \in \{0, 1\}"], r"\sum_i x_i y_i^2", r"\sum_i x_i y_i", r"\sum_i x_i"),
        ([r"y_i + z_i = 1"], r"\sum_i x_i y_i", r"\sum_i x_i (1 - z_i)", r"\sum_i x_i z_i"),
        (NORMAL, r"b", r"\bar y - w \bar x", r"\bar y"),
        (
            NORMAL,
            r"w",
            r"\frac{\sum_i (x_i-\bar x) y_i}{\sum_i (x_i-\bar x)^2}",
            r"\frac{\sum_i x_i y_i}{\sum_i x_i^2}",
        ),
        ([*DESIGN, r"X^\top X w = X^\top y"], r"w", r"(X^\top X)^{-1} X^\top y", r"X^\top y"),
        ([r"xy = 0"], r"(x+y)^2", r"x^2 + y^2", r"x^2"),
        ([r"xy = 0"], r"(x-y)^2", r"x^2 + y^2", r"y^2"),
        ([r"\sum_i v_i = 1"], r"\sum_i v_i (x_i - b)", r"\sum_i v_i x_i - b", r"\sum_i v_i x_i - n b"),
        ([*SQUARE, r"a u = a v", r"a \ne 0"], r"A u", r"A v", r"B v"),
        ([*SQUARE, r"a u = a v"], r"a^2 \cdot 0 \cdot u", r"0", r"u - v"),
    ],
}
CASES = [pytest.param(*case, id=f"{name}-{k}") for name, cases in PAIRS.items() for k, case in enumerate(cases)]


@pytest.mark.parametrize(("given", "left", "equal", "unequal"), CASES)
def test_proves_the_identity(given, left, equal, unequal):
    assert derive.verify(f"{left} = {equal}", given).status == "proved"


@pytest.mark.parametrize(("given", "left", "equal", "unequal"), CASES)
def test_refutes_its_neighbour(given, left, equal, unequal):
    assert derive.verify(f"{left} = {unequal}", given).status == "refuted"


@pytest.mark.parametrize(
    ("given", "claim", "status"),
    [
        ([], r"\sin(2x) = 2 \sin x \cos x", "tested"),
        ([], r"\sum_{i=3}^n 1 = n - 2", "tested"),
        ([], r"AB = BA + A", "refuted"),
        ([r"A \in \mathbb{R}^{900 \times 900}", r"A = A + I"], r"A = 0", "unknown"),
        ([], r"\sin 2 = 2 \sin 1 \cos 1", "tested"),
        ([], r"(x - 7.3)^2 \ge 0.0001", "refuted"),
        (SQUARE, r"\|A\|_2^2 = \operatorname{tr}(A^\top A)", "unknown"),
        ([], r"\frac{\partial}{\partial \beta_0} \lambda \sum_{j=1}^p \beta_j^2 = 0", "proved"),
        ([*SQUARE, r"A_{ij} = B_{ij} + u_i - A_{ji}"], r"A = A^\top", "refuted"),
        ([*SQUARE, r"A_{pj} = A_{jp}"], r"A = A^\top", "refuted"),
        ([*SQUARE, r"f : \mathbb{R}^p \to \mathbb{R}"], r"\frac{d}{da} f(a u) = u^\top \nabla f(a u)", "proved"),
        ([r"x_i = 0", r"i > 1"], r"\sum_i x_i = 0", "unknown"),
        ([], r"\sum_{i=1}^{n/2} 1 = n/2", "tested"),
        ([*DESIGN, r"y = Xw + \varepsilon"], r"\nabla_w \|y - Xw\|^2 = 0", "unknown"),
        ([], r"\sqrt[3]{x^3} = |x|", "refuted"),
        ([r"x + y = 1"], r"\frac{d}{dx} (xy) = y", "unknown"),
        ([r"x + y = 1"], r"\frac{\partial}{\partial x} (xy) = y", "proved"),
        ([], r"\frac{\partial}{\partial w} \sum_i (y_i - \hat y_i)^2 = 0", "unknown"),
        ([], r"\frac{\partial}{\partial w} (w_1 x + w_0) = 0", "unknown"),
        ([], r"\frac{\partial}{\partial w_0} (w_1 x) = 0", "proved"),
        ([], r"\frac{\partial}{\partial w} \sum_i y_i^2 = 0", "proved"),
        (SQUARE, r"A^{u^\top u} = A", "refuted"),
        ([r"A \in \mathbb{R}^{900 \times 900}"], r"(A^\top)^\top = A", "proved"),
        ([r"A \in \mathbb{R}^{900 \times 900}"], r"(A - A^\top)^{-1} (A - A^\top) = I", "unknown"),
        ([r"xy = 0", r"x + y = 1"], r"0 \cdot \sqrt{x} + y = 0", "refuted"),
        ([], r"\sum_{i=2}^n \log x_i = \log x_n + \sum_{i=2}^{n-1} \log x_i", "tested"),
        ([], r"\sum_{j \ne k} \frac{x_j - x_k}{x_j - x_k} + x_k = n - 1 + x_k", "proved"),
        ([r"r := y_i - b"], r"\sum_i r^2 = \sum_i (y_i - b)^2", "unknown"),
        ([*SQUARE, r"a^2 = a"], r"(I + a A)^{-1} (I + a A) = I + (a - 1) A", "refuted"),
        ([], r"\sqrt{x^2 y} + |y| = \sqrt{x^2 y} + y", "refuted"),
        ([], r"\frac{\partial}{\partial x_{n+1}} \sum_{i=1}^n x_i^3 = 3 x_{n+1}^2", "refuted"),
        ([r"a y_i^2 = a y_i"], r"\sum_i x_i y_i^2 = \sum_i x_i y_i", "refuted"),
        ([r"u := x^2"], r"\frac{dx}{du} + \frac{d}{du} x^2 = 0", "unknown"),
        ([r"u := x^2"], r"\frac{d}{du} x^4 = 0", "unknown"),
        (SQUARE, r"A^{1/2} A^{1/2} = I", "unknown"),
        ([], r"\frac{\partial}{\partial x_k} \sum_{i=1}^{n-1} x_i^2 = 2 x_k", "refuted"),
        ([], r"\frac{\partial}{\partial x_0} \sum_{i=1}^n x_i^2 = 2 x_0", "refuted"),
        ([], r"|x - 1000| = 1000 - x", "refuted"),
        ([], r"e^{-300} = 0", "refuted"),
        ([], "".join(f"(n-{k})" for k in range(1, 31)) + r"\sum_{i=1}^n x_i = 0", "refuted"),
        ([], r"\frac{x - x}{x - x} = 1", "unknown"),
        ([], r"\frac{\sin 2x - 2 \sin x \cos x}{\sin 2x - 2 \sin x \cos x} = 1", "unknown"),
        ([], r"\frac{d}{dw} \log(-1-x^2) = 0", "unknown"),
        ([], r"\sqrt{-1-x^2}^2 = -1-x^2", "unknown"),
        ([], r"\frac{\partial E}{\partial w} = 0", "unknown"),
        ([], r"7x \ne 1 + \pi y^2", "unknown"),
        ([r"x > 0", r"x < 0"], r"x = x", "unknown"),
        ([r"xy = 1", r"xy = 2"], r"0 = 1", "unknown"),
        (SQUARE, r"(u u^\top)^{-1} u u^\top = I", "unknown"),
        (DESIGN, r"(X^\top X)^{-1} X^\top = X^\top (X X^\top)^{-1}", "unknown"),
        ([], r"(A+B)^2 = A^2 + 2AB + B^2", "unknown"),
        ([], r"\nabla_w w^\top A w = 2Aw", "refuted"),
        ([], r"9^{9^{9^9}} = 1", "unknown"),
        ([], r"(a+b+c+d+f+g)^{500} = 1", "refuted"),
    ],
)
def test_the_edge_of_what_is_decided(given, claim, status):
    assert derive.verify(claim, given).status == status


@pytest.mark.parametrize(
    ("given", "claim", "conditions"),
    [
        ([], r"\frac{x}{x} = 1", ["x ≠ 0"]),
        ([r"x > 0"], r"\frac{x}{x} = 1", []),
        ([], r"\frac{n \bar x}{n} = \frac1n \sum_i x_i", []),
        ([], r"\frac{d}{dx} \log x = \frac1x", ["x > 0"]),
        ([], r"\sqrt{x}^2 = x", ["x ≥ 0"]),
        (SIGMOID, r"\log(1 - \sigma(x)) = -x + \log \sigma(x)", []),
        (SQUARE, r"(I - a A)^{-1} (I - a A) = I", ["det(I − a A) ≠ 0"]),
        ([*SQUARE, r"a \ge 0"], r"(I - a A)^{-1} (I - a A) = I", ["det(I − a A) ≠ 0", "a ≠ 0"]),
        ([], r"x^{-1/2} = \frac{1}{\sqrt x}", ["x > 0"]),
        ([], r"x^{1/4} = x^{1/4}", ["x > 0"]),
        ([], r"x^{-1/3} = x^{-1/3}", ["x ≠ 0"]),
        ([*DESIGN, *SIGMOID], r"y^\top \log \sigma(Xw) = y^\top \log \sigma(Xw)", []),
        ([r"S := a + b"], r"\frac{2S^2}{2S^2} = 1", ["S ≠ 0"]),
        ([*DESIGN, r"\lambda > 0"], r"(X^\top X + \lambda I)^{-1} (X^\top X + \lambda I) = I", []),
    ],
)
def test_conditions(given, claim, conditions):
    verdict = derive.verify(claim, given)
    assert verdict.status == "proved"
    assert [repr(condition) for condition in verdict.conditions] == conditions

"""Normal forms of exp, log, roots, absolute values and powers.

e^{u+v} splits and e^{−u} is 1/e^u. log and √ are taken factor by factor through absolute values, which is right
whatever the factors' signs; |u| is u only where u is known not to be negative. Of trigonometry there is only
sin² + cos² = 1 and the parity of each function.
"""

from collections.abc import Iterator
from fractions import Fraction

from flint import fmpz

from derive import terms as t
from derive.errors import TooLarge
from derive.kernel.conditions import is_odd_root
from derive.kernel.ratios import Field, Ratio, fraction
from derive.kernel.signs import Signs

MAX_FACTORED = 200
"""Monomials, and degree, of a polynomial that is split into its factors."""


class Functions:
    def __init__(self, field: Field, signs: Signs) -> None:
        self.field, self.signs = field, signs
        self.not_negative: set[str] = set()
        self.logarithms: dict[int, Ratio] = {}
        """For the atom log |f|, its f."""
        self.exponentials: dict[str, Ratio] = {}
        """For the key of the atom e^u, its u."""

    def call(self, name: str, u: Ratio) -> Ratio:
        one, two = self.field.one, self.field.number(2)
        match name:
            case "exp" | "log" | "sqrt" | "abs":
                return {"exp": self.exp, "log": self.log, "sqrt": self.sqrt, "abs": self.abs}[name](u)
            case "tan" | "tanh":
                return self.call(name.replace("tan", "sin"), u) / self.call(name.replace("tan", "cos"), u)
            case "sinh":
                return (self.exp(u) - self.exp(-u)) / two
            case "cosh":
                return (self.exp(u) + self.exp(-u)) / two
        if not u:
            return one if name == "cos" else u
        if u.top.leading_coefficient() < 0:
            return self.call(name, -u) if name == "cos" else -self.call(name, -u)
        if name == "cos":
            return self._root("cos", u, one - self.call("sin", u) ** 2)
        return self.field.atom((name, u.key), lambda: t.Call(name, self.field.term(u)))

    def _root(self, name: str, u: Ratio, square: Ratio) -> Ratio:
        return self.field.root((name, u.key), lambda: t.Call(name, self.field.term(u)), 2, square)

    def exp(self, u: Ratio) -> Ratio:
        product = self.field.one
        for exponents, coefficient in u.top.terms():
            piece = Ratio(self.field.ring.term(exp_vec=exponents), u.bottom)
            multiple = fraction(coefficient)
            product *= self._exponential(piece, multiple.denominator) ** multiple.numerator
        return product

    def _exponential(self, u: Ratio, degree: int) -> Ratio:
        """e^{u/degree}, for u a monomial over a denominator."""
        field = self.field
        part = u / field.number(degree)
        key = ("exp", part.key)
        if degree > 1:
            atom = field.root(key, lambda: t.Call("exp", field.term(part)), degree, self._exponential(u, 1))
        elif u.bottom.is_one() and u.top.total_degree() == 1 and field.present(u.top)[0] in self.logarithms:
            return self.abs(self.logarithms[field.present(u.top)[0]])
        else:
            atom = field.atom(key, lambda: t.Call("exp", field.term(part)))
        self.exponentials[atom.key] = part
        return atom

    def log(self, u: Ratio) -> Ratio:
        self.not_negative.add(u.key)
        return self._log_of_size(u)

    def _log_of_size(self, u: Ratio) -> Ratio:
        total = self.field.zero
        for factor, multiplicity in self.factors(u):
            if factor.constant != -1:
                total += self._log_abs(factor) * self.field.number(multiplicity)
        return total

    def _log_abs(self, factor: Ratio) -> Ratio:
        if factor.key in self.exponentials:
            return self.exponentials[factor.key]
        for place, (degree, power) in self.field.roots.items():
            if factor.top == self.field.ring.gen(place) and isinstance(self.field.terms[place], t.Call):
                return self._log_of_size(power) / self.field.number(degree)
        key = ("log", factor.key)
        atom = self.field.atom(key, lambda: t.Call("log", t.Call("abs", self.field.term(factor))))
        self.logarithms[self.field.places[key]] = factor
        return atom

    def abs(self, u: Ratio) -> Ratio:
        if self.is_not_negative(u):
            return u
        product = self.field.one
        for factor, multiplicity in self.factors(u):
            if self.is_not_negative(-factor):
                factor = -factor
            elif not self.is_not_negative(factor):
                factor = self._root("abs", factor, factor**2)
            product *= factor**multiplicity
        return product

    def sqrt(self, u: Ratio) -> Ratio:
        if not u:
            return u
        self.not_negative.add(u.key)
        outside = inside = self.field.one
        for factor, multiplicity in self.factors(u):
            pairs, odd = divmod(multiplicity, 2)
            outside *= self.abs(factor) ** pairs
            if odd and self.is_not_negative(factor):
                outside *= self._root("sqrt", factor, factor)
            elif odd:
                inside *= factor
        if inside.constant == 1:
            return outside
        # Where the other factors vanish, this one may be negative.
        if self.signs.nonzero(self.field.term(outside)):
            return outside * self._root("sqrt", inside, inside)
        return self._root("sqrt", u, u)

    def power(self, base: Ratio, exponent: Ratio, whole: bool) -> Ratio:
        """`whole` says that the exponent is a whole number by its form; `conditions` says what the others need."""
        literal = exponent.constant
        if literal is not None and literal.denominator <= 2:
            return (base if literal.denominator == 1 else self.sqrt(base)) ** literal.numerator
        if literal is not None and is_odd_root(literal) and not self.signs.positive(self.field.term(base)):
            if base.top.leading_coefficient() < 0:
                return self.power(-base, exponent, whole) * self.field.number(-1) ** literal.numerator
            degree = literal.denominator
            root = t.Pow(self.field.term(base), t.Num(Fraction(1, degree)))
            return self.field.root(("root", base.key, degree), lambda: root, degree, base) ** literal.numerator
        if not whole or self.signs.positive(self.field.term(base)):
            return self.exp(exponent * self.log(base))
        rest, peeled = self.peeled(exponent)
        atom = self.field.atom(("pow", base.key, rest.key), lambda: t.Pow(self.field.term(base), self.field.term(rest)))
        return atom * base**peeled

    def peeled(self, exponent: Ratio) -> tuple[Ratio, int]:
        """A whole exponent as one that can be 0 and a constant: xⁿ is xⁿ⁻¹·x, which holds at x = 0 too."""
        least = max(0, int(self.signs.survey.least(self.field.term(exponent)) or 0))
        return exponent - self.field.number(least), least

    def is_not_negative(self, u: Ratio) -> bool:
        return u.key in self.not_negative or self.signs.positive(self.field.term(u), strict=False)

    def factors(self, u: Ratio) -> Iterator[tuple[Ratio, int]]:
        """Primes, −1 and irreducible polynomials, with their multiplicities."""
        if not u:
            raise ZeroDivisionError
        constant = Fraction(1)
        for side, direction in ((u.top, 1), (u.bottom, -1)):
            if max(len(side), int(side.total_degree())) > MAX_FACTORED:
                raise TooLarge("the argument of a function is too large to factor")
            content, irreducibles = side.factor()
            constant *= fraction(content) ** direction
            yield from ((self.field.whole(factor), direction * int(k)) for factor, k in irreducibles)
        if constant < 0:
            yield self.field.number(-1), 1
        for whole, direction in ((abs(constant.numerator), 1), (constant.denominator, -1)):
            primes = fmpz(whole).factor() if whole < 2**64 else [(fmpz(whole), 1)]
            yield from ((self.field.number(int(prime)), direction * int(k)) for prime, k in primes)

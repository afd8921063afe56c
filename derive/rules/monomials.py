"""Products in the order a person writes them, and how a formula is multiplied out into a list of them.

This algebra only proposes lines. It cancels x/x without a thought, and leaves it to the kernel to say what that needs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache, reduce

from derive import terms as t
from derive.errors import TooLarge
from derive.terms import SCALAR, Sym, Term

MOST_TERMS = 200
"""No line that a person reads has more."""
_HIGHEST_POWER = 200
_WRITTEN_ORDER = (t.Const, t.Sym, t.Mean, t.Entry, t.Mul, t.Add, t.Apply, t.Pow, t.Norm, t.Call, t.Derivative, t.Sum)


@dataclass(frozen=True)
class Monomial:
    """A fraction, times powers of numbers, times a chain of matrices. A run such as xᵀx is one of the numbers."""

    coefficient: Fraction = Fraction(1)
    powers: tuple[tuple[Term, int], ...] = ()
    chain: tuple[Term, ...] = ()

    def __mul__(self, other: Monomial) -> Monomial:
        runs, chain = t.split_product(_without_identity(self.chain + other.chain))
        merged: dict[Hashable, tuple[Term, int]] = {}
        for base, exponent in (*self.powers, *other.powers, *[(_counted(run), 1) for run in runs]):
            first, before = merged.get(likeness(base), (base, 0))
            merged[likeness(base)] = (first, before + exponent)
        powers = tuple(power for power in merged.values() if power[1])
        return Monomial(self.coefficient * other.coefficient, powers, tuple(chain))

    def __neg__(self) -> Monomial:
        return replace(self, coefficient=-self.coefficient)

    def __pow__(self, exponent: int) -> Monomial:
        return Monomial(self.coefficient**exponent, tuple((base, k * exponent) for base, k in self.powers if exponent))

    @property
    def transposed(self) -> Monomial:
        return replace(self, chain=tuple(t.transpose(factor) for factor in reversed(self.chain)))

    @cached_property
    def kind(self) -> Hashable:
        """What like terms share."""
        return frozenset((likeness(base), exponent) for base, exponent in self.powers), self.chain

    def parted(self, chosen: Callable[[Term], bool]) -> tuple[Monomial, Monomial]:
        """The numbers that are chosen, and everything else."""
        taken = tuple(power for power in self.powers if chosen(power[0]))
        return Monomial(powers=taken), replace(self, powers=tuple(p for p in self.powers if p not in taken))

    @cached_property
    def term(self) -> Term:
        """Sums and matrices stand beside a fraction rather than on top of it, as in (1/n) Σ x."""
        counts = {base.upper for base, _ in self.powers if isinstance(base, t.Binder)}
        powers = sorted(self.powers, key=lambda power: (power[0] not in counts, _place(power[0])))
        above = [t.power(base, exponent) for base, exponent in powers if exponent > 0]
        below = [t.power(base, -exponent) for base, exponent in powers if exponent < 0]
        beside = (
            []
            if any(_is_tall(factor) or isinstance(factor, t.Add) for factor in below)
            else [factor for factor in above if _is_tall(factor) or not below]
        )
        top = _side_by_side([t.num(abs(self.coefficient.numerator)), *[f for f in above if f not in beside]])
        bottom = _side_by_side([t.num(self.coefficient.denominator), *below])
        whole = _side_by_side([t.div(top, bottom), *beside, *self.chain], spliced=bottom == t.UNITY)
        return t.zero(whole.shape) if not self.coefficient else t.neg(whole) if self.coefficient < 0 else whole


@lru_cache(maxsize=4096)
def likeness(atom: Term) -> Hashable:
    """Equal for Σ x z and Σ z x, for xᵀz and zᵀx, and for ad − bc and da − cb."""
    if isinstance(atom, t.Add):
        return frozenset(Counter((part.coefficient, part.kind) for part in addends(atom)).items())
    if isinstance(atom, t.Mul):
        return frozenset((atom.factors, Monomial(chain=atom.factors).transposed.chain))
    if isinstance(atom, t.Binder):
        body = monomial(atom.body)
        return isinstance(atom, t.Mean), atom.parts[1:], body.coefficient, body.kind
    return atom


def monomial(term: Term) -> Monomial:
    """The term as one product. Brackets stay shut."""
    return _Expansion(lambda _: False, sums=False).of(term)[0]


def product(*factors: Term) -> Term:
    return reduce(Monomial.__mul__, map(monomial, factors), Monomial()).term


def quotient(top: Term, bottom: Term) -> Term:
    return monomial(t.Div(top, bottom)).term


def total(monomials: Iterable[Monomial], shape: t.Shape = SCALAR) -> Term:
    return t.add(t.zero(shape), *[part.term for part in monomials])


def expanded(term: Term, opens: Callable[[Term], bool] = lambda _: True, *, sums: bool = True) -> list[Monomial]:
    """Multiplies out the brackets that `opens` picks. With `sums`, Σ and tr are split and lose their constants."""
    return [part for part in _Expansion(opens, sums).of(term) if part.coefficient]


def addends(term: Term) -> list[Monomial]:
    """The terms of a sum, each as one product."""
    return [monomial(part) for part in (term.terms if isinstance(term, t.Add) else (term,)) if not t.is_zero(part)]


def around(part: Monomial, index: Sym, wrap: Callable[[Term], Term]) -> Monomial:
    """Puts `wrap` round just what depends on the index: with Σ, w xᵢ becomes w Σxᵢ, and xᵢᵀw becomes (Σxᵢ)ᵀw."""
    inside, outside = part.parted(lambda base: index in base.free)
    runs = [(base, exponent) for base, exponent in inside.powers if isinstance(base, t.Mul)]
    chain = list(part.chain)
    if len(runs) == 1 and runs[0][1] == 1 and (not chain or chain[-1].shape.cols == t.ONE):
        run = Monomial(chain=runs[0][0].parts)
        run = run.transposed if index in run.chain[-1].free else run
        if index not in run.chain[-1].free:
            inside, chain = inside.parted(lambda base: base != runs[0][0])[0], [*chain, *run.chain]
    varying = [at for at, factor in enumerate(chain) if index in factor.free]
    first, last = (varying[0], varying[-1] + 1) if varying else (0, 0)
    core = replace(inside, chain=tuple(chain[first:last]))
    is_row = bool(core.chain) and core.chain[0].shape.rows == t.ONE
    wrapped = monomial(t.transpose(wrap(core.transposed.term)) if is_row else wrap(core.term))
    left, right = replace(outside, chain=tuple(chain[:first])), Monomial(chain=tuple(chain[last:]))
    # A count comes first, as in n b.
    return left * wrapped * right if varying or inside.powers else wrapped * left * right


def size_of(binder: t.Binder) -> Term:
    """How many terms a sum has."""
    ends = [*addends(binder.upper), *[-part for part in addends(binder.lower)], Monomial()]
    constant = sum(part.coefficient for part in ends if not part.powers) - (getattr(binder, "skip", None) is not None)
    return t.add(total(part for part in ends if part.powers), t.num(constant))


def summed(binder: t.Binder, body: Term) -> Term:
    """Another body under the same sign. A constant is counted instead."""
    if binder.index in body.free:
        return replace(binder, body=body)
    return body if isinstance(binder, t.Mean) else product(size_of(binder), body)


@dataclass(frozen=True)
class _Expansion:
    opens: Callable[[Term], bool]
    sums: bool

    def of(self, term: Term) -> list[Monomial]:
        match term:
            case t.Num(value):
                return [Monomial(value)]
            case t.Zero():
                return [Monomial(Fraction(0), chain=(term,))]
            case t.Neg(arg):
                return [-part for part in self.of(arg)]
            case t.Add(terms) if self.opens(term):
                return [part for addend in terms for part in self.of(addend)]
            case t.Mul(factors):
                return self._product(map(self.of, factors))
            case t.Div(top, bottom) if (below := monomial(bottom)).coefficient:
                return [part * below**-1 for part in self.of(top)]
            case t.Transpose(arg):
                return [part.transposed for part in self.of(arg)]
            case t.Pow(base, exponent) if (k := t.number_in(exponent)) is not None and k.denominator == 1:
                if powered := self._power(base, int(k)):
                    return powered
            case t.Binder(body, index) if self.sums:
                return [around(part, index, lambda core: summed(term, core)) for part in self.of(body)]
            case t.Call("tr", arg) if self.sums:
                return [replace(part, chain=()) * _trace(part.chain) for part in self.of(arg)]
        return [Monomial(powers=((term, 1),)) if term.shape == SCALAR else Monomial(chain=(term,))]

    def _power(self, base: Term, exponent: int) -> list[Monomial] | None:
        if abs(exponent) > _HIGHEST_POWER or base == t.Const("e"):
            return None
        parts = self.of(base)
        if exponent > 1 and (len(parts) > 1 or (base.shape != SCALAR and self.opens(base))):
            return self._product([parts] * exponent)
        whole = parts[0] if len(parts) == 1 else monomial(base)
        return [whole**exponent] if base.shape == SCALAR and (whole.coefficient or exponent > 0) else None

    @staticmethod
    def _product(factors: Iterable[list[Monomial]]) -> list[Monomial]:
        found = [Monomial()]
        for parts in factors:
            if len(found) * len(parts) > MOST_TERMS:
                raise TooLarge(f"multiplied out, this formula has more than {MOST_TERMS} terms")
            found = [left * right for left in found for right in parts]
        return found


def _counted(run: Term) -> Term:
    """1ᵀ1 is n."""
    match run:
        case t.Mul((t.Transpose(t.Ones(size)), t.Ones())):
            return t.count(size)
    return run


def _trace(chain: tuple[Term, ...]) -> Monomial:
    return monomial(t.Call("tr", Monomial(chain=chain).term)) if chain else Monomial()


def _without_identity(chain: Sequence[Term]) -> list[Term]:
    kept: list[Term] = []
    for factor in chain:
        fits = bool(kept) and kept[-1].shape.cols == factor.shape.rows
        if fits and isinstance(kept[-1], t.Identity):
            kept[-1] = factor
        elif not (fits and isinstance(factor, t.Identity)):
            kept.append(factor)
    return kept


def _place(base: Term) -> tuple[int, int, str]:
    """Factors of one kind keep their order, but a residual comes after shorter brackets, ȳ after x̄, cos after sin."""
    kind = next((at for at, each in enumerate(_WRITTEN_ORDER) if isinstance(base, each)), 0)
    if isinstance(base, t.Call):
        return kind, base.name == "cos", ""
    if not isinstance(base, t.Add | t.Mean):
        return kind, 0, ""
    data = [part.base.name for part in base.walk() if isinstance(part, t.Entry) and isinstance(part.base, Sym)]
    return kind, len(set(data)), "".join(data) if isinstance(base, t.Mean) else ""


def _is_tall(factor: Term) -> bool:
    if isinstance(factor, t.Pow):
        return _is_tall(factor.base)
    if isinstance(factor, t.Add):
        return any(isinstance(part, t.Sum) for part in factor.walk())
    return isinstance(factor, t.Sum | t.Norm | t.Derivative | t.Mul) or getattr(factor, "name", "") == "tr"


def _side_by_side(factors: Sequence[Term], spliced: bool = False) -> Term:
    """A run such as xᵀw keeps its brackets wherever other matrices stand beside it."""
    if spliced and isinstance(factors[0], t.Mul) and any(part.shape == SCALAR for part in factors[0].factors):
        factors = [*factors[0].factors, *factors[1:]]
    kept = [factor for factor in factors if factor != t.UNITY]
    if sum(isinstance(factor, t.Mul) or factor.shape != SCALAR for factor in kept) < 2:
        return t.mul(*kept)
    return t.Mul(tuple(kept))

"""The rules of school algebra, for numbers, sums and symbolic matrices. Means and explicit matrices are elsewhere."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm

from derive import terms as t
from derive.kernel import judge, unfold
from derive.rules.monomials import Monomial, addends, expanded, likeness, monomial, total
from derive.rules.rule import innermost, outermost, rule, size
from derive.terms import SCALAR, Context, Relation, Term


@lru_cache(maxsize=1024)
def holds(claim: Relation, context: Context) -> bool:
    """Whether the kernel can prove it, for choosing a route. Lines are judged again when they are written."""
    return bool(judge(claim, context, search=False))


def is_symmetric(matrix: Term, context: Context) -> bool:
    return matrix.shape.is_square and holds(Relation(t.Transpose(matrix), "=", matrix), context)


def tidied(term: Term) -> Term:
    """Each product with its sign and numbers in front, and its equal factors as powers."""
    kinds = t.Mul | t.Div | t.Neg | t.Pow | t.Transpose

    def local(part: Term) -> Term | None:
        if isinstance(part, t.Div) and t.number_in(part) is None and part.shape == SCALAR:
            whole = monomial(part)
            # A quotient in which nothing cancels is best left as the fraction that it is.
            if size(whole.term) >= size(part) and whole.coefficient > 0:
                return part
        return monomial(part).term if isinstance(part, kinds) and not _is_decimal(part) else None

    return innermost(term, local)


def _is_decimal(term: Term) -> bool:
    """Whether it is 0.3 x and the like, which is tidy, and would turn into 3x/10."""
    factors = term.arg.parts if isinstance(term, t.Neg) else term.parts
    spelled = [factor for factor in factors if isinstance(factor, t.Num) and factor.text]
    return len(spelled) == 1 and all(isinstance(f, t.Sym | t.Entry) for f in factors if f is not spelled[0])


def untransposed(term: Term, context: Context) -> Term:
    """Without the transposes of symmetric matrices."""

    def local(part: Term) -> Term | None:
        return part.arg if isinstance(part, t.Transpose) and is_symmetric(part.arg, context) else None

    return innermost(term, local)


def collected(parts: Iterable[Monomial], context: Context) -> list[Monomial]:
    """Like terms joined where the first of them stood. A 1×1 product or a trace is like its transpose."""
    parts = [monomial(untransposed(part.term, context)) for part in parts]
    spelling = {_mirrored(base, context): base for part in parts for base, _ in part.powers}
    joined: dict[Hashable, Monomial] = {}
    for part in parts:
        part = Monomial() * replace(part, powers=tuple((spelling[_mirrored(b, context)], k) for b, k in part.powers))
        like = joined.get(part.kind)
        joined[part.kind] = replace(like, coefficient=like.coefficient + part.coefficient) if like else part
    return [part for part in joined.values() if part.coefficient]


def _mirrored(base: Term, context: Context) -> Hashable:
    traced = isinstance(base, t.Call) and base.name == "tr"
    if not (traced or isinstance(base, t.Mul)):
        return base
    factors = monomial(base.parts[0]).chain if traced else base.parts
    other = tuple(untransposed(factor, context) for factor in Monomial(chain=factors).transposed.chain)
    turns = range(len(factors)) if traced else [0]
    return traced, frozenset(chain[at:] + chain[:at] for chain in (factors, other) for at in turns)


def multiplied_out(term: Term, context: Context) -> Term:
    return total(collected(expanded(term), context), term.shape)


def common_factor(parts: list[Monomial], *, matrices: bool = True) -> Term:
    """The sum with what its terms share taken outside: numbers in front, matrices on their own side."""
    if len(parts) < 2:
        return total(parts)
    fractions = [part.coefficient for part in parts]
    number = Fraction(gcd(*[f.numerator for f in fractions]), lcm(*[f.denominator for f in fractions]))
    number = number if all(abs(f.denominator) == number.denominator for f in fractions) else Fraction(1)
    shared = []
    for base, _ in parts[0].powers:
        exponents = [dict(part.powers).get(base, 0) for part in parts]
        if min(exponents) > 0 or max(exponents) < 0:
            shared.append((base, min(exponents, key=abs)))
    front = Monomial(-number if all(f < 0 for f in fractions) else number, tuple(shared))
    chains = [part.chain for part in parts]
    left = _shared_start(chains) if matrices else ()
    right = _shared_start([chain[len(left) :][::-1] for chain in chains])[::-1] if matrices else ()
    middles = [chain[len(left) : len(chain) - len(right)] for chain in chains]
    if any(middles):
        height = next(middle for middle in middles if middle)[0].shape.rows
        middles = [middle or ((t.Identity(height),) if height != t.ONE else ()) for middle in middles]
    rests = [front**-1 * replace(part, chain=middle) for part, middle in zip(parts, middles, strict=True)]
    if len(rests) == 2:
        rests.sort(
            key=lambda rest: (rest.coefficient < 0, len(rest.chain) == 1 and isinstance(rest.chain[0], t.Transpose))
        )
    inside = total(rests)
    return (replace(front, chain=left) * monomial(inside) * Monomial(chain=right)).term


def _shared_start(chains: list[tuple[Term, ...]]) -> tuple[Term, ...]:
    same = [len(set(factors)) == 1 for factors in zip(*chains, strict=False)]
    return chains[0][: same.index(False) if False in same else len(same)]


def in_each_sum(term: Term, change: Callable[[Term], Term]) -> Term:
    """Changes the summands, and then the formula that holds the sums."""
    return change(innermost(term, lambda p: replace(p, body=change(p.body)) if isinstance(p, t.Sum) else None))


@rule
def tidy(term: Term, context: Context) -> Term:
    """2 u (−x) = −2 x u"""
    return tidied(term)


@rule
def expand(term: Term, context: Context) -> Term:
    """(a + b)(c + d) = ac + ad + bc + bd"""

    def opened(part: Term) -> Term:
        parts = expanded(part, sums=False)
        return total(collected(parts, context) if part.shape == SCALAR and _commute(parts) else parts, part.shape)

    def local(part: Term) -> Term | None:
        if isinstance(part, t.Derivative):
            return replace(part, body=opened(part.body))
        return replace(part, arg=opened(part.arg)) if isinstance(part, t.Call) and part.name == "tr" else None

    return in_each_sum(innermost(term, local), opened)


def _commute(parts: list[Monomial]) -> bool:
    return not any(isinstance(base, t.Mul) for part in parts for base, _ in part.powers)


@rule
def collect(term: Term, context: Context) -> Term:
    """a + 2a = 3a"""

    def local(part: Term) -> Term | None:
        if not isinstance(part, t.Add):
            return None
        joined = collected(addends(part), context)
        return total(joined, part.shape) if len(joined) < len(part.terms) else None

    return innermost(term, local)


@rule
def split(term: Term, context: Context) -> Term:
    """Σ (a xᵢ + b) = a Σ xᵢ + n b"""

    def local(part: Term) -> Term | None:
        linear = isinstance(part, t.Binder) or (isinstance(part, t.Call) and part.name == "tr")
        if linear and isinstance(part.parts[0], t.Add):
            return total(expanded(part, lambda bracket: bracket is part.parts[0]), part.shape)
        return None

    return outermost(term, local)


@rule
def constant_out(term: Term, context: Context) -> Term:
    """Σ c xᵢ = c Σ xᵢ"""

    def local(part: Term) -> Term | None:
        return total(expanded(part, lambda _: False), part.shape) if isinstance(part, t.Binder) else None

    pulled = innermost(tidied(term), local)
    return term if pulled == tidied(term) else tidied(pulled)


@rule
def factor(term: Term, context: Context) -> Term:
    """ab + ac = a(b + c)"""
    return in_each_sum(term, lambda part: common_factor(addends(part)) if isinstance(part, t.Add) else part)


@rule
def definition(term: Term, context: Context) -> Term:
    """A name is replaced by what it stands for"""
    return outermost(term, lambda part: meaning(part, context))


@rule
def abbreviate(term: Term, context: Context) -> Term:
    """What a name stands for is replaced by the name"""
    names = {likeness(each.body): each.head for each in context.definitions if isinstance(each.head, t.Sym)}
    return outermost(term, lambda part: names.get(likeness(part)))


@rule
def vanish(term: Term, context: Context) -> Term:
    """a + 0 = a, for a term that the definitions and facts make zero"""
    parts = term.terms if isinstance(term, t.Add) else (term,)
    kept = [part for part in parts if not holds(Relation(part, "=", t.zero(part.shape)), context)]
    return term if len(kept) == len(parts) else t.add(t.zero(term.shape), *kept)


def meaning(term: Term, context: Context) -> Term | None:
    """What a defined symbol, entry or function value stands for, with the names within it left as they are."""
    named = term.base if isinstance(term, t.Entry) else term
    if not isinstance(named, t.Sym | t.Apply):
        return None
    for known in context.definitions:
        head = known.head
        if known.name != named.name:
            continue
        if isinstance(term, t.Sym) and not isinstance(head, t.Entry) and known.body.shape == term.shape:
            return known.body
        if isinstance(term, t.Entry) and isinstance(head, t.Entry):
            return t.substitute(known.body, dict(zip(head.indices, term.indices, strict=True)))
        if isinstance(term, t.Apply) and isinstance(head, t.Apply):
            if [arg.shape for arg in term.args] != [arg.shape for arg in head.args]:
                return None  # it acts on each entry of a vector, which its body cannot say
            if term.primes:
                return unfold(term, Context((known,)))
            return t.substitute(known.body, dict(zip(head.args, term.args, strict=True)))
    return None


@rule
def norm(term: Term, context: Context) -> Term:
    """‖u‖² = uᵀu, and tr(UᵀU) for a matrix"""

    def local(part: Term) -> Term | None:
        if isinstance(part, t.Pow) and isinstance(part.base, t.Norm) and t.number_in(part.exponent) == 2:
            return inner_product(part.base.arg, part.base.arg)
        return None

    return innermost(term, local)


def inner_product(left: Term, right: Term) -> Term:
    if left.shape.rows == t.ONE:
        return t.mul(left, t.transpose(right))
    both = t.mul(t.transpose(left), right)
    return both if both.shape == SCALAR else t.Call("tr", both)


@rule
def transpose(term: Term, context: Context) -> Term:
    """(AB)ᵀ = BᵀAᵀ and (A + B)ᵀ = Aᵀ + Bᵀ"""

    def local(part: Term) -> Term | None:
        if isinstance(part, t.Transpose) and isinstance(part.arg, t.Mul | t.Add | t.Transpose):
            return total(addend.transposed for addend in addends(part.arg))
        return None

    return innermost(term, local)


@rule
def symmetry(term: Term, context: Context) -> Term:
    """Aᵀ = A, for a symmetric A"""
    return untransposed(term, context)


@rule
def cancel(term: Term, context: Context) -> Term:
    """A⁻¹A = I, and (cA)⁻¹ = A⁻¹/c"""

    def local(part: Term) -> Term | None:
        if not isinstance(part, t.Mul):
            return None
        whole = Monomial()
        for each in part.factors:
            inverted = _inverted(each)
            if inverted is not None and each.shape != SCALAR:
                inner = monomial(inverted)
                whole *= replace(inner, chain=()) ** -1
                each = t.inverse(Monomial(chain=inner.chain).term)
            whole *= monomial(each)
        runs, rest = whole.parted(lambda base: isinstance(base, t.Mul))
        for run, exponent in runs.powers:
            rest *= (Monomial() * Monomial(chain=_cancelled(run.parts))) ** exponent
        return (replace(rest, chain=()) * Monomial(chain=_cancelled(rest.chain))).term

    cancelled = innermost(term, local)
    return term if cancelled == tidied(term) else cancelled


def _inverted(term: Term) -> Term | None:
    return term.base if isinstance(term, t.Pow) and t.number_in(term.exponent) == -1 else None


def _cancelled(chain: tuple[Term, ...]) -> tuple[Term, ...]:
    for at, each in enumerate(chain):
        if (inverted := _inverted(each)) is not None:
            inner = monomial(inverted).chain
            for first, last in ((at, at + 1 + len(inner)), (at - len(inner), at + 1)):
                if first >= 0 and chain[first:at] + chain[at + 1 : last] == inner:
                    return _cancelled(chain[:first] + chain[last:]) or (t.Identity(each.shape.rows),)
    return chain

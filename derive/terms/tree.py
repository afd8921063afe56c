"""The term: a formula as its author wrote it.

Nothing is reordered, cancelled or flattened on construction, so `x/x` keeps its condition and `y - wx - b` its order.
Brackets are not stored: they are the nesting. Symbols carry their shapes, so a term needs no environment.
Fields that only record a spelling (`font`, `style`, `text`) take no part in equality.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, cast, dataclass_transform

from derive.terms.display import Displayed
from derive.terms.shapes import SCALAR, Dim, Shape

ELEMENTARY = ("exp", "log", "sqrt", "abs", "sin", "cos", "tan", "sinh", "cosh", "tanh", "arctan")
"""Functions of a number; on a vector they act on each entry."""
OF_MATRICES = ("tr", "det", "diag")
"""`diag` makes a diagonal matrix from a vector."""


V = TypeVar("V")


class _Once(Generic[V]):
    """`functools.cached_property` without the lock that makes it slow on Python 3.11."""

    def __init__(self, compute: Callable[[Any], V], name: str = "") -> None:
        self.compute, self.name, self.__doc__ = compute, name or compute.__name__, compute.__doc__

    def __get__(self, term: Any, kind: type) -> V:
        if term is None:
            return cast(V, self)
        value = term.__dict__[self.name] = self.compute(term)
        return value


class Term(Displayed):
    __match_args__: ClassVar[tuple[str, ...]]

    @_Once
    def parts(self) -> tuple[Term, ...]:
        """The immediate subterms, in the order of the fields."""
        found: list[Term] = []
        _collect([getattr(self, name) for name in self.__match_args__], found)
        return tuple(found)

    def map(self, change: Callable[[Term], Term]) -> Self:
        """This term with `change` applied to each immediate subterm, a sum's index included."""
        if not self.parts:
            return self
        return type(self)(*[_mapped(getattr(self, name), change) for name in self.__match_args__])

    def walk(self) -> Iterator[Term]:
        """This term and all its subterms, outside in and left to right."""
        pending: list[Term] = [self]
        while pending:
            term = pending.pop()
            yield term
            pending.extend(reversed(term.parts))

    @_Once
    def free(self) -> frozenset[Sym]:
        """The symbols that no sum or mean binds."""
        if isinstance(self, Sym):
            return frozenset((self,))
        if isinstance(self, Binder):
            return (self.body.free - {self.index}).union(*[part.free for part in self.parts[2:]])
        return frozenset().union(*[part.free for part in self.parts])

    @_Once
    def shape(self) -> Shape:
        """Raises `Misfit` where the shapes do not fit."""
        return _fitting.shape_of(self)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # A cached hash is valid in one process only.
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)


def _collect(values: Iterable[object], found: list[Term]) -> None:
    for value in values:
        if isinstance(value, Term):
            found.append(value)
        elif type(value) is tuple:
            _collect(value, found)


def _mapped(value: object, change: Callable[[Term], Term]) -> object:
    if isinstance(value, Term):
        return change(value)
    return tuple([_mapped(item, change) for item in value]) if type(value) is tuple else value


T = TypeVar("T", bound=Term)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(kind: type[T]) -> type[T]:
    """Makes a frozen dataclass whose hash is computed once, as terms are the keys of every cache."""
    made: Any = dataclass(frozen=True, repr=False)(kind)
    made._hash = _Once(made.__hash__, "_hash")
    made.__hash__ = lambda self: self._hash
    return kind


@node
class Num(Term):
    """An exact number. `text` is its decimal spelling, such as `1.10`, if it was written as one."""

    value: Fraction
    text: str = field(default="", compare=False)


@node
class Const(Term):
    name: Literal["e", "pi"]


@node
class Sym(Term):
    r"""A name in one canonical spelling: `x`, `\beta_0`, `\hat{w}`, `\hat{\beta}_0`, `S_{xx}`, `\mathrm{RSS}`.

    Data is a vector: x_i is an `Entry` of `Sym("x", n×1)`, which is another symbol than the number `Sym("x")`.
    `font` is the command that the author set it in, such as `mathbf`.
    """

    name: str
    declared: Shape = SCALAR
    font: str = field(default="", compare=False)


@node
class Entry(Term):
    """x_i, A_{ij} or (Xw)_i, counted from 1. One index on a matrix gives that row as a column: the vector x_i.

    `style` is x_i, x^{(i)}, or the x of Σ(x − x̄)², whose index is not shown.
    """

    base: Term
    indices: tuple[Term, ...]
    style: Literal["sub", "sup", "bare"] = field(default="sub", compare=False)


@node
class Add(Term):
    """a − b is `Add((a, Neg(b)))`."""

    terms: tuple[Term, ...]


@node
class Neg(Term):
    """−2x is `Neg(Mul((2, x)))`."""

    arg: Term


@node
class Mul(Term):
    """Numbers and matrices, in order. A run of factors that is 1×1, such as xᵀx, counts as a number."""

    factors: tuple[Term, ...]


@node
class Div(Term):
    top: Term
    bottom: Term


@node
class Pow(Term):
    """The inverse is the power −1, and e^x is `Pow(Const("e"), x)` or `Call("exp", x)`, as it was written."""

    base: Term
    exponent: Term


@node
class Transpose(Term):
    arg: Term


@node
class Hadamard(Term):
    """The entrywise product of two vectors."""

    left: Term
    right: Term


@node
class Norm(Term):
    """The Euclidean norm, Frobenius on a matrix. `style` is the subscript as written: nothing, `2` or `F`."""

    arg: Term
    style: str = field(default="", compare=False)


@node
class Call(Term):
    """One of `ELEMENTARY` or `OF_MATRICES`. `style` is another spelling of it, such as `ln`."""

    name: str
    arg: Term
    style: str = field(default="", compare=False)


@node
class Apply(Term):
    """A function of the author's, defined or arbitrary, or its derivative at a point: f(x), f″(x), J(a, b).

    On a function of one vector, one prime is its gradient and two are its Hessian. A function defined on a number
    acts on each entry of a vector. `result` is the shape of this term.
    """

    name: str
    args: tuple[Term, ...]
    primes: int = 0
    result: Shape = SCALAR


@node
class Binder(Term):
    """What sums and means share: `index` runs from `lower` to `upper` in `body`."""

    body: Term
    index: Sym
    lower: Term
    upper: Term


@node
class Sum(Binder):
    """Zero if upper < lower. `skip` is the i of j ≠ i. `style` shows both limits, the index alone, or nothing."""

    skip: Term | None = None
    style: Literal["full", "index", "bare"] = field(default="full", compare=False)


@node
class Mean(Binder):
    """A bar: x̄ is the mean of `Entry(x, (i,))` over i from 1 to n."""


@node
class Derivative(Term):
    """By a symbol or an entry; higher derivatives nest. Of a number it has the variable's shape.

    By a number it has the body's shape. Of an m-vector by a p-vector it is p×m, so the Jacobian is its transpose.
    """

    body: Term
    variable: Term
    style: Literal["partial", "total", "nabla"] = field(default="partial", compare=False)


@node
class Matrix(Term):
    """Numbers or blocks, row by row. `style` is the environment that it was written in."""

    rows: tuple[tuple[Term, ...], ...]
    style: str = field(default="bmatrix", compare=False)


@node
class Identity(Term):
    """`sized` says that it was written I_n."""

    size: Dim
    sized: bool = field(default=False, compare=False)


@node
class Ones(Term):
    """The vector 1_n."""

    size: Dim


@node
class Zero(Term):
    declared: Shape


@node
class Unit(Term):
    """The vector with a single 1, at `index`. The kernel writes entries with it; authors do not."""

    index: Term
    size: Dim


@node
class Where(Term):
    """`value`, wherever `guard` has a value: the derivative of log x is 1/x only where log x exists. Kernel only."""

    value: Term
    guard: Term


from derive.terms import fitting as _fitting  # noqa: E402  (it needs the classes above)

"""A term as NumPy code: an index is an axis, a sum a reduction, and an inverse in a product a solve.

The term has no definitions or derivatives left in it, and its sums are taken as they stand.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from typing import Any

import sympy

from derive import terms as t
from derive.codegen.code import Code, code, lambdified, listed
from derive.codegen.exponentials import exponent_of
from derive.codegen.indices import Scope, axes, collected, entered, free_ranges, gap, linear, reach
from derive.codegen.tensors import COLUMN, ROW, Tensor, contracted, entrywise, product, summed
from derive.errors import InputError
from derive.kernel.conditions import is_odd_root
from derive.terms import Dim, Relation, Sym, Term

_SIDES = (ROW, COLUMN)
_INNER = "inner"


class Emitter:
    """`variables` has the code of each symbol; those in `counts` are Python integers.

    With `typed`, numbers and whole powers are made by calls of `np`, so that a stand-in for `np` decides how
    precisely the code runs. `domains` collects what each operation needs of its operand, with the operand's code, and
    `bounds` what the indices need of the counts.
    """

    def __init__(self, variables: Mapping[Sym, Code], counts: frozenset[Sym], *, typed: bool) -> None:
        self.variables, self.counts, self.typed = variables, counts, typed
        self.domains: dict[Code, Relation] = {}
        self.bounds: dict[Relation, None] = {}
        self._done: dict[Hashable, Tensor] = {}

    @staticmethod
    def numbered(symbols: Sequence[Sym], counts: frozenset[Sym] = frozenset()) -> "Emitter":
        """For code that is run and never shown."""
        return Emitter({symbol: sympy.Symbol(f"a{at}") for at, symbol in enumerate(symbols)}, counts, typed=True)

    def function(self, outputs: Sequence[Code]) -> Callable[..., tuple[Any, ...]]:
        """It takes `np`, and then a value for each variable."""
        return lambdified([variable.name for variable in self.variables.values()], outputs)

    def array(self, term: Term, scope: Scope | None = None) -> Code:
        """The term's value, with an axis for each free index before its own."""
        scope = free_ranges(term) if scope is None else scope
        tensor = self.tensor(term, scope)
        return tensor.arranged([label for label in (*scope, *_SIDES) if label in tensor.labels])

    def tensor(self, term: Term, scope: Scope) -> Tensor:
        key = (term, *scope.items()) if term.free & scope.keys() else term
        if key not in self._done:
            self._done[key] = self._tensor(term, scope)
        return self._done[key]

    def _tensor(self, term: Term, scope: Scope) -> Tensor:
        match term:
            case t.Num(value) if value.denominator == 1:
                return self._number(code(str(value)))
            case t.Num(value) if not self.typed and 1e-300 < abs(value) < 1e300 and term.text:
                return Tensor(code(repr(float(value))))
            case t.Num(value):
                return entrywise("{} / {}", *[self._number(code(str(part))) for part in value.as_integer_ratio()])
            case t.Const(name):
                return Tensor(code("np.e" if name == "e" else "np.pi"))
            case Sym() if term in scope:
                return entrywise("{}.astype(float)", self._whole(term, scope))
            case Sym() if term in self.counts:
                return self._number(self.variables[term])
            case Sym():
                return Tensor(self.variables[term], _sides(term))
            case t.Entry(base):
                tensor = self.tensor(base, scope)
                for axis, index in axes(term):
                    if _SIDES[axis] in tensor.labels:
                        tensor = self._picked(tensor, _SIDES[axis], index, base.shape[axis], scope)
                return tensor.relabelled({COLUMN: ROW})
            case t.Add((first, *others)):
                template = "{}" + "".join(" - {}" if isinstance(other, t.Neg) else " + {}" for other in others)
                parts = [first, *[other.arg if isinstance(other, t.Neg) else other for other in others]]
                return entrywise(template, *[self.tensor(part, scope) for part in parts])
            case t.Neg(t.Mul(factors)) if any(isinstance(factor, t.Num) for factor in factors):
                first, *others = _numerals_first(factors)
                return self.tensor(t.Mul((t.Neg(first), *others)), scope)
            case t.Neg(arg):
                return entrywise("-{}", self.tensor(arg, scope))
            case t.Mul(factors):
                return self._product(_numerals_first(factors), scope)
            case t.Hadamard():
                return product([self.tensor(part, scope) for part in term.parts])
            case t.Div(top, bottom):
                return entrywise("{} / {}", self.tensor(top, scope), self._operand(bottom, "≠", scope))
            case t.Pow():
                return self._power(term, scope)
            case t.Transpose(arg):
                return self.tensor(arg, scope).relabelled({ROW: COLUMN, COLUMN: ROW})
            case t.Norm(arg) if arg.shape == t.SCALAR:
                return self.tensor(t.Call("abs", arg), scope)
            case t.Norm():
                return entrywise("np.sqrt({})", self.tensor(t.power(term, 2), scope))
            case t.Call():
                return self._call(term, scope)
            case t.Binder():
                return self._sum(term, scope)
            case t.Matrix():
                return self._matrix(term, scope)
            case t.Identity() | t.Ones() | t.Unit() | t.Zero() if term.shape == t.SCALAR:
                return self.tensor(t.NOUGHT if isinstance(term, t.Zero) else t.UNITY, scope)
            case t.Identity(size):
                return Tensor(code("np.eye({})", self._count(t.count(size))), _SIDES, is_identity=True)
            case t.Unit(index, size):
                return self.tensor(t.Entry(t.Identity(size), (index,)), scope)
            case t.Ones() | t.Zero():
                sizes = [self._count(t.count(size)) for size in term.shape if size != t.ONE]
                shape = sizes[0] if len(sizes) == 1 else listed(sizes, "(%s)")
                return Tensor(code("np.ones({})" if isinstance(term, t.Ones) else "np.zeros({})", shape), _sides(term))
            case t.Apply(name):
                raise InputError(
                    f"{name} is an arbitrary function, which has no values: define it, as in {name}(x) := x^2"
                )
        raise InputError(f"{term} cannot be computed")

    def _number(self, whole: Code) -> Tensor:
        return Tensor(code("np.float64({})", whole) if self.typed else whole)

    def _raised(self, base: Tensor, exponent: int) -> Tensor:
        return entrywise(f"np.power({{}}, {exponent})" if self.typed else f"{{}} ** {exponent}", base)

    def _operand(self, term: Term, sign: t.Sign, scope: Scope) -> Tensor:
        tensor = self.tensor(term, scope)
        if term.shape.is_square and term.shape != t.SCALAR and sign == "≠":
            self.domains.setdefault(_matrices(tensor), Relation(t.Call("det", term), sign, t.NOUGHT))
            return tensor
        self.domains.setdefault(tensor.code, Relation(term, sign, t.NOUGHT))
        if self.typed and sign == "≠" and isinstance(term, t.Add) and not tensor.labels:
            return entrywise("np.divisor({}, {})", tensor, self.tensor(term.terms[0], scope))
        return tensor

    def _whole(self, term: Term, scope: Scope) -> Tensor:
        """An index or a size, in integers."""
        template, operands = "", []
        for key, times in linear(collected(term)).items():
            template += " - " if times < 0 else " + "
            if not isinstance(key, Sym):
                template += str(abs(times))
                continue
            template += "{}" if abs(times) == 1 else f"{abs(times)} * {{}}"
            if key in scope:
                ends = self._count(scope[key].first), self._count(t.add(scope[key].last, t.UNITY))
                operands.append(Tensor(code("np.arange({}, {})", *ends), (key,)))
            else:
                operands.append(Tensor(self.variables[key]))
        template = template.removeprefix(" + ").strip()
        return operands[0] if template == "{}" else entrywise(template, *operands)

    def _count(self, term: Term) -> Code:
        return self._whole(term, {}).code

    def _picked(self, tensor: Tensor, label: str, index: Term, size: Dim, scope: Scope) -> Tensor:
        at, running = tensor.labels.index(label), index.free & scope.keys()
        skipped = ":, " * at
        least, greatest = reach(index, scope)
        start, spare = gap(least, t.UNITY), gap(t.count(size), greatest)
        if start is None or start < 0:
            self.bounds[Relation(least, "≥", t.UNITY)] = None
        if spare is None or spare < 0:
            self.bounds[Relation(t.count(size), "≥", greatest)] = None
        if len(running) == 1 and linear(index)[symbol := next(iter(running))] == 1 and None not in (start, spare):
            if start or spare:
                tensor = Tensor(
                    code(f"{{}}[{skipped}{start or ''}:{-spare if spare else ''}]", tensor.code), tensor.labels
                )
            return tensor.relabelled({label: symbol})
        places = self._whole(t.sub(index, t.UNITY), scope)
        # Under the mask of a sum with moving limits, an index may leave the data.
        template = f"np.take({{}}, {{}}, axis={at}, mode='clip')" if running else f"{{}}[{skipped}{{}}]"
        labels = (*tensor.labels[:at], *places.labels, *tensor.labels[at + 1 :])
        return Tensor(code(template, tensor.code, places.code), labels).relabelled({})

    def _product(self, factors: Sequence[Term], scope: Scope) -> Tensor:
        numbers, chain = t.split_product(factors)
        tensors = [
            self.tensor(number, scope) if number in factors else self._chain(number.parts, scope) for number in numbers
        ]
        return product([*tensors, self._chain(chain, scope)] if chain else tensors)

    def _chain(self, matrices: Sequence[Term], scope: Scope) -> Tensor:
        """From the right, where a vector usually stands, unless a row comes first or an inverse last."""
        matrices = [part for matrix in matrices for part in _links(matrix)]
        backwards = (matrices[0].shape.rows == t.ONE != matrices[-1].shape.cols) or (
            _inverted(matrices[-1]) is not None and _inverted(matrices[0]) is None
        )
        flip: dict[Hashable, Hashable] = {ROW: COLUMN, COLUMN: ROW} if backwards else {}
        last, *others = matrices if backwards else matrices[::-1]
        result = self.tensor(last, scope).relabelled(flip)
        for matrix in others:
            inverted = _inverted(matrix)
            rest = tuple(label for label in result.labels if label != ROW)
            if inverted is not None and not inverted.free & scope.keys() and len(rest) < 2:
                square = self._operand(inverted, "≠", scope).relabelled(flip).arranged(_SIDES)
                result = Tensor(code("np.linalg.solve({}, {})", square, result.arranged((ROW, *rest))), (ROW, *rest))
            elif isinstance(matrix, t.Call) and matrix.name == "diag":
                result = product([self.tensor(matrix.arg, scope), result])
            elif ROW in result.labels:
                left = self.tensor(matrix, scope).relabelled(flip).relabelled({COLUMN: _INNER})
                result = contracted(left, result.relabelled({ROW: _INNER}), _INNER)
            else:
                result = product([self.tensor(matrix, scope).relabelled(flip), result])
        return result.relabelled(flip)

    def _power(self, term: t.Pow, scope: Scope) -> Tensor:
        base, number = term.base, t.number_in(term.exponent)
        whole = number is not None and number.denominator == 1
        if (exponent := exponent_of(term)) is not None:
            return self.tensor(t.Call("exp", exponent), scope)
        if isinstance(base, t.Norm) and number == 2:
            squares = self._raised(self.tensor(base.arg, scope), 2)
            return reduce(lambda tensor, side: tensor.along("np.sum", side), _sides(base.arg), squares)
        if term.shape == t.SCALAR:
            if whole and number is not None:
                return self._raised(
                    self._operand(base, "≠", scope) if number < 0 else self.tensor(base, scope), int(number)
                )
            if number is not None and is_odd_root(number):
                below = self._operand(base, "≠", scope) if number < 0 else self.tensor(base, scope)
                root = "np.sign({0}) * " * (number.numerator % 2) + "np.abs({0}) ** {1}"
                return entrywise(root, below, self.tensor(term.exponent, scope))
            return entrywise("{} ** {}", self._operand(base, "≥", scope), self.tensor(term.exponent, scope))
        if number is not None and not whole:
            raise InputError(f"{term} cannot be computed: a matrix has whole powers only")
        if number is not None and number < -1:
            return self.tensor(t.power(t.inverse(base), -number), scope)
        if number == -1:
            return _of_matrices("np.linalg.inv({})", self._operand(base, "≠", scope), _SIDES)
        return _of_matrices(
            "np.linalg.matrix_power({}, {})", self.tensor(base, scope), _SIDES, self._count(term.exponent)
        )

    def _call(self, term: t.Call, scope: Scope) -> Tensor:
        match term:
            case t.Call("log", t.Add(parts)) if len(exponents := list(filter(None, map(exponent_of, parts)))) == len(
                parts
            ):
                tensors = [self.tensor(exponent, scope) for exponent in exponents]
                return reduce(lambda left, right: entrywise("np.logaddexp({}, {})", left, right), tensors)
            case t.Call("log", t.Sum(t.Call("exp"), skip=None) as total) if (
                not (total.lower.free | total.upper.free) & scope.keys()
            ):
                binder, inner = entered(total, scope)
                if binder.index in (tensor := self.tensor(binder.body.parts[0], inner)).labels:
                    return tensor.along("np.logaddexp.reduce", binder.index)
        if term.name in t.ELEMENTARY:
            signs: dict[str, t.Sign] = {"log": ">", "sqrt": "≥"}
            sign = signs.get(term.name)
            return entrywise(
                f"np.{term.name}({{}})", self._operand(term.arg, sign, scope) if sign else self.tensor(term.arg, scope)
            )
        tensor = self.tensor(term.arg, scope)
        if term.arg.shape == t.SCALAR:
            return tensor
        if term.name == "diag" and tensor.labels == (ROW,):
            return Tensor(code("np.diag({})", tensor.code), _SIDES)
        if term.name == "diag":
            return product([tensor, self.tensor(t.Identity(term.shape.rows), scope)])
        return _of_matrices("np.linalg.det({})" if term.name == "det" else "np.linalg.trace({})", tensor, ())

    def _sum(self, term: t.Binder, scope: Scope) -> Tensor:
        binder, inner = entered(term, scope)
        index, lower, upper, limits = binder.index, binder.lower, binder.upper, inner[binder.index]
        body = self.tensor(binder.body, inner)
        moving = [limit for limit in (lower, upper) if limit.free & scope.keys()]
        if isinstance(binder, t.Mean):
            if body.labels == (index,) and not moving:
                return body.along("np.mean", index)
            return self.tensor(t.Div(t.Sum(binder.body, index, lower, upper), _length(lower, upper)), scope)
        skip = binder.skip if isinstance(binder, t.Sum) else None
        if skip is None and index not in body.labels:
            length = _length(lower, upper)
            count = self.tensor(length, scope)
            count = count if length in self.counts else entrywise("np.maximum({}, 0)", count)
            return count if binder.body == t.UNITY else product([count, body])
        if skip is None and len(moving) == 1 and body.labels == (index,):
            forward = moving[0] == upper
            sums = code("np.cumsum(np.append(0, {}))", body.code if forward else code("{}[::-1]", body.code))
            lengths = self._whole(_length(limits.first, upper) if forward else _length(lower, limits.last), scope)
            return Tensor(code("np.take({}, {}, mode='clip')", sums, lengths.code), lengths.labels)
        masks = (
            [(">=", lower)] * (lower in moving) + [("<=", upper)] * (upper in moving) + ([("!=", skip)] if skip else [])
        )
        for sign, limit in masks:
            body = entrywise(
                f"np.where({{}} {sign} {{}}, {{}}, 0)", self._whole(index, inner), self._whole(limit, scope), body
            )
        return summed(body, index)

    def _matrix(self, term: t.Matrix, scope: Scope) -> Tensor:
        cells = [self.tensor(cell, scope) for cell in term.parts]
        width, sides = len(term.rows[0]), _sides(term)
        if len(cells) == 1:
            return cells[0]
        if any(cell.shape != t.SCALAR for cell in term.parts):
            if term.free & scope.keys():
                raise InputError(f"{term} cannot be computed: a matrix of blocks cannot have an index in it")
            codes = [cell.arranged(_SIDES) for cell in cells]
            blocks = code(
                "np.block({})", listed([listed(codes[at : at + width]) for at in range(0, len(codes), width)])
            )
            return Tensor(blocks if len(sides) == 2 else code("{}.ravel()", blocks), sides)
        row = "[" + ", ".join(["{}"] * width) + "]"
        layout = ", ".join([row] * len(term.rows) if len(sides) == 2 else ["{}"] * len(cells))
        if not term.free & scope.keys():
            return Tensor(code(f"np.array([{layout}])", *[cell.code for cell in cells]), sides)
        stacked = entrywise(f"np.array(np.broadcast_arrays({', '.join(['{}'] * len(cells))}))", *cells)
        if len(sides) == 2:
            stacked = entrywise(f"np.array(np.split({{}}, {len(term.rows)}))", stacked)
        return Tensor(stacked.code, (*sides, *stacked.labels))


def _sides(term: Term) -> tuple[str, ...]:
    return tuple(side for side, size in zip(_SIDES, term.shape, strict=True) if size != t.ONE)


def _numerals_first(factors: Sequence[Term]) -> list[Term]:
    return sorted(factors, key=lambda factor: t.number_in(factor) is None)


def _length(lower: Term, upper: Term) -> Term:
    return collected(t.add(upper, t.neg(lower), t.UNITY))


def _inverted(term: Term) -> Term | None:
    return term.base if isinstance(term, t.Pow) and t.number_in(term.exponent) == -1 else None


def _links(matrix: Term) -> list[Term]:
    """The matrices of a bracketed product, which are better multiplied in the order of the whole chain."""
    match matrix:
        case t.Mul(factors) if not t.split_product(factors)[0]:
            return [link for factor in factors for link in _links(factor)]
        case t.Transpose(t.Pow(base, exponent)):
            return [t.Pow(t.transpose(base), exponent)]
    return [matrix]


def _matrices(tensor: Tensor) -> Code:
    return tensor.arranged([*[label for label in tensor.labels if label not in _SIDES], *_SIDES])


def _of_matrices(template: str, tensor: Tensor, sides: tuple[str, ...], *more: Code) -> Tensor:
    stack = tuple(label for label in tensor.labels if label not in _SIDES)
    return Tensor(code(template, _matrices(tensor), *more), (*stack, *sides))

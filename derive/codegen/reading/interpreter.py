"""Steps through straight-line code with symbolic arrays for its arguments. Branches and loops are refused."""

import ast
import inspect
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain, count
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from derive import terms as t
from derive.codegen.reading import arrays, library
from derive.codegen.reading.arrays import PLACES, Array, array_of, number
from derive.codegen.reading.source import Source, Unsupported, source_of
from derive.terms import Definition, Sym, Term

_DEEPEST_CALL = 8
_OPERATORS: dict[type[ast.operator], Callable[[library.Reading, Array, Array], Array]] = {
    ast.Add: lambda _, left, right: arrays.added(left, right),
    ast.Sub: lambda _, left, right: arrays.added(left, arrays.negated(right)),
    ast.Mult: lambda _, left, right: arrays.multiplied(left, right),
    ast.Div: lambda _, left, right: arrays.divided(left, right),
    ast.Pow: library.raised,
    ast.MatMult: library.matmul,
}
_CONSTANTS = {math.pi: t.Const("pi"), math.e: t.Const("e")}


class Interpreter:
    """A value is an `Array`, a tuple of values, or the Python object that a name outside the function stands for.

    `definitions` name the arrays that are known entry by entry only but are needed whole. No new name is in `taken`.
    """

    def __init__(self, source: Source, arguments: Mapping[str, object], taken: Iterable[Sym]) -> None:
        self.source, self.variables, self.taken = source, dict(arguments), frozenset(taken)
        self.definitions: list[Definition] = []
        self._depth = 0
        self._lists: set[object] = set()

    def result(self) -> object:
        for statement in self.source.body:
            if isinstance(statement, ast.Return) and statement.value:
                return self.value(statement.value)
            self.execute(statement)
        raise Unsupported(f"{self.source.name} returns nothing")

    def execute(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self.assign(target, self.value(value))
            case ast.AugAssign(ast.Name(name) as target, operator, value):
                before, after = self.array(target), self.array(ast.BinOp(target, operator, value))
                # `+=` changes an array in place, for every name that shares it.
                shared = [
                    other for other in _arrays_in(tuple(self.variables.values())) if other.memory is before.memory
                ]
                if len(shared) > 1 or self._depth or (before.sizes and before.sizes != after.sizes):
                    raise Unsupported(f"`{ast.unparse(statement)}` may change more than {name}")
                self.assign(target, after)
            case _:
                raise Unsupported(f"`{ast.unparse(statement).splitlines()[0]}` cannot be read as a formula")

    def assign(self, target: ast.expr, value: object) -> None:
        match target:
            case ast.Name(name):
                self.variables[name] = value
            case ast.Tuple(targets) if isinstance(value, tuple) and len(value) == len(targets):
                for each, part in zip(targets, value, strict=True):
                    self.assign(each, part)
            case _:
                raise Unsupported(f"the assignment to `{ast.unparse(target)}` cannot be read as a formula")

    def whole(self, array: Array) -> Term:
        if array.whole is not None:
            return array.whole
        names = chain("uvzr", (f"u_{{{number}}}" for number in count(1)))
        return self.define(next(name for name in names if Sym(name) not in self.taken), array)

    def define(self, name: str, array: Array) -> Sym:
        symbol = Sym(name, array.shape)
        self.taken |= {Sym(name)}
        self.definitions.append(Definition(*self.entries(array_of(symbol, len(array.sizes)), array)))  # type: ignore[arg-type]
        return symbol

    def entries(self, *operands: Array) -> list[Term]:
        """The entry of each at the same fresh indices."""
        row = t.fresh_index(self.taken)
        return [operand.at(row, t.fresh_index(self.taken | {row})) for operand in operands]

    def array(self, node: ast.expr) -> Array:
        value = self.value(node)
        # `+` and `*` on a list join and repeat.
        if not isinstance(value, Array) or value.memory in self._lists:
            raise Unsupported(f"`{ast.unparse(node)}` is neither a number nor an array")
        return value

    def value(self, node: ast.expr) -> object:
        match node:
            case ast.Constant(constant):
                return lifted(constant)
            case ast.Name(name) if name in self.variables:
                return self.variables[name]
            case ast.Name(name) if name in self.source.outer:
                return self.outer(name)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](self, self.array(left), self.array(right))
            case ast.UnaryOp(ast.USub(), operand):
                return arrays.negated(self.array(operand))
            case ast.Tuple(parts) | ast.List(parts):
                return tuple(map(self.value, parts))
            case ast.Attribute(owner, name) if isinstance(module := self.value(owner), ModuleType):
                if hasattr(module, name):
                    return lifted(getattr(module, name))
            case ast.Attribute(owner, name):
                return library.attribute(self.array(owner), name)
            case ast.Subscript(owner, key):
                return self._subscripted(owner, key)
            case ast.Call():
                return self.call(node)
            case ast.ListComp(body, [loop]) | ast.GeneratorExp(body, [loop]) if not loop.ifs:
                return self._listed(body, loop)
        raise Unsupported(f"`{ast.unparse(node)}` cannot be read as a formula")

    def outer(self, name: str) -> object:
        return lifted(self.source.outer[name])

    def call(self, node: ast.Call) -> object:
        arguments = [self.value(argument) for argument in node.args]
        keywords = {keyword.arg or "**": self.value(keyword.value) for keyword in node.keywords}
        match node.func:
            case ast.Attribute(owner, name) if isinstance(self.value(owner), Array):
                entry, arguments = library.METHODS.get(name), [self.array(owner), *arguments]
            case _:
                called = self.value(node.func)
                entry = library.FUNCTIONS.get(called) if isinstance(called, Hashable) else None
                if entry is None and isinstance(called, FunctionType):
                    return self._inlined(called, arguments, keywords)
        try:
            if entry is not None:
                return entry(self, *arguments, **keywords)
        except (TypeError, AttributeError, IndexError):
            pass  # An argument that the entry does not take, or one that is no array.
        raise Unsupported(f"`{ast.unparse(node)}` cannot be read as a formula")

    def _inlined(self, function: FunctionType, arguments: Sequence[object], keywords: Mapping[str, object]) -> object:
        source = source_of(function)
        try:
            bound = inspect.signature(function, follow_wrapped=False).bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise Unsupported(f"{source.name}: {error}") from None
        if self._depth >= _DEEPEST_CALL:
            raise Unsupported(f"calls are nested more than {_DEEPEST_CALL} deep")
        caller = self.source, self.variables, self._depth
        defaults = {name: lifted(value) for name, value in source.defaults.items()}
        self.source, self.variables, self._depth = source, defaults | bound, self._depth + 1
        try:
            return self.result()
        finally:
            self.source, self.variables, self._depth = caller

    def _subscripted(self, owner: ast.expr, key: ast.expr) -> object:
        value, parts = self.value(owner), key.elts if isinstance(key, ast.Tuple) else [key]
        if value is np.c_:
            return library.FUNCTIONS[np.column_stack](self, tuple(map(self.array, parts)))
        if isinstance(value, tuple):
            if -len(value) <= (at := library.integer(self.value(key))) < len(value):
                return value[at]
            raise Unsupported(f"`{ast.unparse(owner)}` has no item {at}")
        return arrays.indexed(self.array(owner), [self._key(part) for part in parts])

    def _key(self, node: ast.expr) -> Term | slice | None:
        if isinstance(node, ast.Slice):
            start, stop = (library.integer(self.value(end)) if end else None for end in (node.lower, node.upper))
            if node.step or (start or 0) < 0 or (stop is not None and stop >= 0):
                raise Unsupported(f"the slice `{ast.unparse(node)}` cannot be read as a formula")
            return slice(start, stop)
        if (value := self.value(node)) is None:
            return None
        # Any index but a literal or a comprehension's counter might be negative, and so count from the end.
        match value:
            case Array(t.Add((Sym(name) as counter, t.Neg(t.UNITY))), ()) if name.startswith("#"):
                return counter
        return t.num((at := library.integer(value)) + (at >= 0))

    def _listed(self, body: ast.expr, loop: ast.comprehension) -> Array:
        """A comprehension over `range(n)`, an array, or `zip` of arrays."""
        index = Sym(f"#{id(loop)}")
        called = self.value(loop.iter.func) if isinstance(loop.iter, ast.Call) and not loop.iter.keywords else None
        arguments = (
            loop.iter.args if isinstance(loop.iter, ast.Call) and (called is range or called is zip) else [loop.iter]
        )
        sources = [self.array(argument) for argument in arguments]
        if called is range and len(sources) == 1:
            sizes, items = [library.dim(sources[0])], [number(t.sub(index, t.UNITY))]
        elif called is range:
            raise Unsupported(f"`{ast.unparse(loop.iter)}` cannot be read as a formula")
        else:
            sizes, items = (
                [each.with_axes(1).sizes[0] for each in sources],
                [arrays.indexed(each, [index]) for each in sources],
            )
        for size in sizes:
            arrays.require_equal(sizes[0], size)
        outside, known = self.variables, len(self.definitions)
        self.variables = dict(outside)
        self._depth += 1
        self.assign(loop.target, tuple(items) if called is zip else items[0])
        item = self.array(body)
        self.variables, self._depth = outside, self._depth - 1
        if item.sizes or len(self.definitions) > known:
            raise Unsupported(f"`{ast.unparse(body)}` must be a plain number in a comprehension")
        listed = Array(t.substitute(item.cell, {index: PLACES[0]}), (sizes[0],))
        self._lists.add(listed.memory)
        return listed


def lifted(value: Any) -> object:
    """A Python number as a term: a float is its shortest decimal."""
    if type(value) not in (int, float, np.float64) or not math.isfinite(value):
        return value
    if value in _CONSTANTS:
        return number(_CONSTANTS[value])
    text = repr(abs(value if type(value) is int else float(value)))
    size = t.Num(Fraction(text), "" if value == int(value) else text)
    return number(t.neg(size) if value < 0 else size)


def _arrays_in(value: object) -> list[Array]:
    if isinstance(value, tuple):
        return [array for part in value for array in _arrays_in(part)]
    return [value] if isinstance(value, Array) else []

"""From formulas and their declarations to a callable with readable source."""

import ast
import builtins
from collections import namedtuple
from collections.abc import Mapping, Sequence
from functools import cached_property
from inspect import Parameter, Signature
from typing import Any

import numpy as np
import sympy

from derive import terms as t
from derive.codegen.arguments import Arguments
from derive.codegen.code import Names, code, listed, source_of
from derive.codegen.emitter import Emitter
from derive.codegen.exponentials import stabilised
from derive.codegen.indices import distinct, free_ranges, renumbered
from derive.codegen.polynomials import factored
from derive.codegen.program import Program
from derive.codegen.reading.arrays import argument
from derive.codegen.reading.source import Unsupported, parsed
from derive.codegen.typesetting import Latex, Page, laid_out, slot
from derive.errors import InputError
from derive.kernel import normal, unfold
from derive.reader import Given, read_formula
from derive.terms import Context, Definition, Relation, Sym, Term, python_name


class Function:
    """A formula as a NumPy function, called with its arguments by name. `.source` is its code; `.latex()` sets it.

    A call checks its input, and keeps digits that the plain float64 code of `.source` would lose.
    """

    def __init__(
        self,
        name: str,
        results: Sequence[Term],
        fields: Sequence[str],
        guards: Sequence[Relation],
        names: Mapping[Term, str],
    ) -> None:
        self._results, self._names = results, names
        self._arguments = arguments = Arguments(results)
        known = {*arguments.names}
        guards = [guard for guard in guards if _is_about(guard, known)]
        self._program = Program(results, guards, arguments)
        self._record: Any = namedtuple("Result", fields) if fields else None
        self._is_entrywise = all(
            part.shape == t.SCALAR and not isinstance(part, t.Binder) for part in distinct(results)
        )
        self._has_matrices = 2 in arguments.arrays.values()
        self.__name__ = Names(arguments.names.values()).new(name)
        self.__signature__ = Signature([Parameter(name, Parameter.KEYWORD_ONLY) for name in arguments.parameters])

    def __call__(self, /, *only: object, **given: Any) -> Any:
        if only:
            if len(only) > 1 or given or len(self._arguments.parameters) != 1:
                raise InputError(
                    f"give the arguments by name: {', '.join(f'{name}=…' for name in self._arguments.parameters)}"
                )
            given = dict(zip(self._arguments.parameters, only, strict=True))
        values = self._arguments.bind(given)
        varied = [number for number in self._arguments.numbers if values[number].ndim]
        outputs = self._over_grid(values, varied) if varied else self._program(values)
        if self._has_matrices and not any(map(np.ndim, given.values())):
            # Capitals that were read as matrices have been given plain numbers.
            outputs = [output.item() if np.size(output) == 1 and np.ndim(output) else output for output in outputs]
        return self._record(*map(_detached, outputs)) if self._record else _detached(outputs[0])

    def reference(self, **given: Any) -> Sequence[Any]:
        """Each result with all its digits, however the formula cancels. It is slow, and takes no arrays for numbers."""
        self(**given)
        return self._program.precisely(self._arguments.bind(given))

    def _over_grid(self, values: dict[str, Any], varied: Sequence[str]) -> Sequence[Any]:
        """Arrays given for numbers are broadcast together, and their axes lead in each result."""
        try:
            grids = np.broadcast_arrays(*[values[number] for number in varied])
        except ValueError:
            shapes = ", ".join(f"{number} has shape {values[number].shape}" for number in varied)
            raise InputError(f"unequal lengths: {shapes}") from None
        shape = grids[0].shape
        if self._is_entrywise:
            return [np.broadcast_to(output, shape) for output in self._program(values)]
        points = zip(*[grid.flat for grid in grids], strict=True)
        rows = [self._program(values | dict(zip(varied, point, strict=True))) for point in points]
        return [np.reshape(column, shape + np.shape(column[0])) for column in zip(*rows, strict=True)]

    @cached_property
    def source(self) -> str:
        """Plain NumPy code, with its import, that runs when pasted. Several results come as a tuple."""
        arguments = self._arguments
        variables = {symbol: sympy.Symbol(name) for name, symbol in arguments.parameters.items()}
        sizes = {symbol: name for symbol, name in arguments.names.items() if name in arguments.measured}
        for size, name in sizes.items():
            array, axis, excess = arguments.measured[name]
            length = "{}.shape[1]" if axis else "len({})"
            variables[size] = code(
                f"{length} {'-' if excess > 0 else '+'} {abs(excess)}" if excess else length, sympy.Symbol(array)
            )
        emitter = Emitter(variables, arguments.counts, typed=False)
        outputs = [emitter.array(stabilised(result)) for result in self._results]
        names = {variables[size]: name for size, name in sizes.items()}
        for term, name in self._names.items():
            if (
                term.free - free_ranges(term).keys() <= variables.keys()
                and _is_computable(term)
                and name not in arguments.parameters
            ):
                names.setdefault(emitter.array(stabilised(term)), name)

        result = outputs[0] if len(outputs) == 1 else listed(outputs, "%s")
        return source_of(self.__name__, list(arguments.parameters), list(arguments.arrays), result, names)

    def latex(self) -> Latex:
        """The source as mathematics, through latexify-py. Code that has no such reading is shown by its formula."""
        symbols = self._arguments.parameters
        definition = ast.parse(self.source).body[-1]
        assert isinstance(definition, ast.FunctionDef)
        try:
            source = parsed(definition, {"np": np, **vars(builtins)}, {})
            return Page(source, {name: argument(symbol) for name, symbol in symbols.items()}).latex()
        except Unsupported:
            slots = [slot(at) for at in range(len(self._results))]
            ending = ast.Return(ast.Tuple(slots) if len(slots) > 1 else slots[0])
            return laid_out(self.__name__, list(symbols.values()), [], ending, self._results)

    def __repr__(self) -> str:
        return self.source[self.source.index("def ") :].rstrip()


def _detached(value: Any) -> Any:
    """A plain float, or an array that is not the caller's own."""
    return float(value) if isinstance(value, float) or not np.ndim(value) else np.array(value)


def function(formula: object, given: Given = ()) -> Function:
    r"""A formula, in LaTeX or SymPy, as a NumPy function that takes its symbols by name.

    >>> spread = function(r"\sum_i (x_i - \bar x)^2")
    >>> spread(x=[1, 2, 6])
    14.0
    >>> spread
    def f(x):
        x = np.asarray(x, dtype=float)
        x_bar = np.mean(x)
        return np.sum((x - x_bar) ** 2)
    """
    read = read_formula(formula, given)
    name = python_name(read.head.name) if isinstance(read.head, Sym | t.Apply) else "f"
    return compile_function(read.term, read.context, name=name)


def compile_function(
    results: Mapping[Sym | str, Term] | Mapping[Sym, Term] | Mapping[str, Term] | Term,
    context: Context = Context(),  # noqa: B008  (it is frozen)
    *,
    conditions: Sequence[Relation] = (),
    name: str = "f",
) -> Function:
    """A mapping gives a named tuple. Results may refer to one whose key is a symbol; a string only names a field.

    Input that breaks a condition, or a fact about the arguments, is refused.
    """
    named: dict[Sym | str, Term] = {} if isinstance(results, Term) else dict(results.items())
    defined = [Definition(key, term) for key, term in named.items() if isinstance(key, Sym) and key not in term.free]
    kept = [old for old in context.definitions if all(old.head != new.head for new in defined)]
    setting = Context((*defined, *kept))
    terms = [results] if isinstance(results, Term) else list(named.values())
    fields = Names()
    labels = [fields.new(python_name(key.name) if isinstance(key, Sym) else key) for key in named]
    names = dict(zip(terms, labels, strict=False))
    for definition in _needed(terms, kept):
        if not isinstance(definition.head, t.Apply):
            names.setdefault(definition.head, python_name(definition.name))
    symbols = frozenset().union(*[unfold(term, setting).free for term in terms])
    facts = [fact for fact in context.facts if not (fact.left.free | fact.right.free) & {d.head for d in defined}]
    guards = [guard for guard in (*facts, *conditions) if _concerns(guard, symbols, setting)]
    everything = [*terms, *names, *[side for guard in guards for side in (guard.left, guard.right)]]
    ready = dict(
        zip(everything, map(factored, renumbered([_written_out(term, setting) for term in everything])), strict=True)
    )
    return Function(
        name,
        [ready[term] for term in terms],
        labels,
        [Relation(ready[guard.left], guard.sign, ready[guard.right]) for guard in guards],
        {ready[term]: label for term, label in reversed(names.items())},
    )


def _needed(terms: Sequence[Term], definitions: Sequence[Definition]) -> list[Definition]:
    mentioned = {part.name for term in terms for part in term.walk() if isinstance(part, Sym | t.Apply)}
    direct = [definition for definition in definitions if definition.name in mentioned]
    others = [definition for definition in definitions if definition.name not in mentioned]
    return direct + _needed([definition.body for definition in direct], others) if direct else []


def _written_out(term: Term, context: Context) -> Term:
    """Without definitions and derivatives, and without the kernel's sums over unit vectors where they are slow."""

    def gradients(part: Term) -> Term:
        if not isinstance(part, t.Derivative):
            return part if isinstance(part, t.Binder) else part.map(gradients)
        is_algebra = not any(isinstance(inner, t.Entry) for inner in unfold(part.body, context).walk())
        return normal(part, context) if is_algebra and part.variable.shape != t.SCALAR else part

    def diagonals(part: Term) -> Term:
        match part:
            case t.Sum(t.Mul((t.Entry(vector, (at,)), t.Unit() as unit, t.Transpose(other))), index):
                if at == unit.index == index and other == unit and index not in vector.free:
                    return t.Call("diag", diagonals(vector))
        return part.map(diagonals)

    return diagonals(unfold(gradients(term), context))


def _concerns(guard: Relation, symbols: frozenset[Sym], context: Context) -> bool:
    """Whether the guard says something of these symbols that can be computed."""
    try:
        sides = [unfold(side, context) for side in (guard.left, guard.right)]
    except InputError:
        return False
    return all(map(_is_computable, sides)) and any(side.free & symbols for side in sides)


def _is_about(guard: Relation, arguments: set[Sym]) -> bool:
    return Arguments([guard.left, guard.right]).names.keys() <= arguments


def _is_computable(term: Term) -> bool:
    return not any(isinstance(part, t.Apply) for part in distinct([term]))

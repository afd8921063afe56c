"""NumPy code as a SymPy tree, the printer for it, and the call to `sympy.lambdify`.

`lambdify` runs what it writes, so a tree holds only templates of ours and names that `Names` has handed out. This
module decides what gets a line and a name of its own; it knows nothing of terms.
"""

import ast
import inspect
import keyword
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import sympy
from sympy.core.symbol import Str
from sympy.printing.printer import Printer

Code: TypeAlias = Any
"""An `Operation`, or a `sympy.Symbol` for a variable."""

_LINE = 72
_CHEAP = ("{}.T", "-{}", "{} - {}", "{} + {}", "{}[:, None]", "np.float64({})")


class Operation(sympy.Basic):  # type: ignore[misc]
    """A template such as `np.sum({})`, then its operands."""


def code(template: str, *operands: Code) -> Code:
    return Operation(Str(template), *operands)


def listed(operands: Sequence[Code], around: str = "[%s]") -> Code:
    return code(around % ", ".join(["{}"] * len(operands)), *operands)


class Names:
    """Hands out distinct ASCII identifiers that hide nothing which the code uses."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {"np", "len", "max", "abs", "float", *taken}

    def new(self, wish: str) -> str:
        name = wish if wish.isascii() and wish.isidentifier() and not wish.startswith("_") else "v"
        while name in self.taken or keyword.iskeyword(name):
            name += "_"
        self.taken.add(name)
        return name


class NumPyPrinter(Printer):  # type: ignore[misc]
    """Brackets every operand, and lets Python's own printer drop the brackets that say nothing."""

    def doprint(self, expr: Code) -> str:
        tree = ast.parse(self._print(expr), mode="eval").body
        return (
            ", ".join(map(ast.unparse, tree.elts))
            if isinstance(tree, ast.Tuple) and len(tree.elts) > 1
            else ast.unparse(tree)
        )

    def _print_Symbol(self, symbol: Code) -> str:
        return str(symbol.name)

    def _print_Operation(self, operation: Code) -> str:
        template, *operands = operation.args
        return str(template.name.format(*[f"({self._print(operand)})" for operand in operands]))


def lambdified(parameters: Sequence[str], outputs: Sequence[Code]) -> Callable[..., tuple[Any, ...]]:
    """A function of `np` and the parameters, so that the same code can run on floats and on balls."""
    return _lambdify(["np", *parameters], [], listed(outputs, "(%s,)") if outputs else code("()"), {})


def source_of(
    name: str, parameters: Sequence[str], floats: Sequence[str], result: Code, names: Mapping[Code, str]
) -> str:
    """A module that defines the function. The parameters in `floats` are converted first."""
    conversions = [(symbol, code("np.asarray({}, dtype=float)", symbol)) for symbol in map(sympy.Symbol, floats)]
    function = _lambdify(parameters, conversions, result, names)
    return "import numpy as np\n\n\n" + inspect.getsource(function).replace(function.__name__, name, 1)


def _lambdify(
    parameters: Sequence[str], first: list[tuple[Code, Code]], result: Code, names: Mapping[Code, str]
) -> Callable[..., Any]:
    lines = _Lines(result, names, Names(parameters))
    returned = lines.shortened(result)
    function: Callable[..., Any] = sympy.lambdify(
        [sympy.Symbol(parameter) for parameter in parameters],
        returned,
        modules=[{}],
        printer=NumPyPrinter(),
        use_imps=False,
        cse=lambda expr: ([*first, *lines.assignments], expr),
        docstring_limit=0,
    )
    return function


class _Lines:
    """Gives a line to whatever has a name, is a mean, is needed twice, or would make its line too long."""

    def __init__(self, result: Code, wishes: Mapping[Code, str], names: Names) -> None:
        self.wishes, self.names = wishes, names
        self.assignments: list[tuple[Code, Code]] = []
        self.done: dict[Code, Code] = {}
        self.unnamed = 0
        self.uses: Counter[Code] = Counter()
        pending = [result]
        while pending:
            operation = pending.pop()
            self.uses[operation] += 1
            if self.uses[operation] == 1:
                pending += operation.args[1:]

    def shortened(self, operation: Code) -> Code:
        if operation.is_Symbol:
            return operation
        if operation not in self.done:
            self.done[operation] = self._placed(operation)
        return self.done[operation]

    def _placed(self, operation: Code) -> Code:
        template = operation.args[0].name
        operands = [self.shortened(operand) for operand in operation.args[1:]]
        for at in sorted(range(len(operands)), key=lambda at: -_width(operands[at])):
            if _width(operands[at]) > _LINE // 4 and _width(code(template, *operands)) > _LINE:
                operands[at] = self._assigned(operands[at])
        short = code(template, *operands)
        if operation in self.wishes:
            return self._assigned(short, self.wishes[operation])
        if template == "np.mean({})" and operands[0].is_Symbol:
            return self._assigned(short, f"{operands[0].name}_bar")
        cheap = not operands or (template in _CHEAP and all(len(operand.args) < 2 for operand in operands))
        return self._assigned(short) if self.uses[operation] > 1 and not cheap else short

    def _assigned(self, operation: Code, wish: str = "") -> Code:
        self.unnamed += not wish
        variable = sympy.Symbol(self.names.new(wish or f"t_{self.unnamed}"))
        self.assignments.append((variable, operation))
        return variable


def _width(operation: Code) -> int:
    """About the length of the printed code."""
    if operation.is_Symbol:
        return len(operation.name)
    return len(operation.args[0].name) + sum(_width(operand) - 1 for operand in operation.args[1:])

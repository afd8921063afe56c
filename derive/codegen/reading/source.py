"""The syntax tree of the code that a function really runs, and what the names in it are bound to."""

import ast
import builtins
import inspect
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType

from derive.errors import InputError


class Unsupported(InputError):
    """The code may be fine, but it cannot be read as a formula."""


@dataclass(frozen=True)
class Source:
    """`outer` has the objects of the closure, the module and the built-ins, by name."""

    name: str
    parameters: tuple[str, ...]
    body: tuple[ast.stmt, ...]
    outer: Mapping[str, object]
    defaults: Mapping[str, object]


def source_of(function: object) -> Source:
    """Of a decorated function it is the wrapper that is found, whatever that calls itself."""
    if not isinstance(function, FunctionType):
        raise Unsupported(f"{function!r:.60} is not a plain Python function")
    code = function.__code__
    try:
        tree = ast.parse("".join(inspect.findsource(code)[0]))
    except (OSError, SyntaxError):
        raise Unsupported(f"the source of {code.co_name} is not available: define it in a file or a notebook") from None
    starts = {(line, column) for line, _, column, end in code.co_positions() if line and column is not None and end}
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) == code.co_firstlineno
        and (isinstance(node, ast.FunctionDef) or _spans(node, starts))
    ]
    if len(found) != 1 or code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        raise Unsupported(f"{code.co_name} has no fixed parameters, or its source cannot be told from that of others")
    closure = {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            closure[name] = cell.cell_contents
    declared = inspect.signature(function, follow_wrapped=False).parameters.values()
    defaults = {each.name: each.default for each in declared if each.default is not each.empty}
    return parsed(found[0], ChainMap(closure, function.__globals__, vars(builtins)), defaults)


def parsed(node: ast.FunctionDef | ast.Lambda, outer: Mapping[str, object], defaults: Mapping[str, object]) -> Source:
    parameters = tuple(each.arg for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs))
    if isinstance(node, ast.Lambda):
        return Source("f", parameters, (ast.Return(node.body),), outer, defaults)
    body = node.body[ast.get_docstring(node) is not None :]
    return Source(node.name, parameters, tuple(body), outer, defaults)


def _spans(node: ast.Lambda, starts: set[tuple[int, int]]) -> bool:
    first, last = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
    return all(first <= start <= last for start in starts)
